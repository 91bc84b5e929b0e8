// Draws mines, items, runners, warnings and the aim, in units of tiles. Whatever is about to be hit is striped.
/** @import { Mirror, Thing } from "../js/src/index.js" */
import { colourOf, glyphSprite, patternOf } from "./art.js";

const INK = "#11131d";
/** @type {CanvasPattern | null | undefined} */
let stripes;

/** @param {CanvasRenderingContext2D} context */
function stripesFor(context) {
  if (stripes) return stripes;
  const tile = new OffscreenCanvas(32, 32);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  Object.assign(pen, { fillStyle: INK, strokeStyle: "#fff", lineWidth: 9 }).fillRect(0, 0, 32, 32);
  pen.stroke(new Path2D("M-16 -16L48 48M16 -16L48 16M-16 16L16 48"));
  stripes = /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  stripes.setTransform(new DOMMatrix().scale(1 / 32));
  return stripes;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function circle(x, y, radius) {
  const path = new Path2D();
  path.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
  return path;
}

/**
 * The edges that part some tiles from all others.
 * @param {number[][]} tiles
 */
function outline(tiles) {
  const [inside, path] = [new Set(tiles.map(String)), new Path2D()];
  for (const [x, y] of tiles) {
    for (const [dx, dy] of [[0, -1], [0, 1], [-1, 0], [1, 0]].filter(([dx, dy]) => !inside.has(`${x + dx},${y + dy}`))) {
      path.moveTo(x + Math.max(dx, 0), y + Math.max(dy, 0));
      path.lineTo(x + (dx ? Math.max(dx, 0) : 1), y + (dy ? Math.max(dy, 0) : 1));
    }
  }
  return path;
}

/** @param {number[][]} tiles */
function squares(tiles) {
  const path = new Path2D();
  for (const [x, y] of tiles) path.rect(x, y, 1, 1);
  return path;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Path2D} path
 * @param {string | CanvasPattern} fillStyle
 */
function fill(context, path, fillStyle, globalAlpha = 1) {
  Object.assign(context, { fillStyle, globalAlpha }).fill(path);
  context.globalAlpha = 1;
}

/**
 * A line with a dark edge, which shows on any paint.
 * @param {CanvasRenderingContext2D} context
 * @param {Path2D} path
 * @param {string} strokeStyle
 * @param {number} lineWidth
 */
export function edge(context, path, strokeStyle, lineWidth) {
  Object.assign(context, { strokeStyle: INK, lineWidth: lineWidth * 2.2, lineCap: "round" }).stroke(path);
  Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
}

/** @type {(thing: Thing, tick: number) => number} From 0 at `starts_at` to 1 at `ends_at`. */
const ripeness = ({ starts_at, ends_at }, tick) => Math.min(Math.max((tick - starts_at) / (ends_at - starts_at || 1), 0), 1);

/** @typedef {(context: CanvasRenderingContext2D, thing: Thing, at: { x: number, y: number, tick: number, mirror: Mirror }) => void} Painter */

/** @type {Record<string, Painter>} */
const WARNINGS = {
  mine(context, mine, { tick, mirror: { welcome } }) {
    const tiles = mine.tiles.map((index) => [index % welcome.width, Math.floor(index / welcome.width)]);
    if (tick < mine.starts_at) return fill(context, squares(tiles), "#fff", 0.12);
    fill(context, squares(tiles), stripesFor(context), 0.35 + 0.45 * ripeness(mine, tick));
    edge(context, outline(tiles), colourOf(mine.team), 0.12);
  },
  disc(context, disc, { x, y, tick }) {
    fill(context, circle(x, y, disc.size / 1000), stripesFor(context), 0.45);
    fill(context, circle(x, y, (disc.size / 1000) * ripeness(disc, tick)), "#ff5a1f", 0.6);
    edge(context, circle(x, y, disc.size / 1000), "#ff5a1f", 0.16);
  },
  lane(context, lane, { x, y, tick, mirror: { welcome } }) {
    const [half, speed] = [lane.size / 2000, Math.hypot(lane.dx, lane.dy) / 1000];
    const [front, length] = [Math.max(tick - lane.starts_at, 0) * speed - 0.5, (lane.dx ? welcome.width : welcome.height) - 0.5];
    const [ahead, arrows] = [new Path2D(), new Path2D()];
    context.save();
    context.translate(x, y);
    context.rotate(Math.atan2(lane.dy, lane.dx));
    ahead.rect(front, -half, Math.max(length - front, 0), 2 * half);
    fill(context, ahead, stripesFor(context), 0.3);
    for (let at = (tick / 4) % 6; at < length - 1; at += 6) if (at > front) arrows.addPath(new Path2D(`M${at} -.9l.9 .9l-.9 .9`));
    edge(context, arrows, "#8ff", 0.22);
    edge(context, ahead, "#8ff", 0.08);
    if (tick >= lane.starts_at) edge(context, new Path2D(`M${front} ${-half}Q${front + 1.4} 0 ${front} ${half}`), "#dff", 0.6);
    context.restore();
  },
};

/** @type {Record<string, Painter>} */
const OBJECTS = {
  mine(context, mine, { x, y, tick, mirror }) {
    const left = Math.min(Math.max(mine.ends_at - tick, 0) / (5 * mirror.welcome.tick_rate), 1);
    const fuse = new Path2D();
    fuse.arc(x, y, 0.5, -Math.PI / 2, -Math.PI / 2 + 2 * Math.PI * left);
    fill(context, circle(x, y, 0.56), INK);
    fill(context, circle(x, y, tick >= mine.starts_at ? 0.3 + 0.08 * Math.sin(tick * 1.6) : 0.28), colourOf(mine.team));
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 0.13 }).stroke(fuse);
  },
  item(context, item, { x, y, tick }) {
    const [side, box] = [1.25 + 0.1 * Math.sin(tick / 3 + item.id), new Path2D()];
    box.roundRect(x - side / 2, y - side / 2, side, side, 0.3);
    edge(context, box, "#fff", 0.1);
    fill(context, box, "#fff");
    context.drawImage(glyphSprite(item.name), x - side / 2, y - side / 2, side, side);
  },
  runner(context, runner, at) {
    const ahead = Math.min(Math.max(at.tick - at.mirror.tick, 0), 1) / 1000;
    const [x, y] = [at.x + runner.dx * ahead, at.y + runner.dy * ahead];
    edge(context, circle(x, y, 0.62), "#fff", 0.12);
    fill(context, circle(x, y, 0.58), colourOf(runner.team));
    context.drawImage(glyphSprite(runner.name), x - 0.5, y - 0.5, 1, 1);
  },
};

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mirror} mirror
 * @param {number} tick
 */
