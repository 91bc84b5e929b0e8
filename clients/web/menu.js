// The first screen: presets to play, and matches to watch.
/** @import { Route } from "./routes.js" */
import { State } from "../js/src/index.js";
import { colourOf, tileIcon } from "./art.js";
import { button, byId, dialogById, inputById, make } from "./dom.js";
import { go, parse, tidy } from "./routes.js";
import { keep, recall, seats } from "./saved.js";

/** @typedef {{ route: Route, preset: string, note: string, label: string }} Entry */
/** @typedef {{ name: string, description: string, width: number, height: number, teams: number, players_per_team: number }} Preset */

const PAGE = 12;
const MAX_PARTY = 8;
/** A match that has not been seen to end is offered as a way back for this long. */
const RETURN_MS = 15 * 60_000;
const LEGEND = /** @type {const} */ ([
  [8 + State.connected, "Connected: scores"],
  [8 + State.isolated, "Cut off: about to fall"],
  [8 + State.loose, "Loose: join it up"],
  [8 + State.enclosed, "Enclosed: scores"],
  [State.obstacle, "Breakable"],
]);

/**
 * The answer, or nothing if the server shows it only to those who are signed in.
 * @param {string} path
 */
async function fetchJson(path) {
  const jwt = recall("jwt", "sessionStorage");
  const answer = await fetch(path, { headers: jwt ? { authorization: `Bearer ${jwt}` } : {}, signal: AbortSignal.timeout(2500) });
  if (answer.status === 401 || answer.status === 403) return undefined;
  if (!answer.ok) throw new Error(String(answer.status));
  return answer.json();
}

/** @param {Preset} preset */
function askHowToInvite({ name, teams, players_per_team }) {
  const sizes = Array.from({ length: Math.min(teams * players_per_team, MAX_PARTY) - 1 }, (_, at) => new Option(`${at + 2} players`, `${at + 2}`));
  byId("party-size").replaceChildren(...sizes);
  byId("party-go").onclick = () => {
    const party = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("");
    keep("party", party);
    go({ screen: "play", target: name, party, size: Number(inputById("party-size").value) });
  };
  dialogById("party-dialog").showModal();
}

/**
 * @param {Preset} preset
 * @param {number} position
 */
function cardOf(preset, position) {
  const { name, description, width, height, teams, players_per_team } = preset;
  const play = button("Play", "", () => go({ screen: "play", target: name }));
  const host = button("Private", "quiet", () => go({ screen: "play", target: name, isPrivate: true }));
  const party = Object.assign(button("Party", "quiet", () => askHowToInvite(preset)), { hidden: teams * players_per_team < 2 });
  for (const element of [play, host, party]) element.ariaLabel = `${element.textContent}: ${name}`;
  const facts = make("small", "", `${width}×${height} · ${teams * players_per_team} seats`);
  const card = make("article", "", make("h2", "", name), make("p", "", description), facts, make("div", "row", play, party, host));
  card.style.setProperty("--team", colourOf(position + 1));
  card.dataset.preset = name;
  return card;
}

/**
 * A row that stays keeps its element, so that a refresh takes neither the focus nor a click from it.
 * @param {HTMLElement} list
 * @param {Entry[]} entries
 */
function showEntries(list, entries) {
  for (const row of list.querySelectorAll("li")) if (!entries.some(({ route }) => route.target === row.dataset.target)) row.remove();
  const rows = [...list.querySelectorAll("li")];
  entries.forEach(({ route, preset, note, label }, position) => {
    const kept = rows.find((row) => row.dataset.target === route.target);
    const row = kept ?? make("li", "", make("b", "", preset), make("small", ""), make("button", "quiet"));
    row.dataset.target = route.target;
    row.children[1].textContent = note;
    Object.assign(row.children[2], { textContent: label, onclick: () => go(route) });
    if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
  });
}

export class Menu {
  /** The `after` of each page of the live list, up to the one that is shown. */
  #pages = [""];
  #presets = "";

  constructor() {
    byId("legend").append(...LEGEND.map(([cell, meaning]) => make("li", "", tileIcon(cell), meaning)));
    inputById("name").value = recall("name") ?? "";
    inputById("name").oninput = () => keep("name", inputById("name").value);
    byId("enter").onsubmit = (event) => {
      event.preventDefault();
      const [typed, watches] = [inputById("code").value.trim(), event.submitter?.getAttribute("value") === "watch"];
      const linked = typed.includes("#") && parse(typed.slice(typed.indexOf("#")));
      const route = linked || { screen: /** @type {const} */ ("join"), target: tidy(typed) || "0" };
      if (linked && linked.jwt) keep("jwt", linked.jwt, "sessionStorage");
      go(watches && route.screen === "join" ? { ...route, screen: "watch" } : route);
      // They have seen the field for a name already.
      if (!byId("accept").hidden && !byId("menu").hidden) byId("accept").click();
    };
    byId("outage-retry").onclick = () => this.#refresh();
    byId("live-back").onclick = () => this.#turnTo(this.#pages.slice(0, -1));
    setInterval(() => byId("menu").hidden || document.hidden || this.#refresh(), 3000);
  }

  /** @param {(() => void) | undefined} accept For someone who was invited before having a name. */
  show(accept) {
    byId("accept").hidden = !accept;
    byId("naming").onsubmit = (event) => {
      event.preventDefault();
      accept?.();
    };
    byId(accept ? "name" : "title").focus();
    this.#refresh();
  }

  /** @param {string[]} pages */
  #turnTo(pages) {
    this.#pages = pages;
    byId("live-title").focus();
    this.#refresh();
  }

  async #refresh() {
    const own = seats().map(({ target, preset, note, token, seenAt = 0 }) => {
      const mayBeOn = !note && token && Date.now() - seenAt < RETURN_MS;
      /** @type {Route} */
      const route = { screen: mayBeOn ? "join" : "replay", target };
      return { route, preset, note: note ?? (mayBeOn ? "you stepped out" : ""), label: mayBeOn ? "Return" : "Replay" };
    });
    showEntries(byId("recent"), own);
    try {
      await Promise.all([this.#showPresets(), this.#showLive()]);
      byId("outage").hidden = true;
    } catch {
      byId("outage").hidden = false;
    }
  }

  async #showPresets() {
    /** @type {Preset[]} */
    const presets = (await fetchJson("v1/presets")).presets;
    if (this.#presets === JSON.stringify(presets)) return;
    this.#presets = JSON.stringify(presets);
    byId("presets").replaceChildren(...presets.sort((a, b) => a.teams * a.players_per_team - b.teams * b.players_per_team).map(cardOf));
  }

  async #showLive() {
    const pages = this.#pages;
    const answer = await fetchJson(`v1/matches?limit=${PAGE + 1}&after=${pages.at(-1)}`);
    if (pages !== this.#pages) return;
    byId("live").dataset.empty = answer ? "No public match is running." : "Sign in to see the live matches.";
    /** @type {{ id: string, preset: string, phase: string, people: number, seats: number }[]} */
    const matches = answer?.matches ?? [];
    const entries = matches.slice(0, PAGE).map(({ id, preset, phase, people, seats }) => {
      const note = `${phase} · ${people || phase === "lobby" ? `${people} of ${seats} seats` : "bots"}`;
      return { route: /** @type {Route} */ ({ screen: "watch", target: id }), preset, note, label: "Watch" };
    });
    showEntries(byId("live"), entries);
    byId("live-back").hidden = pages.length === 1;
    Object.assign(byId("live-more"), { hidden: matches.length <= PAGE, onclick: () => this.#turnTo([...pages, matches[PAGE - 1].id]) });
  }
}
