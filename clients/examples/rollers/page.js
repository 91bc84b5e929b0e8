// A player of Rollers. It talks only to the Paint War server.
import { Client, State, stateOf, teamOf } from "../../js/src/index.js";

const COLOURS = ["#262a35", "#ff5d8f", "#3ec6ff"];
const link = new URLSearchParams(location.search);
const status = /** @type {HTMLElement} */ (document.querySelector("#status"));
const context = /** @type {CanvasRenderingContext2D} */ (document.querySelector("canvas")?.getContext("2d"));
const match = link.get("match") ?? "";

// The seat's token brings a reloaded page back to the same seat.
const token = sessionStorage.getItem(`seat ${match}`);
const client = new Client(link.get("server") ?? "", token ? { type: "resume", token } : { type: "join", match }, { reconnectForMs: Infinity });
client.on("welcome", (welcome) => welcome.token && sessionStorage.setItem(`seat ${match}`, welcome.token));

let isConnected = false;
client.on("snapshot", () => (isConnected = true));
client.on("retrying", () => (isConnected = false));

/** @type {{ id: number, x: number, y: number }[]} */
let rollers = [];
client.on("said", ({ from, data }) => {
  // Any player can say anything. Only the host is player 0.
  if (from === 0) rollers = JSON.parse(data);
});

/** @type {Set<string>} */
const held = new Set();
/** @type {(less: string, more: string) => number} */
const axis = (less, more) => Number(held.has(more)) - Number(held.has(less));
/** @type {{ x: number, y: number } | undefined} The tile under a finger. */
let target;

function sayPush() {
  if (!isConnected || client.mirror.waitsForHost) return;
  const own = rollers.find(({ id }) => id === client.mirror.welcome.player);
  const push = target && own ? [target.x - own.x, target.y - own.y].map((gap) => Math.trunc(gap / 4)) : [axis("ArrowLeft", "ArrowRight"), axis("ArrowUp", "ArrowDown")];
  client.say(push.join(), { to: "host" });
}

context.canvas.onpointerdown = context.canvas.onpointermove = (/** @type {PointerEvent} */ { buttons, offsetX, offsetY }) => {
  if (!buttons || !isConnected) return;
  const tiles = client.mirror.welcome.width / context.canvas.clientWidth;
  target = { x: offsetX * tiles, y: offsetY * tiles };
};
onpointerup = onpointercancel = () => (target = undefined);
onkeydown = onkeyup = (event) => {
  if (!event.key.startsWith("Arrow")) return;
  event.preventDefault();
  held[event.type === "keydown" ? "add" : "delete"](event.key);
  if (!event.repeat) sayPush();
};
// What is said is not stored, so it is said again now and then.
setInterval(sayPush, 150);

let hasClosed = false;

function draw() {
  const { cells, welcome, roster, scores, bases, tick, phaseEndsAt, phase } = client.mirror;
  const scale = context.canvas.width / welcome.width;
  context.reset();
  context.scale(scale, scale);
  cells.forEach((cell, index) => {
    context.globalAlpha = teamOf(cell) === 0 || stateOf(cell) === State.connected ? 1 : 0.4;
    context.fillStyle = COLOURS[teamOf(cell)];
    context.fillRect(index % welcome.width, Math.floor(index / welcome.width), 1, 1);
  });
  Object.assign(context, { globalAlpha: 1, lineWidth: 0.4, strokeStyle: "#fff" });
  for (const { x, y, w = 1, h = 1 } of bases) context.strokeRect(x, y, w, h);
  for (const { id, x, y } of rollers) {
    context.beginPath();
    context.arc(x + 0.5, y + 0.5, 2.5, 0, 2 * Math.PI);
    context.fillStyle = id === welcome.player ? "#fff" : COLOURS[roster.get(id)?.team ?? 0];
    context.fill();
    context.stroke();
  }
  if (phase === "finished" || hasClosed) return;
  const left = Math.ceil((phaseEndsAt - tick) / welcome.tick_rate);
  if (!isConnected) status.textContent = "The server cannot be reached. Coming back…";
  else if (client.mirror.waitsForHost) status.textContent = `The host has gone. The clock is stopped, with ${left} s left, until another comes.`;
  else status.textContent = `Pink ${scores.get(1)}, blue ${scores.get(2)}. ${phaseEndsAt ? `${left} s left.` : ""}`;
  requestAnimationFrame(draw);
}

client.on("end", ({ winner, credits = [] }) => {
  const { player, team } = client.mirror.welcome;
  const { painted = 0, cut = 0 } = credits.find((credit) => credit.player === player) ?? {};
  status.textContent = `${winner ? (winner === team ? "You won" : "You lost") : "A draw"}. You painted ${painted} tiles and cut off ${cut}.`;
});
client.on("closed", (error) => {
  hasClosed = true;
  // A seat that was given up cannot be resumed, so the next load joins afresh.
  if (error.code === "unauthorized") sessionStorage.removeItem(`seat ${match}`);
  if (error.closeCode !== 1000) status.textContent = error.message;
});
client.once("snapshot").then(draw, () => {});
