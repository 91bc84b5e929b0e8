import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { COMB, CUT, ROOT, cluster, proxy, scratch, serve } from "./support.js";

test("the mirror holds through a split snapshot, a cut, a restart and a collapse", async (t) => {
  const server = await serve(t);
  const { id } = await server.call("POST", "matches", { board: COMB, clock: "manual" });
  const client = new Client(server.url, { type: "watch", match: id });
  t.after(() => client.close());
  const [desyncs, frames] = [[], []];
  client.on("desync", (cause) => desyncs.push(cause));
  client.on("frame", ({ text }) => frames.push(text));
  const agree = async () => assert.equal(client.mirror.checksum, (await server.call("GET", `matches/${id}`)).checksum);
  const step = async (body) => (await Promise.all([client.once("tick"), server.call("POST", `matches/${id}/step`, body)]))[0];

  await client.once("snapshot");
  assert.ok(frames.some((text) => text.includes('"part":5')));
  await agree();
  assert.deepEqual((await step(CUT)).events, [{ kind: "isolated", team: 1, tiles: 10_049 }]);
  await Promise.all([client.once("snapshot"), server.restart()]);
  assert.deepEqual([client.mirror.welcome.epoch, client.mirror.deadline(150, 9)], [2, 3]);
  await server.call("POST", `matches/${id}/step`, {});
  assert.deepEqual((await step({})).events, [{ kind: "collapsed", team: 1, tiles: 10_049 }]);
  await agree();

  client.setView({ x: 0, y: 0, w: 40, h: 40 });
  await client.once("snapshot");
  client.setView({ x: 40, y: 10, w: 70, h: 40 });
  await client.once("view");
  assert.deepEqual([client.mirror.cell(98, 20), client.mirror.cell(102, 20), client.mirror.cell(0, 0)], [9, 0, undefined]);
  assert.deepEqual(desyncs, []);

  client.mirror.scores.set(1, 0);
  await Promise.all([client.once("snapshot"), server.call("POST", `matches/${id}/step`, { edits: [{ op: "erase", x: 90, y: 9 }] })]);
  assert.equal(desyncs.length, 1);
  const [end] = await Promise.all([client.once("end"), server.call("DELETE", `matches/${id}`)]);
  assert.equal(end.standings[0].score, client.mirror.scores.get(1));
});

test("a player follows a redirect, and resumes through its first address when the owner dies", async (t) => {
  const [owner, door] = await cluster(t);
  const first = await Client.connect(owner.url, { type: "join", preset: "classic" });
  const client = await Client.connect(door.url, { type: "join", preset: "classic", name: "Ada" });
  t.after(() => [first, client].forEach((each) => each.close()));
  assert.equal(client.mirror.welcome.match, first.mirror.welcome.match);
  await Promise.all([client.once("snapshot"), owner.kill()]);
  assert.equal(client.mirror.roster.get(client.mirror.me.id).name, "Ada");
  await assert.rejects(Client.connect(door.url, { type: "resume", token: "wrong" }), { code: "unauthorized", closeCode: 4501 });
});

test("a player who has cancelled the queue does not follow a redirect to its seat", () => {
  const [sockets, sent] = [[], []];
  class WebSocket {
    readyState = 1;
    constructor() {
      sockets.push(this);
    }
    send = (text) => sent.push(JSON.parse(text).type);
    close = () => (this.readyState = 3);
  }
  const client = new Client("ws://door", { type: "join", preset: "duel" }, { WebSocket });
  sockets[0].onopen();
  sockets[0].onmessage({ data: '{"type":"waiting","queued":2}' });
  client.leave();
  sockets[0].onmessage({ data: '{"type":"redirect","url":"ws://owner","match":"m"}' });
  sockets[1].onopen();
  assert.deepEqual([sent, sockets[1].readyState], [["join", "leave"], 3]);
});

