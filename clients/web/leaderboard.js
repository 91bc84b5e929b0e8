// A ranked mode's leaderboard: its top, its pages, and the places around the player.
import { byId, dialogById, make } from "./dom.js";
import { fetchJson, jwt } from "./identity.js";

/** @typedef {{ rank: number, name: string, rating: number, matches: number, you?: boolean }} Entry */

const PAGE = 10;

/** @param {Entry} entry */
function rowOf({ rank, name, rating, matches, you }) {
  return make("tr", you ? "mine" : "", make("td", "rank", `${rank}.`), make("td", "who", name), make("td", "", rating.toFixed(1)), make("td", "", `${matches}`));
}

/**
 * @param {string} preset
 * @param {string} [place] A part of the query, such as `around=me`.
 */
export async function showLeaderboard(preset, place = "") {
  const board = await fetchJson(`v1/leaderboards/${preset}?limit=${PAGE}&${place}`).catch(() => undefined);
  /** @type {Entry[]} */
  const entries = board?.entries ?? [];
  let note = `Season ${board?.season} · ${board?.total} rated`;
  if (entries.length === 0) note = place ? "You have no rated match this season." : "Nobody has played a rated match this season.";
  if (!board) note = "The leaderboard cannot be shown just now.";
  byId("leaders-title").textContent = `Leaderboard: ${preset}`;
  byId("leaders-note").textContent = note;
  byId("leaders-table").hidden = entries.length === 0;
  byId("leaders-rows").replaceChildren(...entries.map(rowOf));
  Object.assign(byId("leaders-top"), { hidden: !place, onclick: () => showLeaderboard(preset) });
  Object.assign(byId("leaders-me"), { hidden: !jwt() || !board?.total, onclick: () => showLeaderboard(preset, "around=me") });
  Object.assign(byId("leaders-more"), { hidden: !board?.next, onclick: () => showLeaderboard(preset, `after=${board.next}`) });
  if (!dialogById("leaders").open) dialogById("leaders").showModal();
}
