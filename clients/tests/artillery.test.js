import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { ROOT, serve } from "./support.js";

// Artillery needs a later Node.js than the rest, which may lie beside it.
const ARTILLERY = process.env.ARTILLERY ?? "artillery";
const env = { ...process.env, PATH: `${dirname(ARTILLERY)}:${process.env.PATH}`, ARTILLERY_DISABLE_TELEMETRY: "true", CI: "true" };

test("the Artillery script plays matches to their results, and fails when it cannot", async (t) => {
  const server = await serve(t, { classic: "match = { lobby_seconds = 1, duration_seconds = 3, overtime_seconds = 0 }" });
  const flags = (preset) => ["run", "--target", server.url, "--variables", JSON.stringify({ preset }), join(ROOT, "bench/artillery/play.yml")];
  const run = (preset) => promisify(execFile)(ARTILLERY, flags(preset), { env });
  const { stdout } = await run("classic");
  assert.match(stdout, /paintwar\.results: \.+ 8\n/);
  assert.match(stdout, /paintwar\.latency_ms/);
  await assert.rejects(run("unknown"), (error) => error.code === 1 && /not_found/.test(error.stdout));
});