test("the packed module installs, with its types", (t) => {
  const cwd = scratch(t);
  const tarball = execFileSync("npm", ["pack", "--silent", join(ROOT, "clients/js")], { cwd, encoding: "utf8" }).trim();
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  execFileSync("npm", ["install", "--silent", "--offline", `./${tarball}`], { cwd });
  const source = `import { Client, runChecksum } from "paintwar-client";
    /** @param {Client} client */
    export const listen = (client) => client.on("tick", (tick) => tick.scores?.[0].delta?.toFixed());
    // @ts-expect-error
    export const wrong = (/** @type {Client} */ client) => client.move("north");
    console.log(runChecksum(0, 1, 9));`;
  writeFileSync(join(cwd, "use.js"), source);
  execFileSync(join(ROOT, "clients/node_modules/.bin/tsc"), ["--noEmit", "--strict", "--checkJs", "--module", "nodenext", "use.js"], { cwd });
  assert.equal(execFileSync("node", ["use.js"], { cwd, encoding: "utf8" }), "3686755951\n");
});

test("a host's batches are split, refused whole, and sent again tick by tick after a crash", async (t) => {
  const server = await serve(t);
  const board = { width: 100, height: 100, bases: [{ team: 1, x: 0, y: 0 }] };
  const { id, host_token: token } = await server.call("POST", "matches", { board, tick_rate: 60 });
  const host = await Client.connect(server.url, { type: "host", token });
  t.after(() => host.close());
  const taken = (seq) => host.once("tick", (tick) => tick.edit_seq >= seq);

  const mistyped = host.once("refused");
  host.edit([{ op: "paint", team: 1, x: 1, y: 0, W: 9 }]);
  assert.match((await mistyped).message, /edits\[0\]\.W/);
  await taken(host.edit([{ op: "paint", team: 1, x: 1, y: 0 }]));
  const everyTile = Array.from({ length: 10_000 }, (_, n) => ({ op: "paint", team: 1, x: n % 100, y: Math.floor(n / 100), player: 1 }));
  const refused = host.once("refused");
  const bad = host.edit([{ op: "paint", team: 1, x: 0.5, y: 0 }, ...everyTile]);
  assert.equal((await refused).seq, bad);
  assert.deepEqual((await taken(host.edit(everyTile))).scores, [{ team: 1, score: 10_000, delta: 9998 }]);

  // Each pair counts 100 tiles only if its halves come once each, in different ticks.
  const row = { x: 0, y: 99, w: 100, player: 2 };
  let rewinds = 0;
  host.on("snapshot", ({ rewound }) => (rewinds += rewound));
  for (let pair = 1; pair <= 12; pair++) {
    await taken(host.edit([{ op: "erase", ...row }]));
    const last = host.edit([{ op: "paint", team: 1, ...row }]);
    if (pair % 4 === 0) await server.restart();
    while (host.mirror.editSeq < last || host.mirror.welcome.epoch <= Math.floor(pair / 4)) await host.once("frame");
  }
  const last = host.edit([]);
  await taken(last);
  assert.ok(rewinds > 0);
  assert.deepEqual((await server.call("GET", `matches/${id}`)).credits.map(({ painted }) => painted), [9998, 1200]);
});

test("a direction and a leave that come between connections are not lost", async (t) => {
  const server = await serve(t);
  const link = await proxy(t, server.port);
  const { id } = await server.call("POST", "matches", { preset: "classic", lobby_seconds: 0 });
  const watcher = await Client.connect(server.url, { type: "watch", match: id });
  t.after(() => watcher.close());
  const client = await Client.connect(`ws://127.0.0.1:${link.port}`, { type: "join", match: id });
  if (client.mirror.phase !== "playing") await client.once("tick", () => client.mirror.phase === "playing");

  link.cut();
  await client.once("reconnecting");
  const seq = client.move("down");
  await client.once("tick", () => client.mirror.me.seq === seq);

  link.cut();
  await client.once("reconnecting");
  client.leave();
  await watcher.once("end");
  assert.equal((await server.call("GET", `matches/${id}`)).players[0].left_because, "quit");
});
