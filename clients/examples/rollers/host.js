// Rollers: a game with its own physics. This is its whole server side.
//   PAINTWAR_ADMIN_TOKEN=… node host.js [SERVER_URL] [PAGE_PORT] [SECONDS]
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { Client } from "../../js/src/index.js";

const [server = "http://127.0.0.1:7878", port = "8080", seconds = "90"] = process.argv.slice(2);
const [WIDTH, HEIGHT, RADIUS] = [160, 100, 3];
/** In tiles a tick: what a held key adds to the speed, and how much of the speed is left after a tick. */
const [PUSH, DRAG] = [0.12, 0.92];
const BASES = [
  { team: 1, x: 10, y: 46, w: 8, h: 8 },
  { team: 2, x: 142, y: 46, w: 8, h: 8 },
];

/** @typedef {{ x: number, y: number, vx: number, vy: number, push: number[] }} Roller */

/** 1. Make a match with seats and a timer. The server keeps its roster, board, clock and result. */
async function createMatch() {
  const board = { width: WIDTH, height: HEIGHT, grace_ticks: 100, bases: BASES };
  const answer = await fetch(`${server}/v1/matches`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.PAINTWAR_ADMIN_TOKEN}` },
    body: JSON.stringify({ board, players_per_team: 4, duration_seconds: Number(seconds) }),
  });
  if (!answer.ok) throw new Error(await answer.text());
  return /** @type {Promise<{ id: string, host_token: string }>} */ (answer.json());
}

/**
 * Moves a roller for one tick, and bounces it off the edges.
 * @param {Roller} roller
 */
function roll(roller) {
  roller.vx = (roller.vx + PUSH * roller.push[0]) * DRAG;
  roller.vy = (roller.vy + PUSH * roller.push[1]) * DRAG;
  if (roller.x + roller.vx < 0 || roller.x + roller.vx > WIDTH - 1) roller.vx = -roller.vx;
  if (roller.y + roller.vy < 0 || roller.y + roller.vy > HEIGHT - 1) roller.vy = -roller.vy;
  roller.x += roller.vx;
  roller.y += roller.vy;
}

/** @param {Client} host */
function play(host) {
  /** @type {Map<number, Roller>} */
  const rollers = new Map();

  // 2. Players say which way they push. Trust nothing in it.
  host.on("said", ({ from, data }) => {
    const roller = rollers.get(from);
    if (roller) roller.push = [0, 1].map((axis) => Math.sign(Number(data.split(",")[axis])) || 0);
  });

  // 3. Each tick, move everyone, paint a stroke behind each, and say where they are.
  const timer = setInterval(() => {
    for (const id of rollers.keys()) if (!host.mirror.roster.has(id)) rollers.delete(id);
    const strokes = [...host.mirror.roster.values()].map(({ id, team, connected }) => {
      const home = BASES[team - 1];
      const roller = rollers.get(id) ?? { x: home.x + home.w / 2, y: home.y + home.h / 2, vx: 0, vy: 0, push: [0, 0] };
      rollers.set(id, roller);
      if (!connected) roller.push = [0, 0];
      const [x, y] = [Math.round(roller.x), Math.round(roller.y)];
      roll(roller);
      const [x2, y2] = [Math.round(roller.x), Math.round(roller.y)];
      return { op: /** @type {const} */ ("paint"), team, player: id, x, y, x2, y2, r: RADIUS };
    });
    if (strokes.length === 0) return;
    host.edit(strokes);
    host.say(JSON.stringify([...rollers].map(([id, { x, y }]) => ({ id, x: +x.toFixed(2), y: +y.toFixed(2) }))));
  }, 1000 / host.mirror.welcome.tick_rate);
  host.on("closed", () => clearInterval(timer));
}

/**
 * Serves the page and the library, as any static host could.
 * @param {() => string} currentMatch
 */
function servePage(currentMatch) {
  const library = readdirSync(new URL("../../js/src", import.meta.url)).map((name) => `/js/src/${name}`);
  const files = ["/examples/rollers/index.html", "/examples/rollers/page.js", ...library];
  const pages = createServer(({ url = "/" }, response) => {
    const path = url.split("?")[0];
    const query = new URLSearchParams({ server: server.replace("http", "ws"), match: currentMatch() });
    if (path === "/") return response.writeHead(302, { location: `${files[0]}?${query}` }).end();
    if (!files.includes(path)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": path.endsWith(".js") ? "text/javascript" : "text/html" });
    response.end(readFileSync(new URL(`../..${path}`, import.meta.url)));
  });
  pages.listen(Number(port), "127.0.0.1", () => console.log(`play at http://127.0.0.1:${port}/`));
}

let match = await createMatch();
servePage(() => match.id);
for (;;) {
  const host = await Client.connect(server.replace("http", "ws"), { type: "host", token: match.host_token });
  play(host);
  // 4. The timer ends the match, and the result credits each player.
  const { winner, credits = [] } = await host.once("end");
  console.log(winner ? `team ${winner} won` : "a draw", credits);
  match = await createMatch();
}
