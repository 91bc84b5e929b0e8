// Colours, and the picture of each kind of tile. States differ in pattern, not only in hue.
/** @import { Skill } from "../js/src/index.js" */
import { State, stateOf, teamOf } from "../js/src/index.js";
import { contextOf } from "./dom.js";

const TEAM_COLOURS = [
  ...["#ff5470", "#2fb4ff", "#ffc93c", "#3ddc97", "#b57bff", "#ff8c42", "#4fe3e0", "#ff7ad9"],
  ...["#a8e04a", "#6f86ff", "#d9a066", "#1f9e89", "#e0e0e0", "#c2413d", "#8e9b3a", "#8a5fbf"],
];
const SYMBOLS = [..."●▲■◆★✚▼✕○△□◇☆◐▽◎"];
export const FLOOR = "#1b1e2b";
const SPRITE_PIXELS = 48;

/**
 * Past the first sixteen, hues go round by the golden angle.
 * @param {number} team
 */
export function colourOf(team) {
  if (team <= TEAM_COLOURS.length) return TEAM_COLOURS[team - 1] ?? FLOOR;
  const channel = (/** @type {number} */ turn) => Math.round(150 + 15 * (team % 3) + 72 * Math.cos(team * 2.39996 + turn)).toString(16);
  return `#${channel(0)}${channel(2.094)}${channel(4.189)}`;
}

/**
 * Past the shapes come letters, and then pairs of them.
 * @param {number} team
 */
export function symbolOf(team) {
  const [letters, n] = ["ABCDEFGHJKLMNPQRSTUVWXYZ", team - 1 - SYMBOLS.length];
  return SYMBOLS[team - 1] ?? `${letters[(Math.floor(n / 24) - 1) % 24] ?? ""}${letters[n % 24] ?? ""}`;
}

