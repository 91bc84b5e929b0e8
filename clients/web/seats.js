// The matches that the present person has played in this browser.
import { ownKey } from "./identity.js";
import { keep, recall } from "./storage.js";

/**
 * @typedef {object} Seat
 * @property {string} target The match's code, or else its id.
 * @property {string} [id]
 * @property {string} [preset] A hosted match has none.
 * @property {number} player
 * @property {number} team
 * @property {string} [token] It is kept past the end, for the result and a rematch.
 * @property {string} [party]
 * @property {string} [note] How it went, once that is known.
 * @property {string[]} [rivals] The names of a few opponents.
 * @property {number} [joinedAt]
 * @property {number} [seenAt]
 */

const MAX_SEATS = 30;

/** @returns {Seat[]} The latest first. */
export const seats = () => JSON.parse(recall(ownKey("recent")) ?? "[]");

/**
 * Two tabs may have two seats in one match, so this tab's own comes first.
 * @param {string} target
 * @returns {Seat | undefined}
 */
export const seatIn = (target) => [JSON.parse(recall(ownKey("own"), "sessionStorage") ?? "{}"), ...seats()].find((seat) => seat.target === target);

/**
 * @param {string} target
 * @param {Partial<Seat>} changes
 */
export function noteSeat(target, changes) {
  const seat = { joinedAt: Date.now(), ...seatIn(target), target, ...changes, seenAt: Date.now() };
  const all = [seat, ...seats().filter((other) => other.target !== target)];
  keep(ownKey("own"), JSON.stringify(seat), "sessionStorage");
  keep(ownKey("recent"), JSON.stringify(all.slice(0, MAX_SEATS)));
}

/** @param {string} target */
export function forgetSeat(target) {
  keep(ownKey("own"), "{}", "sessionStorage");
  keep(ownKey("recent"), JSON.stringify(seats().filter((seat) => seat.target !== target)));
}
