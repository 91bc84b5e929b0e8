// The list of live matches.
/** @import { Screen } from "./parts.js" */
import { make } from "../web/dom.js";
import { get } from "./api.js";
import { oneMatch } from "./match.js";
import { Table, keepFresh, link, pager, searchForm } from "./parts.js";

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {string} [preset]
 * @property {string} [code]
 * @property {string} phase
 * @property {number} people
 * @property {number} seats
 * @property {boolean} [ranked]
 * @property {boolean} [needs_host]
 * @property {{ name: string }[]} [seated]
 */

export const MATCH_HEADS = ["Match", "Mode", "Phase", "Seats", "Code", "People"];

/** @param {Summary} summary */
export function rowOfMatch({ id, preset = "hosted", code = "", phase, people, seats, ranked, needs_host, seated = [] }) {
  const names = seated.slice(0, 12).map(({ name }) => name).join(", ");
  const mode = ranked ? `${preset}, ranked` : preset;
  return { key: id, cells: [link(id, "matches", { id }), mode, needs_host ? `${phase}, no host` : phase, `${people} of ${seats}`, code, names] };
}

/** @type {Screen} */
export function matches(query, signal) {
  if (query.get("id")) return oneMatch(query, signal);
  const filters = Object.fromEntries(query);
  const table = new Table(MATCH_HEADS, Object.values(filters).some(Boolean) ? "No live match fits that search." : "No match is running.");
  const [pages, setNext] = pager("matches", query);
  keepFresh(async () => {
    const page = await get("matches", filters);
    table.show(page.matches.map(rowOfMatch));
    setNext(page.next);
  }, signal);
  const search = searchForm("matches", { name: "A player's name", subject: "Subject", preset: "Mode" }, query);
  return [make("h1", "", "Matches"), make("section", "", search, table.element, pages)];
}
