// Colours, and the picture of each kind of tile. States differ in pattern, not only in hue.
/** @import { Skill } from "../js/src/index.js" */
import { State, stateOf, teamOf } from "../js/src/index.js";
import { contextOf } from "./dom.js";

const TEAM_COLOURS = [
  ...["#ff5470", "#2fb4ff", "#ffc93c", "#3ddc97", "#b57bff", "#ff8c42", "#4fe3e0", "#ff7ad9"],
  ...["#a8e04a", "#6f86ff", "#d9a066", "#1f9e89", "#e0e0e0", "#c2413d", "#8e9b3a", "#8a5fbf"],
];
export const FLOOR = "#1b1e2b";
const SPRITE_PIXELS = 48;

/** @param {number} team */
export const colourOf = (team) => TEAM_COLOURS[(team - 1) % TEAM_COLOURS.length] ?? FLOOR;

/** @param {(context: CanvasRenderingContext2D) => void} draw It draws in a unit square. */
function picture(draw) {
  const canvas = Object.assign(document.createElement("canvas"), { width: SPRITE_PIXELS, height: SPRITE_PIXELS });
  const context = contextOf(canvas);
  context.scale(SPRITE_PIXELS, SPRITE_PIXELS);
  draw(context);
  return canvas;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} cell
 */
function drawTile(context, cell) {
  const colour = colourOf(teamOf(cell));
  /** @type {(fill: string, x: number, y: number, w: number, h: number, radius?: number) => void} */
  const box = (fill, x, y, w, h, radius = 0) => {
    context.fillStyle = fill;
    context.beginPath();
    context.roundRect(x, y, w, h, radius);
    context.fill();
  };
  /** @type {(stroke: string, width: number, ...lines: number[][]) => void} */
  const strokes = (stroke, width, ...lines) => {
    Object.assign(context, { strokeStyle: stroke, lineWidth: width });
    context.stroke(new Path2D(lines.map(([x, y, toX, toY]) => `M${x} ${y}L${toX} ${toY}`).join("")));
  };
  box(FLOOR, 0, 0, 1, 1);
  switch (stateOf(cell)) {
    case State.connected:
      return box(colour, 0, 0, 1, 1);
    case State.isolated:
      box(`${colour}30`, 0, 0, 1, 1);
      return strokes(colour, 0.17, ...[0, 0.5, 1, 1.5, 2].map((sum) => [sum + 1, -1, -1, sum + 1]));
    case State.loose:
      return box(`${colour}b0`, 0.24, 0.24, 0.52, 0.52, 0.26);
    case State.enclosed:
      box(`${colour}48`, 0, 0, 1, 1);
      return strokes(colour, 0.08, [0.3, 0.5, 0.7, 0.5], [0.5, 0.3, 0.5, 0.7]);
    case State.destroyed:
      box("#000", 0, 0, 1, 1);
      return box("#343a52", 0, 0, 1, 0.16);
    case State.wall:
      box("#444b66", 0, 0, 1, 1);
      return box("#7c86a8", 0, 0, 1, 0.74);
    case State.obstacle:
      box("#3b2d24", 0.07, 0.1, 0.86, 0.86, 0.14);
      box("#77593f", 0.07, 0.05, 0.86, 0.76, 0.14);
      return strokes("#4f3b2c", 0.08, [0.25, 0.22, 0.75, 0.64], [0.75, 0.22, 0.25, 0.64]);
  }
}

/** @type {Map<number, { sprite: HTMLCanvasElement, pixel: number }>} */
const looks = new Map();

/**
 * A cell's picture, and its average colour as one pixel of an ImageData.
 * @param {number} cell
 */
export function lookOf(cell) {
  let look = looks.get(cell);
  if (!look) {
    const sprite = picture((context) => drawTile(context, cell));
    const { data } = contextOf(sprite).getImageData(0, 0, SPRITE_PIXELS, SPRITE_PIXELS);
    const sums = [0, 0, 0, 0];
    data.forEach((value, at) => (sums[at % 4] += value));
    const [pixel] = new Uint32Array(Uint8Array.from(sums, (sum) => sum / SPRITE_PIXELS ** 2).buffer);
    looks.set(cell, (look = { sprite, pixel }));
  }
  return look;
}

/** @param {number} cell */
export const tileIcon = (cell) => picture((context) => drawTile(context, cell));

/**
 * A skill's tiles as steps from its target, turned to a facing.
 * @param {Skill} skill
 * @param {string} facing
 * @returns {number[][]}
 */
export function patternOf(skill, facing) {
  const pairs = skill.pattern.flatMap((right, at) => (at % 2 ? [] : [[right, skill.pattern[at + 1]]]));
  const steps = skill.effect === "dash" ? Array.from({ length: skill.reach + 1 }, (_, n) => [0, -n]) : pairs;
  return steps.map(([x, y]) => ({ right: [-y, x], down: [-x, -y], left: [y, -x] })[facing] ?? [x, y]);
}

/** @param {Skill} skill */
export function skillIcon(skill) {
  return picture((context) => {
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#fff", lineWidth: 0.14, lineJoin: "round" });
    if (skill.effect === "dash") return context.stroke(new Path2D("M.15 .5L.5 .15L.85 .5M.15 .85L.5 .5L.85 .85"));
    const side = 2 * Math.max(2, ...skill.pattern.map(Math.abs)) + 1;
    for (const [x, y] of patternOf(skill, "up")) context.fillRect(0.5 + (x - 0.42) / side, 0.5 + (y - 0.42) / side, 0.84 / side, 0.84 / side);
  });
}
