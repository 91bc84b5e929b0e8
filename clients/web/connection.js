// The one place that knows how the connection stands, and shows it.
/** @import { FirstMessage } from "../js/src/client.js" */
import { Client } from "../js/src/index.js";
import { button, byId, inputById } from "./dom.js";
import { sentenceFor } from "./problems.js";
import { MENU, go } from "./routes.js";

/** A quiet server is pinged after the first, and the player is told after the second. */
const PING_AFTER_MS = 500;
const STALLED_AFTER_MS = 1500;

/** @typedef {[label: string, act: () => void]} Choice */
/** @type {Choice} */
export const TO_MENU = ["Menu", () => go(MENU)];

/**
 * Covers the screen with what has happened, and what can be done.
 * @param {string} title
 * @param {string} sentence
 * @param {Choice[]} choices
 */
export function showStatus(title, sentence, choices) {
  const labels = choices.map(([label]) => label).join();
  const isSame = !byId("status").hidden && byId("status").dataset.choices === labels;
  Object.assign(byId("status"), { hidden: false }).dataset.choices = labels;
  if (byId("status-title").textContent !== title) byId("status-title").textContent = title;
  if (byId("status-note").textContent !== sentence) byId("status-note").textContent = sentence;
  byId("match").inert = true;
  if (isSame) return;
  byId("status-choices").replaceChildren(...choices.map(([label, act], at) => button(label, at ? "quiet" : "", act)));
  byId("status-choices").querySelector("button")?.focus();
}

export function hideStatus() {
  byId("status").hidden = byId("party").hidden = byId("weak").hidden = true;
  byId("match").inert = false;
}

export class Connection {
  /** @type {"connecting" | "live" | "stalled" | "lost" | "closed"} */
  state = "connecting";
  /** How many of its party were last there. */
  present = 1;
  #heardAt = performance.now();
  #pingedAt = 0;
  #timer = setInterval(() => this.#listen(), 100);

  /** @param {FirstMessage} first */
  constructor(first) {
    const url = new URL(".", location.href).href.replace(/^http/, "ws");
    // The server holds a seat afresh however long it has been away, so only the player gives up.
    const client = (this.client = new Client(url, first, { predict: true, reconnectForMs: Infinity }));
    const size = first.type === "join" && first.party && first.party_size;
    const showParty = (/** @type {number} */ present) =>
      showStatus("Waiting for your party", `${present} of ${size} are here. Send the others this link.`, [TO_MENU]);
    const cancel = () => {
      client.leave();
      go(MENU, true);
    };
    if (size) showParty(1);
    else showStatus("Connecting…", "", [TO_MENU]);
    byId("party").hidden = !size;
    inputById("party-link").value = location.href;
    client.on("waiting", ({ present, queued, waited_seconds = 0 }) => {
      this.present = present;
      byId("party").hidden = Boolean(queued);
      if (!queued) return showParty(present);
      const others = queued === 1 ? "Nobody else is waiting yet." : `${queued} players are waiting.`;
      showStatus("Looking for a match", `${others} You have waited ${waited_seconds}\u00a0s.`, [["Cancel", cancel]]);
    });
    client.on("frame", ({ sent }) => sent || (this.#heardAt = performance.now()));
    client.on("snapshot", () => this.#become("live"));
    client.on("retrying", (error) => {
      if (this.state === "connecting") return showStatus("Trying again…", sentenceFor(error), [TO_MENU]);
      this.#become("lost", `${error.code ? sentenceFor(error) : "The connection was lost."} Coming back…`);
    });
    client.on("closed", () => {
      clearInterval(this.#timer);
      this.state = "closed";
      byId("weak").hidden = true;
    });
    byId("weak-menu").onclick = TO_MENU[1];
  }

  /**
   * @param {Connection["state"]} state
   * @param {string} [sentence]
   */
  #become(state, sentence = "") {
    if (state === "live") hideStatus();
    this.state = state;
    byId("weak").hidden = state === "live";
    if (byId("weak-note").textContent !== sentence) byId("weak-note").textContent = sentence;
  }

  #listen() {
    const now = performance.now();
    if (document.hidden) this.#heardAt = now;
    const quiet = now - this.#heardAt;
    if (this.state === "live" && quiet > STALLED_AFTER_MS) this.#become("stalled", "The server has gone quiet. Waiting for it…");
    if (this.state === "stalled" && quiet < PING_AFTER_MS) this.#become("live");
    const isDue = quiet > PING_AFTER_MS || (!this.client.predictor && !document.hidden);
    if (!isDue || now - this.#pingedAt < PING_AFTER_MS) return;
    this.#pingedAt = now;
    this.client.ping();
  }
}
