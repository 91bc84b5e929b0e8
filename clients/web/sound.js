// Short synthesised sounds, so that the page needs no audio files. Muting is remembered.
/** @import { Mirror, Update } from "../js/src/index.js" */
import { byId } from "./dom.js";
import { keep, recall } from "./storage.js";

/** @type {Record<string, [OscillatorType, number, number, number]>} The wave, its first and last pitch, and seconds. */
const SOUNDS = {
  cast: ["square", 420, 160, 0.12],
  mine: ["triangle", 300, 380, 0.07],
  teleport: ["sine", 300, 1400, 0.14],
  burst: ["sawtooth", 130, 35, 0.28],
  struck: ["sawtooth", 90, 25, 0.5],
  hit: ["square", 190, 70, 0.25],
  blocked: ["triangle", 900, 700, 0.12],
  picked_up: ["triangle", 660, 1320, 0.13],
  used: ["sine", 500, 900, 0.18],
  level: ["triangle", 440, 1760, 0.45],
  stolen: ["square", 700, 250, 0.2],
  warning: ["square", 520, 500, 0.4],
  start: ["triangle", 520, 1040, 0.3],
  cut: ["sawtooth", 1400, 300, 0.3],
  capture: ["triangle", 390, 1170, 0.22],
  kill: ["square", 330, 1320, 0.35],
};
/** How many tiles away something can still be heard. */
const EARSHOT = 18;

/** @type {AudioContext | undefined} */
let audio;
let isMuted = recall("muted") === "true";

export function setUpSound() {
  const show = () => Object.assign(byId("mute"), { textContent: isMuted ? "Muted" : "Sound", ariaPressed: String(isMuted) });
  byId("mute").onclick = () => {
    keep("muted", String((isMuted = !isMuted)));
    show();
  };
  show();
  // A browser lets a page make sound only once its user has done something.
  for (const type of ["pointerup", "keydown"]) addEventListener(type, () => (audio ??= new AudioContext()).resume());
}

/**
 * @param {string} name
 * @param {number} loudness From 0 to 1.
 */
export function play(name, loudness, pitch = 1) {
  if (!audio || isMuted || loudness <= 0 || !Object.hasOwn(SOUNDS, name)) return;
  const [[type, from, to, seconds], now] = [SOUNDS[name], audio.currentTime];
  const [wave, volume] = [new OscillatorNode(audio, { type }), new GainNode(audio)];
  wave.frequency.setValueAtTime(from * pitch, now).exponentialRampToValueAtTime(to * pitch, now + seconds);
  volume.gain.setValueAtTime(0.12 * loudness, now).exponentialRampToValueAtTime(0.001, now + seconds);
  wave.connect(volume).connect(audio.destination);
  wave.start(now);
  wave.stop(now + seconds);
}

/**
 * @param {Mirror} mirror
 * @param {Update} tick
 */
export function playTick({ me, welcome }, { casts = [], moments = [], things = [], phase }) {
  if (!me) return;
  const nearness = (/** @type {{ x: number, y: number }} */ { x, y }) => 1 - Math.hypot(x - me.x, y - me.y) / EARSHOT;
  for (const cast of casts.slice(0, 4)) {
    const effect = welcome.skills?.find(({ name }) => name === cast.skill)?.effect;
    play(effect === "mine" || effect === "teleport" ? effect : "cast", cast.player === me.id ? 1 : nearness(cast) / 2);
  }
  for (const moment of moments.slice(0, 6)) {
    const isMine = moment.player === me.id || moment.by === me.id;
    play(moment.kind, isMine ? 1 : nearness(moment) / 2, moment.kind === "burst" ? 1 + Math.min(moment.size, 6) / 4 : 1);
  }
  if (things.some(({ kind }) => kind === "disc" || kind === "lane")) play("warning", 0.7);
  if (phase === "playing") play("start", 1);
}
