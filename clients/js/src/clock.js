// The server's clock as a client needs it: ahead for its own avatar, and behind for the others. Time is in ticks.
import { within } from "./motion.js";

const SAMPLES = 20;
/** A clock runs at most this much faster or slower to catch up, unless it is further out than MAX_DRIFT ticks. */
const SLEW = 0.1;
const MAX_DRIFT = 4;
/** In seconds. Neither is a whole number of ticks, so that pings come at every point of one. */
const FIRST_PINGS = 0.263;
const LATER_PINGS = 1.013;

/** What to add to the client's own time. */
class Offset {
  #readAt = 0;

  /** @param {number} value */
  constructor(value) {
    this.value = this.target = value;
  }

  /** @param {number} now */
  read(now) {
    const gap = this.target - this.value;
    this.value += Math.abs(gap) > MAX_DRIFT ? gap : within(gap, SLEW * Math.max(now - this.#readAt, 0));
    this.#readAt = now;
    return now + this.value;
  }
}

export class Clock {
  /** @type {{ offset: number, trip: number }[]} */
  #trips = [];
  #nextPing = 0;
  #ahead;
  #heard;
  #rate;

  /**
   * @param {number} tick
   * @param {number} now
   * @param {number} rate
   */
  constructor(tick, now, rate) {
    this.#heard = new Offset(tick - now);
    this.#ahead = new Offset(tick - now + 1);
    this.#rate = rate;
  }

  /**
   * A message can be late but never early, so the quickest count, and are only slowly forgotten.
   * @param {number} tick
   * @param {number} now
   */
  noteTick(tick, now) {
    this.#heard.target = Math.max(tick - now, this.#heard.target - 0.02);
  }

  /**
   * A sample is half a tick too high on average. So four in five and a quarter of a tick leave a margin of about one
   * tick, which grows with the jitter. Trips that a stall held up are left out.
   * @param {number} sentAt
   * @param {number} firstTick The first that could have taken the message.
   * @param {number} now
   */
  noteTrip(sentAt, firstTick, now) {
    this.#trips = [...this.#trips.slice(1 - SAMPLES), { offset: firstTick - sentAt, trip: now - sentAt }];
    const quickest = Math.max(Math.min(...this.#trips.map(({ trip }) => trip)), 0);
    const offsets = this.#trips.filter(({ trip }) => trip <= 2 * quickest + this.#rate / 10).map(({ offset }) => offset);
    this.#ahead.target = offsets.sort((a, b) => a - b)[Math.floor((offsets.length * 4) / 5)] + 0.25;
    if (this.#trips.length === 1) this.#ahead.value = this.#ahead.target;
  }

  /** @param {number} now */
  ownTick(now) {
    return this.#ahead.read(now);
  }

  /**
   * A tick behind, to have two states to draw between, and 50 ms more for jitter.
   * @param {number} now
   */
  othersTick(now) {
    return this.#heard.read(now) - 1 - this.#rate / 20;
  }

  /** @param {number} now */
  takePing(now) {
    const isDue = now >= this.#nextPing;
    if (isDue) this.#nextPing = now + this.#rate * (this.#trips.length < SAMPLES / 2 ? FIRST_PINGS : LATER_PINGS);
    return isDue;
  }
}
