// Where paint is cut off and when it falls, for markers that show at any zoom.
/** @import { Mirror } from "../js/src/index.js" */
import { State, stateOf, teamOf } from "../js/src/index.js";

/** @typedef {{ x: number, y: number, team: number, tiles: number, collapses_at: number }} Cut */

/**
 * The cuts in what the mirror holds, largest first, and the player's team's that are further off.
 * @param {Mirror} mirror
 * @returns {Cut[]}
 */
export function findCuts(mirror) {
  const { view, cells, welcome } = mirror;
  /** @type {Map<number, Cut>} One team's tiles that fall in one tick. The sums of their places become their middle. */
  const found = new Map();
  for (let at = 0; at < cells.length; at++) {
    if (stateOf(cells[at]) !== State.isolated) continue;
    const [x, y, team] = [view.x + (at % view.w), view.y + Math.floor(at / view.w), teamOf(cells[at])];
    const collapses_at = mirror.deadline(x, y) ?? 0;
    const cut = found.get(collapses_at * 2048 + team) ?? { x: 0, y: 0, team, tiles: 0, collapses_at };
    found.set(collapses_at * 2048 + team, Object.assign(cut, { x: cut.x + x, y: cut.y + y, tiles: cut.tiles + 1 }));
  }
  const near = [...found.values()].map((cut) => ({ ...cut, x: cut.x / cut.tiles + 0.5, y: cut.y / cut.tiles + 0.5 }));
  const far = mirror.cuts.filter(({ x, y }) => mirror.cell(x, y) === undefined).map((cut) => ({ ...cut, team: welcome.team ?? 0 }));
  return [...near, ...far].filter(({ tiles }) => tiles >= 3).sort((a, b) => b.tiles - a.tiles);
}
