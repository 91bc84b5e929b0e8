// The example programs, as users get them, each play a short match.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { BINARY, ROOT, serve } from "./support.js";

const SHORT = { classic: "match = { lobby_seconds = 0, duration_seconds = 3, overtime_seconds = 0 }" };
const run = async (program, ...flags) => (await promisify(execFile)(program, flags, { cwd: ROOT })).stdout;

test("the Python bot of the protocol page scores", async (t) => {
  const [, source] = /```python\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/protocol.md"), "utf8"));
  const [, score] = /scored (\d+)/.exec(await run("python3", "-c", source, `${(await serve(t, SHORT)).url}/v1/ws`));
  assert.ok(Number(score) > 25);
});

test("the Rust bot scores", async (t) => {
  const [, score] = /team 1: (\d+)/.exec(await run(join(ROOT, "target/debug/examples/bot"), (await serve(t, SHORT)).url));
  assert.ok(Number(score) > 25);
});

test("the Python bot beats `easy` in a tournament, and scores on a server", async (t) => {
  const flags = ["tournament", "--bots", "exec:clients/python/bot.py,easy,easy,easy", "--matches", "7", "--json"];
  assert.ok(JSON.parse(await run(BINARY, ...flags)).seats[0].wins >= 5);
  const [, score] = /scored (\d+)/.exec(await run("clients/python/bot.py", (await serve(t, SHORT)).url));
  assert.ok(Number(score) > 25);
});
