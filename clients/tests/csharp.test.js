import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { ADMIN, COMB, CUT, ROOT, cluster, scratch, serve } from "./support.js";

function compile(t, ...rest) {
  const output = join(scratch(t), "out.exe");
  const flags = ["-warn:4", "-warnaserror", `-out:${output}`, "-recurse:unity/Runtime/*.cs"];
  execFileSync("mcs", [...flags, ...rest], { cwd: join(ROOT, "clients"), stdio: "inherit" });
  return output;
}

/** Returns a function that gives the driver's next line. */
function drive(t, ...flags) {
  return run(t, "tests/unity/Driver.cs", flags);
}

function run(t, source, flags) {
  const child = spawn("mono", [compile(t, source), ...flags], { stdio: ["ignore", "pipe", "inherit"], env: { PATH: process.env.PATH, LANG: "C.UTF-8" } });
  t.after(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
}

test("the mirror holds through a split snapshot, a cut, a restart and a collapse", async (t) => {
  const server = await serve(t);
  const { id } = await server.call("POST", "matches", { board: COMB, clock: "manual" });
  const next = drive(t, server.url, "watch", id);
  const expect = async (event) => assert.equal(await next(), `${event}: ${(await server.call("GET", `matches/${id}`)).checksum}`);
  await expect("snapshot");
  await server.call("POST", `matches/${id}/step`, CUT);
  await expect("isolated 10049");
  await server.restart();
  await expect("snapshot");
  for (const tick of [2, 3]) await server.call("POST", `matches/${id}/step`, { tick });
  await expect("collapsed 10049");
  await server.call("DELETE", `matches/${id}`);
  await expect("end 10050");
  assert.equal(await next(), undefined);
});

test("a host makes a match, moves its view, sends edits and gets territory back", async (t) => {
  const next = drive(t, (await serve(t)).url, "host", ADMIN);
  for (const event of ["snapshot", "isolated 60", "collapsed 60"]) assert.equal((await next()).split(":")[0], event);
});

test("a host talks with a player, and sends again exactly what kills lost", async (t) => {
  const server = await serve(t);
  const board = { width: 10, height: 1, bases: [{ team: 1, x: 0, y: 0 }] };
  const { id, host_token } = await server.call("POST", "matches", { board, players_per_team: 1 });
  const player = await Client.connect(server.url, { type: "join", match: id });
  t.after(() => player.close());
  const [next, lines] = [run(t, "tests/unity/Resending.cs", [server.url, host_token]), []];
  await next();
  player.say("hello", { to: "host" });
  assert.equal((await player.once("said")).data, "hello to you");
  for (let line; (line = await next()); ) {
    if (["15", "28", "41"].includes(line) && !lines.includes(line)) await server.restart();
    lines.push(line);
  }
  assert.deepEqual([lines.includes("rewound"), lines.at(-1)], [true, "done: 240 tiles, 2 bases"]);
});

test("a player follows a redirect, and resumes through its first address when the owner dies", async (t) => {
  const [owner, door] = await cluster(t);
  await drive(t, owner.url, "play")();
  const next = drive(t, door.url, "play");
  assert.match(await next(), /^"철수" \\: /);
  assert.equal((await door.call("GET", "matches")).matches.length, 1);
  await owner.kill();
  assert.match(await next(), /^"철수" \\: /);
});

test("a player of war follows its mine until it is stunned by it", async (t) => {
  const server = await serve(t, { presets: { war: "bots.per_team = 0\nmines = { fuse_seconds = 0.5, warning_seconds = 0.2 }" } });
  const next = run(t, "tests/unity/War.cs", [server.url]);
  assert.deepEqual([await next(), await next()], ["lance mine teleport: 9", "stunned: 0"]);
});

test("trails and the overview are mirrored through a view that moves", async (t) => {
  const server = await serve(t, { presets: { trails: "map = { width = 160, height = 160, teams = 30 }" } });
  assert.equal(await run(t, "tests/unity/Trails.cs", [server.url])(), "30 lives, 1600 squares");
});

test("a quiet connection is lost only once a ping has gone unanswered", (t) => {
  const printed = execFileSync("mono", [compile(t, "tests/unity/Silence.cs")], { encoding: "utf8" });
  assert.equal(printed, "first\nping\nping\nlost 1006\n");
});

test("the sample and the code for Unity and WebGL compile", (t) => {
  const sources = ["tests/unity/UnityStubs.cs", "unity/Samples~/Territory/TerritorySample.cs"];
  assert.doesNotThrow(() => compile(t, "-target:library", "-define:UNITY_5_3_OR_NEWER;UNITY_WEBGL", ...sources));
});
