// The server's clock as a client needs it: ahead for its own avatar, and behind for the others. Time is in ticks.
import { within } from "./motion.js";

const SAMPLES = 20;
/** A clock runs at most this much faster or slower to catch up, unless it is further out than MAX_DRIFT ticks. */
const SLEW = 0.1;
const MAX_DRIFT = 4;
/** In seconds. Neither is a whole number of ticks, so that pings come at every point of one. */
const FIRST_PINGS = 0.263;
const LATER_PINGS = 1.013;
/** In seconds. A tick that comes this late suggests that the server has stood still. */
const LATE = 0.2;
/** In seconds. While the clock is in doubt, pings are this far apart. */
const DOUBT_PINGS = 0.113;

/** @typedef {{ offset: number, trip: number }} Sample */

/**
 * Whether the server's clock has jumped between two samples. Each places that clock within its round trip and a tick,
 * so two that do not overlap cannot both be true.
 * @type {(a: Sample, b: Sample) => boolean}
 */
const disagree = (a, b) => a.offset - a.trip - 1 > b.offset || b.offset - b.trip - 1 > a.offset;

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
  /** @type {Sample[]} */
  #trips = [];
  #lastPing = 0;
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
    if (tick - now < this.#heard.target - LATE * this.#rate) this.#pingSoon();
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
    const sample = { offset: firstTick - sentAt, trip: now - sentAt };
    if (this.#trips.some((earlier) => disagree(earlier, sample))) {
      // The server has given up ticks after a stall, so all that was known of its clock is void.
      this.#trips = [];
      this.#heard.value = this.#heard.target = firstTick - 1 - now;
      this.#pingSoon();
    }
    this.#trips = [...this.#trips.slice(1 - SAMPLES), sample];
    const quickest = Math.max(Math.min(...this.#trips.map(({ trip }) => trip)), 0);
    const longestUsual = 2 * quickest + this.#rate / 10;
    if (sample.trip > longestUsual) this.#pingSoon();
    const offsets = this.#trips.filter(({ trip }) => trip <= longestUsual).map(({ offset }) => offset);
    this.#ahead.target = offsets.sort((a, b) => a - b)[Math.floor((offsets.length * 4) / 5)] + 0.25;
    if (this.#trips.length === 1) this.#ahead.value = this.#ahead.target;
  }

  /** @param {number} now */
  ownTick(now) {
    return this.#ahead.read(now);
  }

  /**
   * One send behind, to have two states to draw between, and 50 ms more for jitter.
   * @param {number} now
   * @param {number} ticksPerSend
   */
  othersTick(now, ticksPerSend) {
    return this.#heard.read(now) - ticksPerSend - this.#rate / 20;
  }

  /** @param {number} now */
  takePing(now) {
    const isDue = now >= this.#nextPing;
    if (!isDue) return false;
    this.#lastPing = now;
    this.#nextPing = now + this.#rate * (this.#trips.length < SAMPLES / 2 ? FIRST_PINGS : LATER_PINGS);
    return true;
  }

  #pingSoon() {
    this.#nextPing = Math.min(this.#nextPing, this.#lastPing + DOUBT_PINGS * this.#rate);
  }
}
