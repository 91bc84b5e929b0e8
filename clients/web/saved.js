// What the browser remembers. Where it allows no storage, the page still works until it is reloaded.

/**
 * @typedef {object} Seat A match that this browser has played in.
 * @property {string} target Its code, or else its id.
 * @property {string} preset
 * @property {number} player
 * @property {number} team
 * @property {string} [token] It is kept past the end, for a rematch.
 * @property {string} [party]
 * @property {string} [note] How it went, once that is known.
 * @property {number} [seenAt]
 */

const MAX_SEATS = 30;
/** @type {Map<string, string>} */
const fallback = new Map();

/**
 * @param {string} key
 * @param {"localStorage" | "sessionStorage"} [where]
 */
export function recall(key, where = "localStorage") {
  try {
    return window[where].getItem(`paintwar.${key}`) ?? fallback.get(key);
  } catch {
    return fallback.get(key);
  }
}

/**
 * @param {string} key
 * @param {string} text
 * @param {"localStorage" | "sessionStorage"} [where]
 */
export function keep(key, text, where = "localStorage") {
  try {
    window[where].setItem(`paintwar.${key}`, text);
  } catch {
    fallback.set(key, text);
  }
}

/** @returns {Seat[]} The latest first. */
export const seats = () => JSON.parse(recall("recent") ?? "[]");

/**
 * Two tabs may have two seats in one match, so this tab's own comes first.
 * @param {string} target
 * @returns {Seat | undefined}
 */
export const seatIn = (target) => [JSON.parse(recall("own", "sessionStorage") ?? "{}"), ...seats()].find((seat) => seat.target === target);

/**
 * @param {string} target
 * @param {Partial<Seat>} changes
 */
export function noteSeat(target, changes) {
  const seat = { ...seatIn(target), target, ...changes, seenAt: Date.now() };
  keep("own", JSON.stringify(seat), "sessionStorage");
  keep("recent", JSON.stringify([seat, ...seats().filter((other) => other.target !== target)].slice(0, MAX_SEATS)));
}

/** @param {string} target */
export function forgetSeat(target) {
  keep("own", "{}", "sessionStorage");
  keep("recent", JSON.stringify(seats().filter((seat) => seat.target !== target)));
}
