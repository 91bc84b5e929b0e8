import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Mirror, forecast } from "../js/src/index.js";
import { VECTORS, proxy, serve } from "./support.js";

test("movement is predicted as the game's vectors have it", () => {
  assert.ok(VECTORS.length > 10);
  for (const { name, welcome, snapshot, inputs, path } of VECTORS) {
    const mirror = new Mirror(welcome);
    mirror.applySnapshot(snapshot);
    assert.equal(`${forecast(mirror, inputs, path.length / 2).map(({ x, y }) => [x, y])}`, `${path}`, name);
  }
});

test("the avatar is drawn moving before the server has heard, and comes to rest where the server has it", async (t) => {
  const server = await serve(t, { classic: "bots.per_team = 0\nmatch.lobby_seconds = 0" });
  const { port } = await proxy(t, server.port, { delayMs: 300 });
  const client = await Client.connect(`ws://127.0.0.1:${port}`, { type: "join", preset: "classic" }, { predict: true });
  t.after(() => client.close());
  const { mirror } = client;
  const until = async (holds) => {
    while (!holds(client.positions().get(1))) await sleep(2);
  };
  await client.once("pong", () => mirror.phase === "playing");
  client.move("down");
  await until(({ y }) => y > mirror.me.y + 1.5);
  assert.equal(mirror.me.seq, 0);
  const seq = client.move("stop");
  await until(({ y }) => mirror.me.seq === seq && !mirror.me.speed && Math.abs(y - mirror.me.y) < 0.001);
});

test("a WebSocket that throws is a failure with its cause", async () => {
  await assert.rejects(Client.connect("ftp://127.0.0.1", { type: "watch", match: "any" }), { code: "cannot_open", message: /ftp/ });
});
