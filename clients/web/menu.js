// The first screen: presets to play, and matches to watch.
/** @import { FirstMessage } from "../js/src/client.js" */
import { State } from "../js/src/index.js";
import { colourOf, tileIcon } from "./art.js";
import { button, byId, inputById, make } from "./dom.js";

/** @typedef {{ target: string, preset: string, note: string }} Recent `target` is a match's id, or its code. */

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

/** @returns {Recent[]} */
const recents = () => JSON.parse(localStorage.getItem("paintwar.recent") ?? "[]");

/** @param {Recent} recent */
export function remember(recent) {
  const others = recents().filter(({ target }) => target !== recent.target);
  localStorage.setItem("paintwar.recent", JSON.stringify([recent, ...others].slice(0, MAX_RECENT)));
}

/** @param {string} path */
const fetchJson = async (path) => (await fetch(path)).json();

/** @param {(first: FirstMessage) => void} enter */
export async function setUpMenu(enter) {
  byId("legend").append(...LEGEND.map(([cell, meaning]) => make("li", "", tileIcon(cell), meaning)));
  inputById("name").value = localStorage.getItem("paintwar.name") ?? "";
  inputById("name").oninput = () => localStorage.setItem("paintwar.name", inputById("name").value);
  byId("enter").onsubmit = (event) => {
    event.preventDefault();
    const type = event.submitter?.getAttribute("value") === "watch" ? "watch" : "join";
    enter({ type, ...naming(inputById("code").value.trim()) });
  };
  /** @type {{ name: string, description: string, width: number, height: number, teams: number, players_per_team: number }[]} */
  const presets = (await fetchJson("v1/presets")).presets;
  presets.sort((a, b) => a.teams * a.players_per_team - b.teams * b.players_per_team);
  presets.forEach(({ name, description, width, height, teams, players_per_team }, position) => {
    const play = button("Play", "", () => enter({ type: "join", preset: name }));
    const host = button("Private", "quiet", () => enter({ type: "join", preset: name, private: true }));
    const facts = make("small", "", `${width}×${height} · ${teams * players_per_team} seats`);
    const card = make("article", "", make("h2", "", name), make("p", "", description), facts, make("div", "row", play, host));
    card.style.setProperty("--team", colourOf(position + 1));
    card.dataset.preset = name;
    byId("presets").append(card);
  });
}

/** @param {(first: FirstMessage) => void} enter */
export async function refreshLists(enter) {
  /** @type {(preset: string, note: string, label: string, target: string) => HTMLElement} */
  const row = (preset, note, label, target) => {
    const watch = button(label, "quiet", () => enter({ type: "watch", ...naming(target) }));
    return make("li", "", make("b", "", preset), make("small", "", note), watch);
  };
  byId("recent").replaceChildren(...recents().map(({ target, preset, note }) => row(preset, note, "Replay", target)));
  /** @type {{ id: string, preset: string, phase: string, people: number, seats: number }[]} */
  const matches = (await fetchJson("v1/matches?limit=12")).matches;
  const note = (/** @type {typeof matches[0]} */ { phase, people, seats }) => `${phase} · ${people ? `${people} of ${seats} seats` : "bots"}`;
  byId("live").replaceChildren(...matches.map((match) => row(match.preset, note(match), "Watch", match.id)));
}
