// What the screens are built from. Everything that is shown goes in as text.
import { button, byId, dialogById, make } from "../web/dom.js";
import { ApiError, call, signOut } from "./api.js";

const REFRESH_MS = 2000;
const NOTE_MS = 6000;
/** @type {[string, number][]} */
const BAN_LENGTHS = [["An hour", 3600], ["A day", 86_400], ["A week", 604_800], ["A year", 31_536_000]];

/** @typedef {Node | string} Content */
/** @typedef {(query: URLSearchParams, signal: AbortSignal) => Content[]} Screen */

/** @type {ReturnType<typeof setTimeout> | undefined} */
let noteTimer;

/** @param {string} text */
export function note(text, isBad = false) {
  Object.assign(byId("note"), { textContent: text, className: isBad ? "bad" : "" });
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => (byId("note").textContent = ""), NOTE_MS);
}

/**
 * Runs a request, and shows why if it fails.
 * @param {() => Promise<unknown>} job
 */
export async function attempt(job) {
  try {
    await job();
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return signOut();
    note(error instanceof ApiError ? error.message : "The server cannot be reached.", true);
  }
}

/**
 * Runs a job now, and again after each pause, until the screen is left.
 * @param {() => Promise<unknown>} job
 * @param {AbortSignal} signal
 */
export async function keepFresh(job, signal) {
  while (!signal.aborted) {
    if (!document.hidden) await attempt(job);
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
}

/**
 * Asks before something is done, and does it on a yes.
 * @param {{ title: string, sentence: string, verb: string, fields?: Content[] }} question
 * @param {() => Promise<unknown>} job
 */
export function ask({ title, sentence, verb, fields = [] }, job) {
  const dialog = dialogById("question");
  byId("question-title").textContent = title;
  byId("question-note").textContent = sentence;
  byId("question-yes").textContent = verb;
  byId("question-fields").replaceChildren(...fields);
  byId("question-no").onclick = () => dialog.close();
  byId("question-form").onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    attempt(async () => {
      await job();
      note("Done.");
    });
  };
  dialog.showModal();
}

/** @param {{ subject: string } | { address: string }} who */
export function askToBan(who) {
  const length = make("select", "", ...BAN_LENGTHS.map(([label, seconds]) => new Option(label, String(seconds))));
  const reason = make("input", "");
  const sentence = "address" in who ? "Everyone at that address is put out of their matches." : "They are put out of their match at once.";
  const fields = [make("label", "", "For", length), make("label", "", "Reason", reason)];
  ask({ title: `Ban ${Object.values(who)[0]}?`, sentence, verb: "Ban", fields }, () =>
    call("POST", "bans", { ...who, seconds: Number(length.value), reason: reason.value || undefined }),
  );
}

/**
 * @param {string} path
 * @param {string} audience
 */
export function announceButton(path, audience) {
  return button("Announce", "quiet", () => {
    const text = Object.assign(make("input", ""), { required: true, maxLength: 200 });
    const question = { title: "Announce", sentence: `It is shown to ${audience}.`, verb: "Send", fields: [make("label", "", "Text", text)] };
    ask(question, () => call("POST", path, { text: text.value }));
  });
}

/**
 * @param {string} screen
 * @param {Record<string, string>} query
 */
export const addressOf = (screen, query) => `#${screen}?${new URLSearchParams(query)}`;

/**
 * @param {string} text
 * @param {string} screen
 * @param {Record<string, string>} query
 */
export const link = (text, screen, query) => Object.assign(make("a", "", text), { href: addressOf(screen, query) });

/**
 * A form that puts its fields in the address, so that a search can be shared and gone back to.
 * @param {string} screen
 * @param {Record<string, string>} labels By the field's name.
 * @param {URLSearchParams} query
 */
export function searchForm(screen, labels, query) {
  const inputs = Object.entries(labels).map(([name, label]) =>
    Object.assign(make("input", ""), { name, placeholder: label, ariaLabel: label, value: query.get(name) ?? "" }),
  );
  const form = make("form", "row", ...inputs, make("button", "", "Search"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = addressOf(screen, Object.fromEntries(inputs.map(({ name, value }) => [name, value.trim()])));
  };
  return form;
}

/**
 * @param {string} title
 * @param {Content[]} children
 */
export const section = (title, ...children) => make("section", "", make("h2", "", title), ...children);

/** @param {number} [seconds] Since 1970. */
export const timeOf = (seconds) => (seconds ? new Date(seconds * 1000).toLocaleString() : "");

/** A table that can be shown again and again. A cell that has not changed keeps its element, and so a click on it. */
export class Table {
  #body = make("tbody", "");
  #empty = make("p", "dim", "Loading…");
  #table;
  #whenEmpty;

  /**
   * @param {string[]} heads
   * @param {string} whenEmpty
   */
  constructor(heads, whenEmpty) {
    this.#whenEmpty = whenEmpty;
    this.#table = make("table", "", make("thead", "", make("tr", "", ...heads.map((head) => make("th", "", head)))), this.#body);
    this.#table.hidden = true;
    this.element = make("div", "scrolls", this.#table, this.#empty);
  }

  /** @param {{ key: string, cells: (Content | Content[])[] }[]} rows */
  show(rows) {
    this.#table.hidden = rows.length === 0;
    Object.assign(this.#empty, { hidden: rows.length > 0, textContent: this.#whenEmpty });
    const keys = new Set(rows.map(({ key }) => key));
    /** @type {Map<string | undefined, HTMLTableRowElement>} */
    const kept = new Map();
    for (const row of [...this.#body.rows]) {
      if (keys.has(row.dataset.key ?? "")) kept.set(row.dataset.key, row);
      else row.remove();
    }
    for (const [position, { key, cells }] of rows.entries()) {
      const row = kept.get(key) ?? make("tr", "", ...cells.map(() => make("td", "")));
      row.dataset.key = key;
      for (const [column, content] of cells.entries()) {
        const cell = make("td", "", ...[content].flat());
        if (!cell.isEqualNode(row.cells[column])) row.cells[column].replaceWith(cell);
      }
      if (this.#body.rows[position] !== row) this.#body.insertBefore(row, this.#body.rows[position] ?? null);
    }
  }
}

/**
 * Links to the first page and the next. Returns the element, and a function that takes each answer's `next`.
 * @param {string} screen
 * @param {URLSearchParams} query
 * @returns {[HTMLElement, (next?: string) => void]}
 */
export function pager(screen, query) {
  const fields = Object.fromEntries(query);
  const first = Object.assign(link("First page", screen, { ...fields, after: "" }), { hidden: !fields.after });
  const more = Object.assign(link("Next page", screen, fields), { hidden: true });
  const update = (next = "") => void Object.assign(more, { hidden: !next, href: addressOf(screen, { ...fields, after: next }) });
  return [make("p", "row", first, more), update];
}
