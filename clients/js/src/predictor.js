// Where to draw everyone now: the client's own avatar a little ahead of the server, and the others a little behind.
/** @import { ClientMessage, Player, ServerMessage } from "./messages.js" */
/** @import { Mirror } from "./mirror.js" */
/** @import { Avatar, Pose } from "./motion.js" */
import { Clock } from "./clock.js";
import { Motion, avatarOf, isFloor, placeOf, poseOf } from "./motion.js";

/** How far past the last word from the server it goes on, in seconds. Then the avatar waits. */
const MAX_LEAD = 3;
/** An error falls to a third in this many seconds, and so is gone in about 100 ms. */
const EASING = 0.035;
/** A longer way than this, in thousandths of a tile, is jumped and not eased or walked. */
const MAX_ERROR = 3000;
const MAX_STEP = 1500;
const HISTORY = 16;

/** @type {(from: Pose, to: Pose, share: number) => Pose} */
const between = (from, to, share) =>
  Math.hypot(to.x - from.x, to.y - from.y) > MAX_STEP ? to : { ...to, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };

/**
 * The places of the client's own avatar in the ticks after the mirror's, in thousandths of a tile, if it holds nothing
 * now and then takes these inputs in their ticks.
 * @param {Mirror} mirror
 * @param {(ClientMessage & { tick?: number })[]} inputs
 * @param {number} ticks
 */
export function forecast(mirror, inputs, ticks) {
  const avatar = avatarOf(mirror, mirror.tick);
  if (!avatar) return [];
  const motion = new Motion(mirror, avatar);
  return Array.from({ length: ticks }, () => {
    motion.step(inputs.filter(({ tick }) => tick === motion.avatar.tick + 1));
    return poseOf(motion.avatar);
  });
}

/** One connection's prediction. A client with the option `predict` drives it. */
export class Predictor {
  /** How many ticks have shown the avatar somewhere other than it was predicted to be. */
  corrections = 0;
  /** @type {number[][]} The tiles that the avatar is predicted to have painted, or to have added to its trail. */
  paint = [];
  /** @type {Avatar | undefined} At the end of the last tick that the server has confirmed. */
  #confirmed;
  /** @type {{ seq: number, tick: number, sentAt: number, message: ClientMessage }[]} Those that no tick is known to have taken. */
  #inputs = [];
  /** @type {Pose[]} The avatar in each tick from the confirmed one on. */
  #path = [];
  /** What is left of the corrections so far, and when that was worked out. */
  #error = { x: 0, y: 0, at: 0 };
  /** @type {Map<number, (Player & { tick: number })[]>} How each player was last listed. */
  #history = new Map();
  #mirror;
  #clock;

  /** @param {Mirror} mirror It holds a snapshot. */
  constructor(mirror) {
    this.#mirror = mirror;
    this.#clock = new Clock(mirror.tick, this.#now(), mirror.welcome.tick_rate);
  }

  /** The time at which the client's own avatar is drawn, in ticks. */
  get tick() {
    return this.#clock.ownTick(this.#now());
  }

  /** On the grid, the tile on which an input that is sent now can first turn the avatar. */
  get nextTile() {
    const shown = this.#confirmed ? Math.floor(this.tick) - this.#confirmed.tick : 0;
    const pose = this.#path[Math.min(Math.max(shown, 0), this.#path.length - 1)];
    const ahead = pose?.facing === "right" || pose?.facing === "down" ? Math.ceil : Math.floor;
    return pose && { x: ahead(pose.x / 1000), y: ahead(pose.y / 1000) };
  }

  /** Whether a ping is due. Asking counts as sending it. */
  takePing() {
    return this.#clock.takePing(this.#now());
  }

