// The moments of a tick that deserve a flourish and a sound: a good cut, a capture and a kill.
/** @import { Mirror, Update } from "../js/src/index.js" */
import { State, stateOf, teamOf } from "../js/src/index.js";

/** @typedef {{ kind: "cut" | "capture" | "kill", text: string, x: number, y: number, tiles: number[] }} Feat */

const LEAST_CUT = 12;
const LEAST_CAPTURE = 4;
/** A cut that comes no nearer to the player than this is somebody else's affair. */
const NEAR_TILES = 10;
const MAX_TILES = 2000;

/**
 * The indexes of the tiles that a tick has changed to a cell that passes a test.
 * @param {number[]} runs
 * @param {(cell: number) => boolean} test
 */
function changedTo(runs, test) {
  const indexes = [];
  for (let at = 0; at < runs.length && indexes.length < MAX_TILES; at += 3) {
    if (!test(runs[at + 2])) continue;
    for (let index = runs[at]; index < runs[at] + runs[at + 1]; index++) indexes.push(index);
  }
  return indexes;
}

/**
 * @param {Mirror} mirror It has taken the tick in.
 * @param {Update} tick
 */
export function featsOf({ me, welcome, roster }, { tiles = [], lives = [], scores = [] }) {
  /** @type {Feat[]} */
  const feats = [];
  if (!me) return feats;
  const { x, y } = me;
  const cutOff = changedTo(tiles, (cell) => stateOf(cell) === State.isolated && teamOf(cell) !== me.team);
  const isNear = (/** @type {number} */ index) => Math.hypot((index % welcome.width) - x, index / welcome.width - y) < NEAR_TILES;
  if (cutOff.length >= LEAST_CUT && cutOff.some(isNear)) feats.push({ kind: "cut", text: `${cutOff.length} cut off!`, x, y, tiles: cutOff });

  const gain = scores.find(({ team }) => team === me.team)?.delta ?? 0;
  const isNewLife = lives.some(({ player, alive, x: bornX, y: bornY }) => player === me.id && alive && bornX === x && bornY === y);
  if (welcome.rules.trails && gain >= LEAST_CAPTURE && !isNewLife) {
    feats.push({ kind: "capture", text: `+${gain}`, x, y, tiles: changedTo(tiles, (cell) => teamOf(cell) === me.team) });
  }
  for (const victim of lives) {
    if (victim.alive || victim.killer !== me.id || victim.player === me.id) continue;
    feats.push({ kind: "kill", text: `You ended ${roster.get(victim.player)?.name}!`, x: victim.x, y: victim.y, tiles: [] });
  }
  return feats;
}
