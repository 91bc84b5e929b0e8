// The peer for `bench/run.py relay`: Bun's WebSockets with no game. It seats the load tool's players in rooms of four,
// and 20 times a second tells each room its last inputs, in a frame of a given size.
// Usage: bun relay.js PORT FRAME_BYTES [CERTIFICATE KEY]

const [port, size] = Bun.argv.slice(2, 4).map(Number);
const [certificate, key] = Bun.argv.slice(4);
const NUMBERS = "players_per_team duration_ticks overtime_ticks obstacles_clear_ticks winning_score speed own_paint_speed enemy_paint_speed";
const RULES = { enclosure: "off", drop_in: false, walking_takes_enemy_paint: false, ...Object.fromEntries(NUMBERS.split(" ").map((key) => [key, 0])) };
const WELCOME = { type: "welcome", width: 1, height: 1, tick_rate: 20, grace_ticks: 0, epoch: 1, epoch_tick: 0, token: "none", rules: RULES };
/** @typedef {{ socket: Bun.ServerWebSocket<Seat>, id: number, seq: number, told: number }} Seat */
/** @type {Seat[][]} */
const rooms = [[]];
let tick = 0;

/** @param {Seat} seat */
const row = ({ id, seq }) => `{"id":${id},"team":${id},"x":0,"y":0,"facing":"down","speed":0,"progress":0,"seq":${seq}}`;

/** @param {Seat} seat */
function admit(seat) {
  if (rooms[rooms.length - 1].length === 4) rooms.push([]);
  seat.id = rooms[rooms.length - 1].push(seat);
  seat.socket.subscribe(String(rooms.length - 1));
  seat.socket.send(JSON.stringify({ ...WELCOME, match: String(rooms.length), player: seat.id, team: seat.id }));
  seat.socket.send(`{"type":"snapshot","tick":${tick},"phase":"playing","checksum":0,"players":[${row(seat)}]}`);
}

const server = Bun.serve({
  hostname: "127.0.0.1",
  port,
  tls: key ? { cert: Bun.file(certificate), key: Bun.file(key) } : undefined,
  fetch(request, server) {
    if (!server.upgrade(request, { data: /** @type {Seat} */ ({ id: 0, seq: 0, told: 0 }) })) return new Response(null, { status: 400 });
  },
  websocket: {
    data: /** @type {Seat} */ ({}),
    open: (socket) => void (socket.data.socket = socket),
    message(socket, text) {
      const { type, seq } = JSON.parse(/** @type {string} */ (text));
      if (type === "join") admit(socket.data);
      else if (type === "leave") socket.close();
      else socket.data.seq = seq ?? socket.data.seq;
    },
  },
});

// One timer serves all rooms, which is the fewest wake-ups there can be. `publish` costs less than a `send` to each.
const began = performance.now();
function broadcast() {
  tick++;
  for (const [number, room] of rooms.entries()) {
    let rows = "";
    for (const seat of room) {
      if (seat.told !== seat.seq) rows += (rows && ",") + row(seat);
      seat.told = seat.seq;
    }
    const frame = `${`{"type":"tick","tick":${tick},"players":[${rows}]`.padEnd(size - 1)}}`;
    server.publish(String(number), frame);
  }
  setTimeout(broadcast, began + 50 * tick - performance.now());
}
broadcast();