  /** @param {ServerMessage} message The mirror has taken it in. */
  observe(message) {
    const [mirror, now] = [this.#mirror, this.#now()];
    if (message.type === "snapshot" || message.type === "tick" || message.type === "view") {
      this.#clock.noteTick(mirror.tick, now);
      for (const id of this.#history.keys()) if (!mirror.players.has(id)) this.#history.delete(id);
      for (const player of (message.players ?? []).flatMap(({ id }) => mirror.players.get(id) ?? [])) {
        this.#history.set(player.id, [...(this.#history.get(player.id) ?? []).slice(1 - HISTORY), player]);
      }
      this.#confirm(mirror.tick, now);
    } else if (message.type === "pong") {
      this.#clock.noteTrip((message.id / 1e6) * mirror.welcome.tick_rate, message.tick + 1, now);
      this.#confirm(message.tick, now);
    } else if (message.type === "timing") {
      const input = this.#inputs.find(({ seq }) => seq === message.seq);
      if (input) this.#clock.noteTrip(input.sentAt, input.tick - message.early, now);
      // The server takes at once what is named for over a second ahead, and all that waited before it.
      if (message.early > mirror.welcome.tick_rate) for (const waiting of this.#inputs) waiting.tick = Math.min(waiting.tick, mirror.tick + 1);
    } else if (message.type === "error") {
      this.#inputs = this.#inputs.filter(({ seq }) => seq !== message.seq);
      this.#plan(now);
    }
  }

  /**
   * Returns an input with the tick in which it is shown, and any other message as it is.
   * @param {ClientMessage} message
   * @returns {ClientMessage}
   */
  stamp(message) {
    if (message.type === "edit" || !("seq" in message) || !message.seq || !this.#confirmed) return message;
    const sentAt = this.#now();
    const tick = Math.max(Math.floor(this.#clock.ownTick(sentAt)) + 1, this.#inputs.at(-1)?.tick ?? 0);
    this.#inputs.push({ seq: message.seq, tick, sentAt, message });
    this.#plan(sentAt);
    return { ...message, tick };
  }

  /** Where to draw everyone who is on the board and in view, in tiles, by id. */
  positions() {
    const [{ lives, welcome }, now] = [this.#mirror, this.#now()];
    this.#plan(now);
    const own = this.#ownPlace(now);
    const time = Math.max(this.#clock.othersTick(now, this.#mirror.welcome.ticks_per_send ?? 1), 0);
    const living = [...this.#history].filter(([id]) => lives.get(id)?.alive !== false);
    return new Map(
      living.map(([id, history]) => {
        const pose = (/** @type {number} */ tick) => {
          const listed = history.filter((player) => player.tick <= tick).at(-1) ?? history[0];
          return poseOf(placeOf(listed, Math.max(tick - listed.tick, 0)));
        };
        const { x, y, facing } = (id === welcome.player && own) || between(pose(Math.floor(time)), pose(Math.floor(time) + 1), time % 1);
        return [id, { x: x / 1000, y: y / 1000, facing }];
      }),
    );
  }

  #now() {
    return (performance.now() / 1000) * this.#mirror.welcome.tick_rate;
  }

  /** @param {number} now */
  #onPath(now) {
    if (!this.#confirmed) return undefined;
    const last = this.#path.length - 1;
    const time = Math.min(Math.max(this.#clock.ownTick(now) - this.#confirmed.tick, 0), last);
    return between(this.#path[Math.floor(time)], this.#path[Math.min(Math.floor(time) + 1, last)], time % 1);
  }

  /** @param {number} now */
  #ownPlace(now) {
    const [place, left] = [this.#onPath(now), Math.min(Math.exp((this.#error.at - now) / this.#mirror.welcome.tick_rate / EASING), 1)];
    const { x, y } = (this.#error = { x: this.#error.x * left, y: this.#error.y * left, at: now });
    if (!place) return undefined;
    const eased = { ...place, x: place.x + x, y: place.y + y };
    return isFloor(this.#mirror.cell(Math.round(eased.x / 1000), Math.round(eased.y / 1000))) && Math.hypot(x, y) <= MAX_ERROR ? eased : place;
  }

  /**
   * Goes back to the server's state, and keeps the difference to be eased out.
   * @param {number} tick
   * @param {number} now
   */
  #confirm(tick, now) {
    const [mirror, old] = [this.#mirror, this.#confirmed];
    if (old && tick < old.tick) return;
    const taken = this.#inputs.splice(0, this.#inputs.filter(({ seq }) => seq <= (mirror.me?.seq ?? 0)).length);
    const shown = this.#ownPlace(now);
    const isInPlay = (mirror.phase === "playing" || mirror.phase === "overtime") && !mirror.waitsForHost;
    const avatar = (this.#confirmed = isInPlay ? avatarOf(mirror, tick) : undefined);
    if (old && avatar) {
      const [expected, { x, y }] = [this.#path[tick - old.tick], poseOf(avatar)];
      if (expected && (expected.x !== x || expected.y !== y)) this.corrections++;
      // What the avatar holds and remembers is not sent, but follows from the inputs that this tick took.
      const motion = new Motion(mirror, old);
      motion.runTo(tick, taken.map(({ message }) => message));
      avatar.controls = motion.avatar.controls;
    }
    this.#plan(now);
    const place = this.#onPath(now);
    this.#error = shown && place ? { x: shown.x - place.x, y: shown.y - place.y, at: now } : { x: 0, y: 0, at: now };
  }

  /**
   * Runs the inputs again from the confirmed state. One that is overdue is expected in the next tick.
   * @param {number} now
   */
  #plan(now) {
    [this.#path, this.paint] = [[], []];
    if (!this.#confirmed) return;
    const [motion, first, rate] = [new Motion(this.#mirror, this.#confirmed), this.#confirmed.tick + 1, this.#mirror.welcome.tick_rate];
    const shown = Math.floor(this.#clock.ownTick(now));
    this.#path.push(poseOf(motion.avatar));
    // It runs a little further than it shows, for the ticks that come before it is next run.
    for (let tick = first; tick <= Math.min(shown + 1 + rate / 4, first + MAX_LEAD * rate); tick++) {
      motion.step(this.#inputs.filter((input) => Math.max(input.tick, first) === tick).map(({ message }) => message));
      this.#path.push(poseOf(motion.avatar));
      if (tick <= shown) this.paint = [...motion.painted];
    }
  }
}
