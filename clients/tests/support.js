import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const ADMIN = "the-admin-token-for-tests";
export const VECTORS = JSON.parse(readFileSync(join(ROOT, "clients/vectors.json"), "utf8"));
export const BINARY = process.env.PAINTWAR ?? join(ROOT, "target/debug/paintwar");

export function scratch(t) {
  const directory = mkdtempSync(join(tmpdir(), "paintwar-"));
  t.after(() => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  return directory;
}

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePort() {
  const probe = createServer();
  const port = await listening(probe);
  await once(probe.close(), "close");
  return port;
}

/** Starts a program for the length of a test, and waits until it has printed `ready`. */
export function start(t, program, flags, ready) {
  const child = spawn(program, flags, { env: { PATH: process.env.PATH, PAINTWAR_ADMIN_TOKEN: ADMIN } });
  t.after(() => child.kill("SIGKILL"));
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text).includes(ready) && resolve(child));
    child.on("error", reject).on("exit", () => reject(new Error(output)));
  });
}

/** `classic`, and each of `presets`, is TOML that changes the built-in preset of that name. */
export async function serve(t, { classic = "", presets = {}, files = {}, flags = [] } = {}) {
  const [directory, port] = [scratch(t), await freePort()];
  for (const [name, text] of Object.entries({ classic, ...presets })) writeFileSync(join(directory, `${name}.toml`), `extends = "${name}"\n${text}`);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  const places = ["--listen", `127.0.0.1:${port}`, "--data-dir", directory, "--presets-dir", directory];
  const launch = () => start(t, BINARY, ["serve", ...places, ...flags.map((flag) => flag.replace("{port}", port))], "listening on");
  let child = await launch();
  const kill = () => child.kill("SIGKILL") && once(child, "exit");
  return {
    port,
    url: `ws://127.0.0.1:${port}`,
    kill,
    signal: (name) => child.kill(name),
    launch: async () => void (child = await launch()),
    async restart() {
      await kill();
      child = await launch();
    },
    async call(method, path, body) {
      const headers = { authorization: `Bearer ${ADMIN}`, connection: "close" };
      const answer = await fetch(`http://127.0.0.1:${port}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
      if (!answer.ok) throw new Error(await answer.text());
      return answer.status === 204 ? undefined : answer.json();
    },
  };
}

/** Two nodes of a cluster. */
export async function cluster(t) {
  const port = await freePort();
  const valkey = (program) => start(t, program, ["--bind", "127.0.0.1", "--port", port, "--save", ""], "Ready to accept");
  await valkey("valkey-server").catch(() => valkey("redis-server"));
  const flags = ["--cluster", `redis://127.0.0.1:${port}`, "--public-url", "ws://127.0.0.1:{port}", "--set", "allow_lossy_valkey=true"];
  return [await serve(t, { flags }), await serve(t, { flags })];
}

/** A way to a server, each way of which may be late by `delayMs` give or take `jitterMs`. It can be cut or stalled. */
export async function proxy(t, target, { delayMs = 0, jitterMs = 0 } = {}) {
  const sockets = new Set();
  let stalledUntil = 0;
  const pass = (from, to) => {
    let earlier = Promise.resolve();
    const later = (action) => {
      const due = performance.now() + delayMs + (2 * Math.random() - 1) * jitterMs;
      earlier = earlier.then(async () => {
        for (let wait; (wait = Math.max(due, stalledUntil) - performance.now()) > 0; ) await sleep(wait);
        action();
      });
    };
    sockets.add(from.setNoDelay().on("error", () => {}));
    from.on("data", (bytes) => later(() => to.write(bytes))).on("close", () => later(() => to.end()));
  };
  const server = createServer((near) => {
    const far = connect(target, "127.0.0.1");
    pass(near, far);
    pass(far, near);
  });
  const cut = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => cut(server.close()));
  return { port: await listening(server), cut, stall: (ms) => (stalledUntil = performance.now() + ms) };
}

/** A comb of 100 teeth on a 200×200 board, whose snapshot takes many parts. Erasing 100,0 cuts half of it off. */
export const COMB = {
  width: 200,
  height: 200,
  grace_ticks: 2,
  bases: [{ team: 1, x: 0, y: 0 }],
  paint: [{ team: 1, x: 0, y: 0, w: 200, h: 200 }],
  walls: Array.from({ length: 100 }, (_, n) => ({ x: 2 * n + 1, y: 1, h: 199 })),
};
export const CUT = { edits: [{ op: "erase", x: 100, y: 0 }] };
