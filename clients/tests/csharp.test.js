// The C# client on Mono, which Unity uses, and on .NET.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";
import { runInNewContext } from "node:vm";
import { Client } from "../js/src/index.js";
import { ADMIN, COMB, CUT, ROOT, VECTORS, cluster, proxy, serve } from "./support.js";

const OUT = join(ROOT, "target/csharp");
const build = (tool, ...flags) => execFileSync(tool, flags, { cwd: join(ROOT, "clients"), stdio: ["ignore", 2, 2] });
const mcs = (...flags) => build("mcs", "-warn:4", "-warnaserror", "-recurse:unity/Runtime/*.cs", ...flags);

build("dotnet", "build", "tests/unity", "--artifacts-path", OUT, "--nologo", "--verbosity", "quiet", "--disable-build-servers");
mcs(`-out:${OUT}/tests.exe`, "-main:Program", "-nowarn:28", "-recurse:tests/unity/*.cs");

for (const [runtime, program] of [["mono", `${OUT}/tests.exe`], ["dotnet", `${OUT}/bin/PaintWar.Tests/debug/PaintWar.Tests.dll`]]) {
  /** Returns a function that gives the program's next line. */
  const run = (t, name, flags) => {
    const child = spawn(runtime, [program, name, ...flags], { stdio: ["ignore", "pipe", "inherit"], env: { PATH: process.env.PATH, LANG: "C.UTF-8" } });
    t.after(() => child.kill("SIGKILL"));
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return async () => (await lines.next()).value;
  };
  const drive = (t, ...flags) => run(t, "Driver", flags);

  test(`${runtime}: the mirror holds through a split snapshot, a cut, a restart and a collapse`, async (t) => {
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

  test(`${runtime}: a host makes a match, moves its view, sends edits and gets territory back`, async (t) => {
    const next = drive(t, (await serve(t)).url, "host", ADMIN);
    for (const event of ["snapshot", "isolated 60", "collapsed 60"]) assert.equal((await next()).split(":")[0], event);
  });

  test(`${runtime}: a host talks with a player, and sends again exactly what kills lost`, async (t) => {
    const server = await serve(t);
    const board = { width: 10, height: 1, bases: [{ team: 1, x: 0, y: 0 }] };
    const { id, host_token } = await server.call("POST", "matches", { board, players_per_team: 1 });
    const player = await Client.connect(server.url, { type: "join", match: id });
    t.after(() => player.close());
    const [next, lines] = [run(t, "Resending", [server.url, host_token]), []];
    await next();
    player.say("hello", { to: "host" });
    assert.equal((await player.once("said")).data, "hello to you");
    for (let line; (line = await next()); ) {
      if (["15", "28", "41"].includes(line) && !lines.includes(line)) await server.restart();
      lines.push(line);
    }
    assert.deepEqual([lines.includes("rewound"), lines.at(-1)], [true, "done: 240 tiles, 2 bases"]);
  });

  test(`${runtime}: a referee hears a command, and its player sees the displays`, async (t) => {
    const next = run(t, "Refereeing", [(await serve(t, { classic: "match.lobby_seconds = 0" })).url, ADMIN]);
    assert.deepEqual([await next(), await next()], ["hello 2 3 7 3", "winner 4"]);
  });

  test(`${runtime}: a player follows a redirect, and resumes through its first address when the owner dies`, async (t) => {
    const [owner, door] = await cluster(t);
    await drive(t, owner.url, "play")();
    const next = drive(t, door.url, "play");
    assert.match(await next(), /^"철수" \\: /);
    assert.equal((await door.call("GET", "matches")).matches.length, 1);
    await owner.kill();
    assert.match(await next(), /^"철수" \\: /);
  });

  test(`${runtime}: a player of war follows its mine until it is stunned by it`, async (t) => {
    const server = await serve(t, { presets: { war: "bots.per_team = 0\nmines = { fuse_seconds = 0.5, warning_seconds = 0.2 }" } });
    const next = run(t, "War", [server.url]);
    assert.deepEqual([await next(), await next()], ["lance mine teleport: 9", "stunned: 0"]);
  });

  test(`${runtime}: trails and the overview are mirrored through a view that moves`, async (t) => {
    const server = await serve(t, { presets: { trails: "map = { width = 160, height = 160, teams = 30 }" } });
    assert.equal(await run(t, "Trails", [server.url])(), "30 lives, 1600 squares");
  });

  test(`${runtime}: a quiet connection is lost only once a ping has gone unanswered`, () => {
    assert.equal(execFileSync(runtime, [program, "Silence"], { encoding: "utf8" }), "first\nping\nping\nlost 1006\n");
  });

  test(`${runtime}: a player who has cancelled the queue does not follow a redirect to its seat`, () => {
    assert.equal(execFileSync(runtime, [program, "Cancelling"], { encoding: "utf8" }), "join\nleave\nclosed 1000\n");
  });

  test(`${runtime}: movement is predicted as the game's vectors have it`, () => {
    const lines = VECTORS.map(({ path, welcome, snapshot, inputs }) => [path.length / 2, welcome, snapshot, inputs].map((it) => JSON.stringify(it)).join("\t"));
    const printed = execFileSync(runtime, [program, "Vectors"], { encoding: "utf8", input: lines.join("\n") });
    assert.deepEqual(printed.trim().split("\n"), VECTORS.map(({ path }) => `${path}`));
  });

  test(`${runtime}: the avatar is drawn moving before the server has heard, and a transport that cannot open says why`, async (t) => {
    const server = await serve(t, { classic: "bots.per_team = 0\nmatch.lobby_seconds = 0" });
    const next = run(t, "Predicting", [`ws://127.0.0.1:${(await proxy(t, server.port, { delayMs: 300 })).port}`]);
    assert.deepEqual(
      [await next(), await next(), await next()],
      ["drawn while the server has taken 0", "at rest where the server has it", "cannot open ws://a/v1/ws: mixed content"],
    );
  });
}

test("the sample and the code for Unity and WebGL compile, with either kind of input", () => {
  const sources = ["tests/unity/UnityStubs.cs", "unity/Samples~/Territory/TerritorySample.cs"];
  for (const input of ["ENABLE_INPUT_SYSTEM", "ENABLE_LEGACY_INPUT_MANAGER"]) {
    assert.doesNotThrow(() => mcs(`-out:${OUT}/unity.dll`, "-target:library", `-define:UNITY_5_3_OR_NEWER;UNITY_WEBGL;${input}`, ...sources));
  }
});

test("the WebGL plugin reports a WebSocket that throws", () => {
  const [library, memory] = [{}, []];
  const emscripten = { mergeInto: Object.assign, LibraryManager: { library }, UTF8ToString: String, lengthBytesUTF8: () => 0, _malloc: () => 1 };
  const scope = { ...emscripten, stringToUTF8: (text) => memory.push(text), WebSocket };
  runInNewContext(readFileSync(join(ROOT, "clients/unity/Plugins/WebGL/PaintWar.jslib"), "utf8"), scope);
  scope.paintWar = library.$paintWar;
  assert.deepEqual([library.PaintWarOpen("ftp://127.0.0.1"), library.PaintWarFailure()], [0, 1]);
  assert.match(memory[0], /ftp/);
});

test("everything that Unity imports has a .meta file with a GUID of its own", () => {
  const paths = readdirSync(join(ROOT, "clients/unity"), { recursive: true });
  const [metas, assets] = [paths.filter((path) => path.endsWith(".meta")), paths.filter((path) => !/(\.meta|~|~\/\w+)$/.test(path))];
  assert.deepEqual(metas.sort(), assets.map((path) => `${path}.meta`).sort());
  const guids = metas.map((path) => /^guid: ([0-9a-f]{32})$/m.exec(readFileSync(join(ROOT, "clients/unity", path), "utf8"))[1]);
  assert.equal(new Set(guids).size, guids.length);
});