/** @param {(context: CanvasRenderingContext2D) => void} draw It draws in a unit square. */
function picture(draw, pixels = SPRITE_PIXELS) {
  const canvas = Object.assign(document.createElement("canvas"), { width: pixels, height: pixels });
  const context = contextOf(canvas);
  context.scale(pixels, pixels);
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

/** @type {Map<number, HTMLCanvasElement>} */
const marks = new Map();

/**
 * A team's symbol, to lay over some of its tiles.
 * @param {number} team
 */
export function markOf(team) {
  const draw = (/** @type {CanvasRenderingContext2D} */ context) => {
    context.scale(1 / 32, 1 / 32);
    Object.assign(context, { font: "800 27px system-ui, sans-serif", fillStyle: "#11131d70", textAlign: "center", textBaseline: "middle" });
    context.fillText(symbolOf(team), 16, 16, 30);
  };
  const mark = marks.get(team) ?? picture(draw);
  marks.set(team, mark);
  return mark;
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
  const line = Array.from({ length: skill.reach + 1 }, (_, n) => [0, -n]);
  const steps = { dash: line, teleport: [line[0]] }[skill.effect] ?? pairs;
  return steps.map(([x, y]) => ({ right: [-y, x], down: [-x, -y], left: [y, -x] })[facing] ?? [x, y]);
}

/** @type {Record<string, string>} Line drawings in a unit square, by the name of an effect or an item. */
const GLYPHS = {
  dash: "M.15 .5L.5 .15L.85 .5M.15 .85L.5 .5L.85 .85",
  teleport: "M.15 .8Q.45 -.1 .8 .7M.6 .62L.82 .78L.9 .52",
  mine: "M.27 .5A.23 .23 0 1 0 .27 .49M.39 .5A.11 .11 0 1 0 .39 .49M.5 .12V.88M.12 .5H.88M.24 .24L.76 .76M.76 .24L.24 .76",
  hit: "M.55 .1L.25 .55H.5L.42 .9L.76 .42H.52Z",
  paint: "M.5 .12Q.82 .55 .76 .68A.28 .28 0 0 1 .24 .68Q.18 .55 .5 .12",
  destroy: "M.2 .2L.8 .8M.8 .2L.2 .8",
  mend: "M.5 .15V.85M.15 .5H.85",
  block: "M.18 .18H.82V.82H.18ZM.18 .5H.82",
  erase: "M.15 .62L.55 .2L.85 .5L.55 .82H.35Z",
  boots: "M.2 .2L.48 .5L.2 .8M.52 .2L.8 .5L.52 .8",
  lesson: "M.5 .14L.61 .4L.88 .42L.67 .6L.74 .86L.5 .72L.26 .86L.33 .6L.12 .42L.39 .4Z",
  refill: "M.8 .5A.3 .3 0 1 1 .66 .25M.72 .08L.72 .3L.5 .32",
  shield: "M.5 .14L.8 .26Q.8 .7 .5 .88Q.2 .7 .2 .26Z",
  muddle: "M.18 .32H.82L.66 .16M.82 .68H.18L.34 .84",
  seeker: "M.26 .5A.24 .24 0 1 0 .26 .49M.5 .1V.36M.5 .64V.9M.1 .5H.36M.64 .5H.9",
  flag: "M.3 .88V.14L.8 .34L.3 .54",
  skull: "M.34 .84V.68A.3 .3 0 1 1 .66 .68V.84ZM.39 .45H.4M.6 .45H.61",
  crown: "M.2 .76L.14 .3L.36 .5L.5 .22L.64 .5L.86 .3L.8 .76Z",
  star: "M.5 .14L.61 .4L.88 .42L.67 .6L.74 .86L.5 .72L.26 .86L.33 .6L.12 .42L.39 .4Z",
  decoy: "M.22 .84V.44A.28 .28 0 0 1 .78 .44V.84L.64 .72L.5 .84L.36 .72Z",
};

/**
 * Draws in a unit square. A name that has no drawing gets its first letter.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {string} colour
 */
function drawGlyph(context, name, colour) {
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 0.12, lineJoin: "round", lineCap: "round" });
  if (Object.hasOwn(GLYPHS, name)) return context.stroke(new Path2D(GLYPHS[name]));
  context.scale(1 / 32, 1 / 32);
  Object.assign(context, { font: "800 28px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  context.fillText(name.slice(0, 1).toUpperCase(), 16, 17);
}

/** @param {string} name */
export const hasGlyph = (name) => Object.hasOwn(GLYPHS, name);

/** @param {string} name */
export const glyphIcon = (name, colour = "#fff") => picture((context) => drawGlyph(context, name, colour));

/** @type {Map<string, HTMLCanvasElement>} */
const glyphs = new Map();

/**
 * The same in a dark colour, kept for drawing on the board.
 * @param {string} name
 */
export function glyphSprite(name) {
  const sprite = glyphs.get(name) ?? glyphIcon(name, "#11131d");
  glyphs.set(name, sprite);
  return sprite;
}

/** @type {Record<string, string>} */
const EFFECT_COLOURS = { hit: "#ffe680", paint: "#9be7ff", destroy: "#ff8c42", mend: "#7dffb8", block: "#d9a066", erase: "#ff9db0" };

/**
 * Its shape, and in a corner what it does.
 * @param {Skill} skill
 */
export function skillIcon(skill) {
  if (!skill.pattern.length) return glyphIcon(skill.effect);
  return picture((context) => {
    const [colour, tiles] = [EFFECT_COLOURS[skill.effect] ?? "#fff", patternOf(skill, "up")];
    const [[left, w], [top, h]] = [0, 1].map((axis) => {
      const all = tiles.map((tile) => tile[axis]);
      return [Math.min(...all), Math.max(...all) - Math.min(...all) + 1];
    });
    const side = 0.8 / Math.max(w, h, 3);
    context.fillStyle = colour;
    for (const [x, y] of tiles) context.fillRect(0.4 + (x - left - w / 2) * side, 0.6 + (y - top - h / 2) * side, 0.86 * side, 0.86 * side);
    context.transform(0.4, 0, 0, 0.4, 0.62, 0);
    drawGlyph(context, skill.effect, "#fff");
  }, 96);
}

/**
 * A pattern where it lands for a player who stands at the bottom and faces up.
 * @param {Skill} skill
 * @param {string} colour
 */
export function reachIcon(skill, colour) {
  const tiles = patternOf(skill, "up").map(([x, y]) => [x, y - skill.reach]);
  const [top, bottom] = [Math.min(0, ...tiles.map(([, y]) => y)), Math.max(0, ...tiles.map(([, y]) => y))];
  const side = Math.max(9, bottom - top + 1, ...tiles.map(([x]) => 2 * Math.abs(x) + 1));
  return picture((context) => {
    context.scale(1 / side, 1 / side);
    context.translate(side / 2, side - bottom - 0.5);
    context.fillStyle = colour;
    for (const [x, y] of tiles) context.fillRect(x - 0.43, y - 0.43, 0.86, 0.86);
    context.fillStyle = "#fff";
    context.fill(new Path2D("M0 -.5L.5 .45H-.5Z"));
  }, 144);
}
