// The first screen: presets to play, and matches to watch.
/** @import { Route } from "./routes.js" */
import { State } from "../js/src/index.js";
import { colourOf, tileIcon } from "./art.js";
import { button, byId, dialogById, inputById, make } from "./dom.js";
import { ownMatches } from "./history.js";
import { claims, fetchJson, keepSignIn, ownKey, signIn } from "./identity.js";
import { showLeaderboard } from "./leaderboard.js";
import { fetchHistory } from "./outcome.js";
import { MENU, go, parse, tidy } from "./routes.js";
import { keep, recall } from "./storage.js";

/** @typedef {{ target: string, preset: string, note: string, choices: [label: string, route: Route][] }} Entry */
/**
 * @typedef {{ name: string, description: string, width: number, height: number, teams: number, players_per_team: number,
 *   winning_score: number, ranked?: boolean }} Preset
 */

const PAGE = 12;
const MAX_PARTY = 8;
const LEGEND = /** @type {const} */ ([
  [8 + State.connected, "Connected: scores"],
  [8 + State.isolated, "Cut off: about to fall"],
  [8 + State.loose, "Loose: join it up"],
  [8 + State.enclosed, "Enclosed: scores"],
  [State.obstacle, "Breakable"],
]);

/**
 * In a ranked mode a party is one team.
 * @param {Preset} preset
 */
const largestParty = ({ teams, players_per_team, ranked }) => Math.min((ranked ? 1 : teams) * players_per_team, MAX_PARTY);

/** @param {Preset} preset */
function askHowToInvite(preset) {
  const { name } = preset;
  const sizes = Array.from({ length: largestParty(preset) - 1 }, (_, at) => new Option(`${at + 2} players`, `${at + 2}`));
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
  const { name, description, width, height, teams, players_per_team, winning_score, ranked } = preset;
  const play = button("Play", "", () => go({ screen: "play", target: name }));
  const host = button("Private", "quiet", () => go({ screen: "play", target: name, isPrivate: true }));
  const party = Object.assign(button("Party", "quiet", () => askHowToInvite(preset)), { hidden: largestParty(preset) < 2 });
  const leaders = Object.assign(button("Leaders", "quiet", () => showLeaderboard(name)), { hidden: !ranked });
  for (const element of [play, host, party, leaders]) element.ariaLabel = `${element.textContent}: ${name}`;
  const facts = [`${width}×${height}`, `${teams * players_per_team} seats`, winning_score && `first to ${winning_score}`, ranked && "ranked"];
  const small = make("small", "", facts.filter(Boolean).join(" · "));
  const card = make("article", "", make("h2", "", name), make("p", "", description), small, make("div", "row", play, party, leaders, host));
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
  const keyOf = (/** @type {Entry} */ { target, choices }) => [target, ...choices.map(([label]) => label)].join();
  for (const row of list.querySelectorAll("li")) if (!entries.some((entry) => keyOf(entry) === row.dataset.key)) row.remove();
  const rows = [...list.querySelectorAll("li")];
  entries.forEach((entry, position) => {
    const buttons = entry.choices.map(([label, route]) => button(label, "quiet", () => go(route)));
    const row = rows.find((it) => it.dataset.key === keyOf(entry)) ?? make("li", "", make("b", "", entry.preset), make("small", ""), make("span", "row", ...buttons));
    row.dataset.key = keyOf(entry);
    row.children[1].textContent = entry.note;
    if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
  });
}

function showWhoIsSignedIn() {
  const { name, sub, exp = Infinity } = claims();
  const sentence = exp * 1000 < Date.now() ? "Your sign-in has expired." : `Signed in as ${name ?? sub ?? "a player"}.`;
  byId("signed-in").hidden = !signIn();
  byId("signed-in-as").textContent = sentence;
  byId("name-label").hidden = Boolean(name);
  inputById("name").value = recall(ownKey("name")) ?? "";
}

export class Menu {
  /** The `after` of each page of the live list, up to the one that is shown. */
  #pages = [""];
  #presets = "";
  /** @type {import("./outcome.js").StoredResult[]} */
  #history = [];

  constructor() {
    byId("legend").append(...LEGEND.map(([cell, meaning]) => make("li", "", tileIcon(cell), meaning)));
    inputById("name").oninput = () => keep(ownKey("name"), inputById("name").value);
    byId("sign-out").onclick = () => {
      keepSignIn("");
      go(MENU, true);
    };
    byId("enter").onsubmit = (event) => {
      event.preventDefault();
      const [typed, watches] = [inputById("code").value.trim(), event.submitter?.getAttribute("value") === "watch"];
      const linked = typed.includes("#") && parse(typed.slice(typed.indexOf("#")));
      const route = linked || { screen: /** @type {const} */ ("join"), target: tidy(typed) || "0" };
      if (linked && linked.jwt) keepSignIn(linked.jwt);
      go(watches && route.screen === "join" ? { ...route, screen: "watch" } : route);
      // They have seen the field for a name already.
      if (!byId("accept").hidden && !byId("menu").hidden) byId("accept").click();
    };
    byId("outage-retry").onclick = () => this.#refresh();
    byId("live-back").onclick = () => this.#turnTo(this.#pages.slice(0, -1));
    setInterval(() => byId("menu").hidden || document.hidden || this.#refresh(), 3000);
  }

  /** @param {(() => void) | undefined} accept For someone who was invited before having a name. */
  async show(accept) {
    showWhoIsSignedIn();
    byId("accept").hidden = !accept;
    byId("naming").onsubmit = (event) => {
      event.preventDefault();
      accept?.();
    };
    byId(accept ? "name" : "title").focus();
    this.#history = [];
    this.#refresh();
    // The list of live matches reports an outage.
    this.#history = await fetchHistory().catch(() => []);
    showEntries(byId("recent"), ownMatches(this.#history));
  }

  /** @param {string[]} pages */
  #turnTo(pages) {
    this.#pages = pages;
    byId("live-title").focus();
    this.#refresh();
  }

  async #refresh() {
    showEntries(byId("recent"), ownMatches(this.#history));
    try {
      await Promise.all([this.#showPresets(), this.#showLive()]);
      byId("outage").hidden = true;
    } catch {
      byId("outage").hidden = false;
    }
  }

  async #showPresets() {
    /** @type {Preset[]} */
    const presets = (await fetchJson("v1/presets", "")).presets;
    if (this.#presets === JSON.stringify(presets)) return;
    this.#presets = JSON.stringify(presets);
    // A ranked mode needs another person, so it is not the first that a newcomer is offered.
    presets.sort((a, b) => Number(Boolean(a.ranked)) - Number(Boolean(b.ranked)) || a.teams * a.players_per_team - b.teams * b.players_per_team);
    byId("presets").replaceChildren(...presets.map(cardOf));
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
      return /** @type {Entry} */ ({ target: id, preset, note, choices: [["Watch", { screen: "watch", target: id }]] });
    });
    showEntries(byId("live"), entries);
    byId("live-back").hidden = pages.length === 1;
    Object.assign(byId("live-more"), { hidden: matches.length <= PAGE, onclick: () => this.#turnTo([...pages, matches[PAGE - 1].id]) });
  }
}
