// A replay's controls.
/** @import { Client } from "../js/src/index.js" */
import { byId, inputById } from "./dom.js";

export class Playback {
  /** A multiple of real time, as it is being shown. */
  speed = 1;
  #isPlaying = true;
  #isHeld = false;
  #isSeeking = false;
  /** @type {number | undefined} Where to go once the seek that is under way is done. */
  #wanted;

  /**
   * @param {Client} client
   * @param {number | undefined} startAt
   * @param {(tick: number) => void} onSeekAfterEnd A replay's connection closes at its end, so it needs a new one.
   * @param {AbortSignal} signal
   */
  constructor(client, startAt, onSeekAfterEnd, signal) {
    const [scrubber, { start_tick = 0, last_tick = 0 }] = [inputById("scrubber"), client.mirror.welcome];
    this.client = client;
    let hasEnded = false;
    const release = () => {
      if (!this.#isHeld) return;
      this.#isHeld = false;
      if (!hasEnded) this.#steer();
      else if (Number(scrubber.value) < last_tick) onSeekAfterEnd(Number(scrubber.value));
    };
    Object.assign(scrubber, { min: start_tick, max: last_tick, onchange: release, onblur: release });
    scrubber.oninput = () => {
      [this.#isHeld, this.#wanted] = [true, Number(scrubber.value)];
      this.#steer();
    };
    // A drag that ends where it began has no `change`.
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, { signal });
    byId("speed").onchange = () => this.#steer();
    byId("play-pause").onclick = () => {
      if (hasEnded) return onSeekAfterEnd(start_tick);
      this.#isPlaying = !this.#isPlaying;
      this.#steer();
    };
    const onSeekDone = () => {
      this.#isSeeking = false;
      this.#steer();
    };
    client.on("welcome", onSeekDone);
    client.on("end", () => {
      hasEnded = true;
      byId("play-pause").textContent = "Play";
    });
    this.#wanted = Math.min(startAt ?? start_tick, last_tick);
    this.#steer();
    // This is made while the first snapshot is being reported, which answers no seek.
    queueMicrotask(() => client.on("snapshot", onSeekDone));
  }

  /** One seek is under way at a time, so that a drag shows as much as the server can keep up with. */
  #steer() {
    this.speed = this.#isPlaying && !this.#isHeld ? Number(inputById("speed").value) : 0;
    byId("play-pause").textContent = this.#isPlaying ? "Pause" : "Play";
    if (this.#isSeeking) return;
    this.#isSeeking = this.client.send({ type: "playback", speed: this.speed, tick: this.#wanted }) && this.#wanted !== undefined;
    if (this.#isSeeking) this.#wanted = undefined;
  }

  draw() {
    if (!this.#isHeld && !this.#isSeeking) inputById("scrubber").value = String(this.client.mirror.tick);
  }
}
