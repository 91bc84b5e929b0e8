// How a match ended, in one form whether it was heard over a socket or read from the stored result.
/** @import { End, Mirror, RosterEntry } from "../js/src/index.js" */
/** @import { Seat } from "./seats.js" */
import { fetchJson, jwt } from "./identity.js";

/**
 * @typedef {object} Outcome
 * @property {Pick<End, "reason" | "winner" | "standings" | "credits" | "records" | "ratings">} end
 * @property {Map<number, RosterEntry>} roster Who was there at the end.
 * @property {string} [preset]
 * @property {boolean} hasBegun
 * @property {boolean} hasReplay
 * @property {boolean} allowsRematch
 * @property {boolean} [dropsIn]
 */

/**
 * @typedef {Outcome["end"] & { id: string, preset?: string, started_at?: number, finished_at: number, you?: number,
 *   players: (RosterEntry & { left?: boolean })[] }} StoredResult
 */

const MAX_RIVALS = 3;

/**
 * @param {Mirror} mirror
 * @param {End} end
 * @param {boolean} sawPlay
 * @returns {Outcome}
 */
export function outcomeOfEnd({ roster, welcome }, end, sawPlay) {
  const { preset, drop_in } = welcome.rules;
  const wasPlayed = sawPlay || !preset || Boolean(end.standings?.some(({ painted }) => painted > 0));
  const hasBegun = wasPlayed || !["abandoned", "stopped"].includes(end.reason);
  return { end, roster, preset, hasBegun, hasReplay: hasBegun, allowsRematch: Boolean(preset) && !welcome.no_rematch, dropsIn: drop_in };
}

/**
 * @param {StoredResult} result
 * @returns {Outcome}
 */
export function outcomeOfStored(result) {
  const roster = new Map(result.players.filter(({ left }) => !left).map((player) => [player.id, player]));
  return { end: result, roster, preset: result.preset, hasBegun: Boolean(result.started_at), hasReplay: false, allowsRematch: false };
}

/** @returns {Promise<StoredResult[]>} The present person's latest results, from any device. */
export const fetchHistory = async () => (jwt() && (await fetchJson("v1/results?order=newest"))?.results) || [];

/**
 * A finished match's result, which is kept for longer than its replay.
 * @param {string} target
 * @param {Seat} [seat]
 * @returns {Promise<StoredResult | undefined>}
 */
export async function fetchResult(target, seat) {
  const id = seat?.id ?? target;
  const own = (await fetchHistory()).find((result) => result.id === id);
  const result = own ?? (await fetchJson(`v1/matches/${id}`, seat?.token ?? jwt()));
  return result?.reason ? result : undefined;
}

/**
 * The team that a player finished on. One who left has none, whatever the bot that took the seat went on to do.
 * @param {Outcome} outcome
 * @param {number} [player]
 */
export function teamAtEnd({ roster }, player = 0) {
  const entry = roster.get(player);
  return entry && !entry.bot ? entry.team : undefined;
}

/**
 * A few words for a list.
 * @param {Outcome} outcome
 * @param {number} [player]
 */
export function noteOf(outcome, player) {
  if (!outcome.hasBegun) return "never began";
  const team = teamAtEnd(outcome, player);
  const own = outcome.end.standings?.find((standing) => standing.team === team);
  return own ? `#${own.rank} with ${own.score} points` : "you left";
}

/**
 * People come before bots.
 * @param {Map<number, RosterEntry>} roster
 * @param {number} [team]
 */
export function rivalsOf(roster, team) {
  const rivals = [...roster.values()].filter((entry) => entry.team !== team);
  rivals.sort((a, b) => Number(Boolean(a.bot)) - Number(Boolean(b.bot)));
  return rivals.slice(0, MAX_RIVALS).map(({ name }) => name);
}
