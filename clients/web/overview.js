// The small map of a large board, and pointers to what is off the screen.
/** @import { Mirror } from "../js/src/index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Cut } from "./cuts.js" */
import { FLOOR, colourOf, symbolOf } from "./art.js";
import { middleOf, tintOf } from "./displays.js";
import { byId, fitted } from "./dom.js";
import { circle, edge } from "./things.js";

export const CUT_COLOUR = "#ff5a1f";
/** Smaller cuts get no pointer. */
const LEAST_CUT = 8;
/** Pixels between a pointer and the edge of the screen or the small map. */
const MARGIN = 16;

/**
 * @param {Mirror} mirror
 * @param {Camera} camera
 * @param {Cut[]} cuts
 * @param {number} tick
 */
export function drawSmallMap({ overview, mates, bases, me, welcome }, camera, cuts, tick) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("small-map"));
  canvas.hidden = !overview || !camera.isCropped;
  if (!overview || canvas.hidden) return;
  canvas.style.aspectRatio = `${welcome.width} / ${welcome.height}`;
  const [context, scale, { square, columns, owners }] = [fitted(canvas), canvas.clientWidth / welcome.width, overview];
  context.scale(scale, scale);
  for (let [at, first] = [0, 0]; at < owners.length; first += owners[at], at += 2) {
    context.fillStyle = owners[at + 1] ? colourOf(owners[at + 1]) : FLOOR;
    context.globalAlpha = !welcome.team || owners[at + 1] === welcome.team ? 1 : 0.55;
    for (let n = first; n < first + owners[at]; n++) context.fillRect((n % columns) * square, Math.floor(n / columns) * square, square, square);
  }
  context.globalAlpha = 1;
  const [{ x, y, w, h }, screen] = [camera.visible(0), new Path2D()];
  screen.rect(x, y, w, h);
  edge(context, screen, "#fff", 1 / scale);
  for (const base of bases.filter(({ team }) => team === welcome.team)) Object.assign(context, { fillStyle: "#fff" }).fillRect(base.x - 2 / scale, base.y - 2 / scale, 5 / scale, 5 / scale);
  for (const mate of mates) edge(context, circle(mate.x, mate.y, 0.8 / scale), "#fff", 1.4 / scale);
  for (const cut of cuts.filter(({ team, tiles }) => tiles >= LEAST_CUT && team === (welcome.team ?? team)).slice(0, 8)) edge(context, circle(cut.x, cut.y, (3 + Math.sin(tick / 2)) / scale), CUT_COLOUR, 1.5 / scale);
  if (me) edge(context, circle(me.x, me.y, 2 / scale), "#fff", 3 / scale);
}

/**
 * What a player would want to find: its nearest cuts and rival, its nearest base, and under trails the leader.
 * @param {Mirror} mirror
 * @param {Cut[]} cuts
 * @param {number} tick
 * @param {{ x: number, y: number }} [home]
 */
function landmarks({ me, displays, players, lives, bases, scores, overview, welcome }, cuts, tick, home) {
  const due = cuts.filter(({ team, tiles, collapses_at }) => tiles >= LEAST_CUT && collapses_at > tick && team === (welcome.team ?? team));
  const markOfCut = (/** @type {Cut} */ { x, y, collapses_at }) => ({ x, y, colour: CUT_COLOUR, text: `Cut ${Math.ceil((collapses_at - tick) / welcome.tick_rate)} s` });
  if (!me) return due.slice(0, 2).map(markOfCut);
  /** @type {<Place extends { x: number, y: number }>(places: Place[], count: number) => Place[]} */
  const nearest = (places, count) => places.sort((a, b) => Math.hypot(a.x - me.x, a.y - me.y) - Math.hypot(b.x - me.x, b.y - me.y)).slice(0, count);
  const rivals = [...players.values()].filter(({ id, team }) => team !== me.team && lives.get(id)?.alive !== false);
  const marks = [
    ...nearest(due, 2).map(markOfCut),
    { x: me.x, y: me.y, colour: "#fff", text: "You" },
    ...nearest(rivals, 1).map(({ x, y, team }) => ({ x, y, colour: colourOf(team), text: `Rival ${symbolOf(team)}` })),
    ...nearest(bases.filter(({ team }) => team === me.team), 1).map(({ x, y }) => ({ x, y, colour: "#fff", text: "Base" })),
  ];
  if (home) marks.push({ ...home, colour: "#fff", text: "Home" });
  const shown = [...displays.values()].flatMap((display) => {
    const middle = middleOf(display, players);
    return middle ? [{ ...middle, colour: tintOf(display), text: (display.text ?? display.icon ?? "").slice(0, 16) }] : [];
  });
  marks.push(...nearest(shown, 2));
  const [leader] = [...scores].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [me.team, 0]);
  if (!welcome.rules.trails || !overview || leader === me.team) return marks;
  for (let [at, first] = [0, 0]; at < overview.owners.length; first += overview.owners[at], at += 2) {
    const [x, y] = [first % overview.columns, Math.floor(first / overview.columns)].map((n) => (n + 0.5) * overview.square);
    if (overview.owners[at + 1] === leader) return [...marks, { x, y, colour: colourOf(leader), text: "Leader" }];
  }
  return marks;
}

/**
 * How many times (dx, dy) fits between a point and the margin of a box. It is infinite if the line passes it by.
 * @type {(box: DOMRect, x: number, y: number, dx: number, dy: number) => number}
 */
const shareBefore = ({ left, right, top, bottom }, x, y, dx, dy) => {
  const [across, down] = [[(left - MARGIN - x) / dx, (right + MARGIN - x) / dx], [(top - MARGIN - y) / dy, (bottom + MARGIN - y) / dy]];
  const [enters, leaves] = [Math.max(Math.min(...across), Math.min(...down)), Math.min(Math.max(...across), Math.max(...down))];
  return enters > 0 && enters < leaves ? enters : Infinity;
};

/**
 * Draws in pixels of the screen, at the edge of its free part or of the small map, which would cover them.
 * @param {CanvasRenderingContext2D} context
 * @param {Mirror} mirror
 * @param {Camera} camera
 * @param {Cut[]} cuts
 * @param {number} tick
 * @param {{ x: number, y: number }} [home]
 */
export function drawPointers(context, mirror, { origin, scale, free }, cuts, tick, home) {
  const [middleX, middleY] = [free.x + free.w / 2, free.y + free.h / 2];
  const map = byId("small-map").getBoundingClientRect();
  for (const { x, y, colour, text } of landmarks(mirror, cuts, tick, home)) {
    const [atX, atY] = [origin.x + x * scale, origin.y + y * scale];
    if (atX > free.x && atX < free.x + free.w && atY > free.y && atY < free.y + free.h) continue;
    const [dx, dy] = [atX - middleX, atY - middleY];
    const angle = Math.atan2(dy, dx);
    const share = Math.min((free.w / 2 - MARGIN) / Math.abs(dx), (free.h / 2 - MARGIN) / Math.abs(dy), shareBefore(map, middleX, middleY, dx, dy));
    context.save();
    context.translate(middleX + dx * share, middleY + dy * share);
    Object.assign(context, { font: "800 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", lineWidth: 4, lineJoin: "round" });
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#11131d" }).strokeText(text, -34 * Math.cos(angle), -20 * Math.sin(angle));
    context.fillText(text, -34 * Math.cos(angle), -20 * Math.sin(angle));
    context.rotate(angle);
    edge(context, new Path2D("M-4 -9L7 0L-4 9"), colour, 4);
    context.restore();
  }
}
