import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";
import { COMB, CUT, ROOT, cluster, proxy, scratch, serve } from "./support.js";

/** Returns a function that gives the driver's next line, or an error of the script. */
function drive(t, url, first, script = "driver.gd") {
  const env = { PATH: process.env.PATH, HOME: scratch(t), URL: url, FIRST: JSON.stringify(first), CLIENT: join(ROOT, "clients/godot/paintwar.gd") };
  const child = spawn("godot3-server", ["--path", join(ROOT, "clients/tests/godot"), "--script", script], { env, stdio: ["ignore", "ignore", "pipe"] });
  t.after(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  return async function next() {
    const { value } = await lines.next();
    return value === undefined || /^> |SCRIPT ERROR/.test(value) ? value : next();
  };
}

test("it holds a split snapshot through a cut and a restart, and sees the end", async (t) => {
  const server = await serve(t);
  const { id } = await server.call("POST", "matches", { board: COMB, clock: "manual" });
  const next = drive(t, server.url, { type: "watch", match: id, jwt: null });
  assert.equal(await next(), "> snapshot 20100 9");
  await server.call("POST", `matches/${id}/step`, CUT);
  assert.equal(await next(), "> tick 10050 10");
  await server.restart();
  assert.equal(await next(), "> snapshot 10050 10");
  await server.call("DELETE", `matches/${id}`);
  assert.deepEqual([await next(), await next()], ["> end 10050 10", "> closed 1000 -"]);
});

test("it follows a redirect, and plays", async (t) => {
  const [owner, door] = await cluster(t);
  const { id } = await owner.call("POST", "matches", { preset: "teams", clock: "manual" });
  const next = drive(t, door.url, { type: "join", match: id });
  assert.match(await next(), /^> snapshot/);
  const stepping = setInterval(() => owner.call("POST", `matches/${id}/step`, {}).catch(() => {}), 50);
  t.after(() => clearInterval(stepping));
  let line;
  while (/^> tick/.test((line = await next())));
  assert.deepEqual([line, await next()], ["> moving", "> closed 1000 -"]);
});

test("it fetches the result of a match that ended while it was away", async (t) => {
  const server = await serve(t);
  const way = await proxy(t, server.port);
  const { id } = await server.call("POST", "matches", { board: COMB, clock: "manual", players_per_team: 1 });
  const next = drive(t, `ws://127.0.0.1:${way.port}`, { type: "join", match: id });
  assert.match(await next(), /^> snapshot/);
  await server.call("POST", `matches/${id}/step`, CUT);
  assert.equal(await next(), "> tick 10050 10");
  way.stall(1000);
  way.cut();
  await server.call("DELETE", `matches/${id}`);
  let line;
  while (/^> (snapshot|tick)/.test((line = await next())));
  assert.deepEqual([line, await next()], ["> end 10050 10", "> closed 1000 -"]);
});

test("a member of a party hears how it stands, and that it did not gather", async (t) => {
  const server = await serve(t, { flags: ["--set", "party_seconds=2"] });
  const next = drive(t, server.url, { type: "join", preset: "teams", party: "friends-forever", party_size: 2 });
  assert.equal(await next(), "> waiting 1");
  let line;
  while (/^> waiting/.test((line = await next())));
  assert.equal(line, "> closed 4505 party_incomplete");
});

test("a player who has cancelled the queue does not follow a redirect to its seat", async (t) => {
  const next = drive(t, "", {}, "cancelling.gd");
  assert.deepEqual([await next(), await next(), await next()], ["> join", "> leave", "> closed 1000"]);
});

test("it says why it was refused", async (t) => {
  assert.equal(await drive(t, (await serve(t)).url, { type: "join", preset: "none" })(), "> closed 4502 not_found");
});

test("it moves a viewport, keeps it through a restart, and follows displays", async (t) => {
  const server = await serve(t);
  const { id } = await server.call("POST", "matches", { board: COMB, clock: "manual" });
  const next = drive(t, server.url, { type: "watch", match: id, view: { x: 0, y: 0, w: 20, h: 20 } });
  assert.deepEqual([await next(), await next()], ["> snapshot 20100 0", "> view 0 9"]);
  await server.restart();
  assert.equal(await next(), "> snapshot 20100 9");
  await server.call("POST", `matches/${id}/step`, { actions: [{ op: "show", id: "sign", display: { kind: "text", text: "Hello" } }] });
  assert.equal(await next(), '> displays ["sign"]');
  await server.call("POST", `matches/${id}/step`, { actions: [{ op: "hide", id: "sign" }] });
  assert.equal(await next(), "> displays []");
});
