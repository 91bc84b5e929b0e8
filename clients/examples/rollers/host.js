// Rollers: a game with its own physics. This is its whole server side.
//   PAINTWAR_ADMIN_TOKEN=… node host.js [SERVER_URL] [PAGE_PORT] [SECONDS]
// Kill it in mid-match and start it again: the new host finds the match and goes on with it.
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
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
/** @typedef {{ id: string, host_token: string }} Work */

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
async function ask(path, body) {
  const headers = { authorization: `Bearer ${process.env.PAINTWAR_ADMIN_TOKEN}` };
  const answer = await fetch(`${server}/v1/${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

/**
 * 1. Take over a match whose host has gone, or else make one. The server keeps its roster, board, clock and result.
 * @returns {Promise<Work>}
 */
async function findWork() {
  for (const { id, tag } of (await ask("matches?needs_host=true")).matches) {
    if (tag === "rollers") return ask(`matches/${id}/host`);
  }
  const board = { width: WIDTH, height: HEIGHT, grace_ticks: 100, bases: BASES };
  return ask("matches", { board, tag: "rollers", players_per_team: 4, min_players: 1, duration_seconds: Number(seconds) });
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
  const { mirror } = host;
  /** @type {Map<number, Roller>} 2. Begin from the state that the last host left. */
  const rollers = new Map(JSON.parse(mirror.hostState ?? "[]"));

  // 3. Players say which way they push. Trust nothing in it.
  host.on("said", ({ from, data }) => {
    const roller = rollers.get(from);
    if (roller) roller.push = [0, 1].map((axis) => Math.sign(Number(data.split(",")[axis])) || 0);
  });

  // While the server is away the players cannot steer, so the game stands still.
  let isConnected = true;
  host.on("reconnecting", () => (isConnected = false));
  host.on("snapshot", () => (isConnected = true));

  // 4. Each tick, move everyone, paint a stroke behind each, and say where they are.
  let lastSeq = mirror.editSeq;
  const timer = setInterval(() => {
    const isStalled = lastSeq - mirror.editSeq > mirror.welcome.tick_rate / 2;
    if (!isConnected || isStalled || mirror.phase === "lobby") return;
    for (const id of rollers.keys()) if (!mirror.roster.has(id)) rollers.delete(id);
    const strokes = [...mirror.roster.values()].map(({ id, team, connected }) => {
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
    lastSeq = host.edit(strokes, { state: JSON.stringify([...rollers]) });
    host.say(JSON.stringify([...rollers].map(([id, { x, y }]) => ({ id, x: +x.toFixed(2), y: +y.toFixed(2) }))));
  }, 1000 / mirror.welcome.tick_rate);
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

let work = await findWork();
servePage(() => work.id);
for (;;) {
  try {
    const host = await Client.connect(server.replace("http", "ws"), { type: "host", token: work.host_token });
    play(host);
    // 5. The timer ends the match, and the result credits each player.
    const { winner, credits = [] } = await host.once("end");
    console.log(winner ? `team ${winner} won` : "a draw", credits);
  } catch (cause) {
    // Another host has the match now, or the server has been away for a long time.
    console.log(String(cause));
    await sleep(1000);
  }
  work = await findWork().catch(() => work);
}
