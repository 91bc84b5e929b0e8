// The first screen: presets to play, and matches to watch.
/** @import { FirstMessage } from "../js/src/client.js" */
import { State } from "../js/src/index.js";
import { colourOf, tileIcon } from "./art.js";
import { button, byId, inputById, make } from "./dom.js";

/** @typedef {{ target: string, preset: string, note: string }} Entry `target` is a match's id, or its code. */

const MAX_RECENT = 6;
const LEGEND = /** @type {const} */ ([
  [8 + State.connected, "Connected: scores"],
  [8 + State.isolated, "Cut off: about to fall"],
  [8 + State.loose, "Loose: join it up"],
  [8 + State.enclosed, "Enclosed: scores"],
  [State.obstacle, "Breakable"],
]);

/**
 * A match's id has 16 characters, and anything else is taken for a code.
 * @param {string} target
 */
export const naming = (target) => (/^[0-9a-z]{16}$/.test(target) ? { match: target } : { code: target });

/** @returns {Entry[]} */
const recents = () => JSON.parse(localStorage.getItem("paintwar.recent") ?? "[]");

/** @param {Entry} recent */
export function remember(recent) {
  const others = recents().filter(({ target }) => target !== recent.target);
  localStorage.setItem("paintwar.recent", JSON.stringify([recent, ...others].slice(0, MAX_RECENT)));
}

/** @param {string} path */
const fetchJson = async (path) => (await fetch(path)).json();

/** @param {(first: FirstMessage) => void} enter */
export function setUpMenu(enter) {
  byId("legend").append(...LEGEND.map(([cell, meaning]) => make("li", "", tileIcon(cell), meaning)));
  inputById("name").value = localStorage.getItem("paintwar.name") ?? "";
  inputById("name").oninput = () => localStorage.setItem("paintwar.name", inputById("name").value);
  byId("enter").onsubmit = (event) => {
    event.preventDefault();
    const type = event.submitter?.getAttribute("value") === "watch" ? "watch" : "join";
    const typed = inputById("code").value.trim();
    enter({ type, ...naming(typed.match(/#(?:join|watch)=([^&]+)/)?.[1] ?? typed) });
  };
}

/**
 * Puts a button beside the name, for someone who was invited before having one.
 * @param {(() => void) | undefined} accept
 */
export function offerInvitation(accept) {
  byId("accept").hidden = !accept;
  byId("naming").onsubmit = (event) => {
    event.preventDefault();
    accept?.();
  };
  if (accept) inputById("name").focus();
}

/** @param {(first: FirstMessage) => void} enter */
async function showPresets(enter) {
  /** @type {{ name: string, description: string, width: number, height: number, teams: number, players_per_team: number }[]} */
  const presets = (await fetchJson("v1/presets")).presets;
  presets.sort((a, b) => a.teams * a.players_per_team - b.teams * b.players_per_team);
  const cards = presets.map(({ name, description, width, height, teams, players_per_team }, position) => {
    const play = button("Play", "", () => enter({ type: "join", preset: name }));
    const host = button("Private", "quiet", () => enter({ type: "join", preset: name, private: true }));
    const facts = make("small", "", `${width}×${height} · ${teams * players_per_team} seats`);
    const card = make("article", "", make("h2", "", name), make("p", "", description), facts, make("div", "row", play, host));
    card.style.setProperty("--team", colourOf(position + 1));
    card.dataset.preset = name;
    return card;
  });
  byId("presets").replaceChildren(...cards);
}

/**
 * A row that stays keeps its element, so that a refresh takes neither the focus nor a click from it.
 * @param {HTMLElement} list
 * @param {Entry[]} entries
 * @param {string} label
 * @param {(first: FirstMessage) => void} enter
 */
function showEntries(list, entries, label, enter) {
  for (const row of list.querySelectorAll("li")) if (!entries.some(({ target }) => target === row.dataset.target)) row.remove();
  const rows = [...list.querySelectorAll("li")];
  entries.forEach(({ target, preset, note }, position) => {
    const watch = () => enter({ type: "watch", ...naming(target) });
    const kept = rows.find((row) => row.dataset.target === target);
    const row = kept ?? make("li", "", make("b", "", preset), make("small", ""), button(label, "quiet", watch));
    row.dataset.target = target;
    row.children[1].textContent = note;
    if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
  });
}

/** @param {(first: FirstMessage) => void} enter */
export async function refreshMenu(enter) {
  showEntries(byId("recent"), recents(), "Replay", enter);
  try {
    if (!byId("presets").hasChildNodes()) await showPresets(enter);
    /** @type {{ id: string, preset: string, phase: string, people: number, seats: number }[]} */
    const matches = (await fetchJson("v1/matches?limit=12")).matches;
    const note = (/** @type {typeof matches[0]} */ { phase, people, seats }) => `${phase} · ${people ? `${people} of ${seats} seats` : "bots"}`;
    showEntries(byId("live"), matches.map((match) => ({ target: match.id, preset: match.preset, note: note(match) })), "Watch", enter);
    byId("outage").textContent = "";
  } catch (error) {
    byId("outage").textContent = `The server cannot be reached: ${error}`;
  }
}
