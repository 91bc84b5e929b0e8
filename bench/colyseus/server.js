// The peer for `bench/run.py players`: rooms of four that change as much state as a classic match does, with walking,
// painting and a skill, but with no connectivity, timers or journal. Usage: node server.js PORT
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const SIDE = 50;
/** @type {Record<string, number[]>} */
const STEPS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
const Player = schema({ team: t.uint8(), x: t.uint8(), y: t.uint8(), facing: t.string(), progress: t.uint16(), seq: t.uint32() }, "Player");
const State = schema({ players: t.map(Player), tiles: t.array("uint8"), scores: t.array("uint16") }, "State");

class Match extends Room {
  maxClients = 4;
  patchRate = 50;
  state = new State();
  /** @type {Map<string, { dir?: string, progress: number }>} What clients can work out is not synchronised. */
  walkers = new Map();

  onCreate() {
    this.state.tiles.push(...new Array(SIDE * SIDE).fill(0));
    this.state.scores.push(0, 0, 0, 0, 0);
    this.onMessage("input", (client, { dir, seq }) => {
      const [player, walker] = [this.state.players.get(client.sessionId), this.walkers.get(client.sessionId)];
      if (!player || !walker) return;
      player.seq = seq;
      if (dir) walker.dir = dir;
      else for (const dx of [-1, 0, 1]) this.paint(player.x + dx, player.y - 1, player.team);
    });
    this.setSimulationInterval(() => this.tick(), 50);
  }

  /** @param {{ sessionId: string }} client */
  onJoin({ sessionId }) {
    const seat = this.walkers.size;
    const place = { x: 12 + 25 * (seat % 2), y: 12 + 25 * (seat >> 1) };
    this.state.players.set(sessionId, new Player({ team: seat + 1, ...place, facing: "down", progress: 0, seq: 0 }));
    this.walkers.set(sessionId, { progress: 0 });
  }

  /** @type {(x: number, y: number, team: number) => void} */
  paint(x, y, team) {
    if (this.state.tiles[y * SIDE + x] !== 0) return;
    this.state.tiles[y * SIDE + x] = team;
    this.state.scores[team]++;
  }

  tick() {
    for (const [id, walker] of this.walkers) {
      const player = this.state.players.get(id);
      if (!player || !walker.dir || (walker.progress += 350) < 1000) continue;
      const [dx, dy] = STEPS[player.facing];
      player.x = Math.min(Math.max(player.x + dx, 0), SIDE - 1);
      player.y = Math.min(Math.max(player.y + dy, 0), SIDE - 1);
      player.progress = walker.progress -= 1000;
      player.facing = walker.dir;
      this.paint(player.x, player.y, player.team);
    }
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("match", Match);
await server.listen(Number(process.argv[2]), "127.0.0.1");