export function drawThings(context, mirror, tick) {
  for (const painters of [WARNINGS, OBJECTS]) {
    for (const thing of mirror.things.values()) {
      painters[thing.kind]?.(context, thing, { x: thing.x / 1000 + 0.5, y: thing.y / 1000 + 0.5, tick, mirror });
    }
  }
}

/**
 * Outlines where a skill would land, while it is ready. The default is the first that has a pattern.
 * @param {CanvasRenderingContext2D} context
 * @param {Mirror} mirror
 * @param {{ x: number, y: number, facing: string } | undefined} me Where the player is drawn.
 * @param {string | undefined} aimed
 * @param {number} tick
 */
export function drawAim(context, mirror, me, aimed, tick) {
  const { player = 0, width, height } = mirror.welcome;
  const skill = me && mirror.skillsOf(player).find(({ name, pattern }) => (aimed ? name === aimed : pattern.length));
  if (!me || !skill || mirror.readyAt(player, skill.name) > tick + 1) return;
  const [[dx, dy]] = patternOf({ ...skill, effect: "", pattern: [0, skill.effect === "dash" ? 0 : -skill.reach] }, me.facing);
  const [x, y] = [[me.x + dx, width], [me.y + dy, height]].map(([at, side]) => Math.min(Math.max(Math.round(at), 0), side - 1));
  const tiles = (skill.effect === "mine" ? [[0, 0]] : patternOf(skill, me.facing)).map(([right, down]) => [x + right, y + down]);
  fill(context, squares(tiles), "#fff", 0.14);
  context.setLineDash([0.25, 0.25]);
  edge(context, outline(tiles), "#fff", 0.06);
  context.setLineDash([]);
}
