// Play at a round trip of 150 ms, give or take 20, through a proxy. `bench/run.py latency` runs it, and reads its figures.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, State } from "../js/src/index.js";
import { open } from "./browser.js";
import { proxy, scratch, serve } from "./support.js";

const ALONE = "bots.per_team = 0\nmatch = { lobby_seconds = 0, winning_score = 0 }\n";
const FRAME_MS = 1000 / 60;
const GAP = 8;

const report = (name, value) => console.log(`figure\t${name}\t${value}`);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const pick = (values) => values[Math.floor(Math.random() * values.length)];

async function slowServer(t, map = "") {
  const server = await serve(t, { classic: ALONE + map, presets: { war: ALONE + map, trails: ALONE } });
  return { server, ...(await proxy(t, server.port, { delayMs: 75, jitterMs: 10 })) };
}

/** Each player has a match to itself. */
function players(t, { server, port }, preset, count, predict, play) {
  const one = async (_, number) => {
    await sleep(37 * number);
    const { id } = await server.call("POST", "matches", { preset });
    const client = await Client.connect(`ws://127.0.0.1:${port}`, { type: "join", match: id }, { predict });
    t.after(() => client.close());
    await sleep(1000);
    return play(client);
  };
  return Promise.all(Array.from({ length: count }, one));
}

/** Calls a function with each frame's avatar, until it returns true or the time is up. */
async function frames(client, ms, look) {
  for (const end = performance.now() + ms; performance.now() < end; await sleep(FRAME_MS)) if (look(client.positions().get(1))) return true;
  return false;
}

/** About three inputs a second. */
function fidget(client) {
  const { rules, skills = [] } = client.mirror.welcome;
  const [chance, leap] = [Math.random(), skills.find(({ effect }) => ["dash", "teleport"].includes(effect))];
  if (chance < 0.005 && leap) client.cast(leap.name);
  else if (chance < 0.05 && rules.free_movement) client.steer(2 * Math.random() - 1, 2 * Math.random() - 1);
  else if (chance < 0.05) client.move(pick(["up", "down", "left", "right"]));
}

test("from a key to the first frame that shows it", async (t) => {
  const page = await (await open(t))(`http://127.0.0.1:${(await slowServer(t)).port}/`, { viewport: { width: 640, height: 480 } });
  await page.click("[data-preset=classic] >> text=Play >> nth=-1");
  await page.evaluate(async () => {
    const { Board } = await import("/web/board.js");
    const { draw } = Board.prototype;
    let [pressedAt, last] = [{}, {}];
    window.delays = { drawn: [], server: [] };
    addEventListener("keydown", ({ timeStamp }) => (pressedAt = { drawn: timeStamp, server: timeStamp }));
    Board.prototype.draw = function (tick, avatars, paint) {
      draw.call(this, tick, avatars, paint);
      const now = { drawn: avatars.get(1).y.toFixed(2), server: this.mirror.me.speed };
      for (const kind of Object.keys(pressedAt).filter((kind) => now[kind] !== last[kind])) {
        window.delays[kind].push(performance.now() - pressedAt[kind]);
        delete pressedAt[kind];
      }
      last = now;
    };
  });
  await sleep(2000);
  for (let press = 0; press < 30; press++) {
    await page.keyboard.press(press % 2 ? "ArrowUp" : "ArrowDown", { delay: 100 });
    await sleep(600 + 50 * Math.random());
  }
  for (const [kind, delays] of Object.entries(await page.evaluate(() => window.delays))) {
    report(`${kind}: median reaction, ms`, delays.sort((a, b) => a - b)[delays.length >> 1]);
    report(`${kind}: slowest of ${delays.length}, ms`, delays.at(-1));
  }
});

test("turning into a gap of one tile", async (t) => {
  const file = join(scratch(t), "gap.txt");
  writeFileSync(file, ["1".padEnd(16, "."), `${"#".repeat(GAP)}.`.padEnd(16, "#"), "2".padStart(16, ".")].join("\n"));
  const link = await slowServer(t, `map.file = "${file}"`);
  // On the grid a turn is taken at the next tile, and under free movement at once.
  for (const [preset, before, predict] of [["classic", 0.6, true], ["war", 0.15, true], ["classic", 0.6, false]]) {
    const entered = await players(t, link, preset, 20, predict, async (client) => {
      let count = 0;
      for (let trial = 0; trial < 5; trial++) {
        client.move("right");
        await frames(client, 4000, ({ x }) => x >= GAP - before);
        client.move("down");
        count += await frames(client, 800, () => client.mirror.me.y > 0);
        client.move("up");
        await sleep(700);
        client.move("left");
        await frames(client, 4000, () => client.mirror.me.x === 0);
      }
      client.leave();
      return count;
    });
    report(`${preset}${predict ? "" : ", not predicted"}: gaps entered of 100`, sum(entered));
  }
});

test("corrections with no rival near", async (t) => {
  const link = await slowServer(t);
  const share = async (preset) => {
    const counts = await players(t, link, preset, 5, true, async (client) => {
      const began = client.mirror.tick;
      await frames(client, 35_000, () => fidget(client));
      return [client.predictor.corrections, client.mirror.tick - began];
    });
    report(`${preset}: ticks corrected, %`, (100 * sum(counts.map(([it]) => it))) / sum(counts.map(([, it]) => it)));
  };
  await Promise.all(["classic", "war", "trails"].map(share));
});

test("a stall of 2 s", async (t) => {
  const link = await slowServer(t);
  const stalling = sleep(5000).then(() => link.stall(2000));
  const outcomes = await players(t, link, "classic", 20, true, async (client) => {
    let [corrections, correctedAt, inWalls] = [0, 0, 0];
    await frames(client, 8000, ({ x, y }) => {
      fidget(client);
      inWalls += client.mirror.cell(Math.round(x), Math.round(y)) === State.wall;
      if (client.predictor.corrections > corrections) [corrections, correctedAt] = [client.predictor.corrections, performance.now()];
    });
    return [correctedAt - (await stalling), inWalls];
  });
  report("the last of 20 players' corrections after a stall, ms", Math.max(...outcomes.map(([it]) => it)));
  report("frames in a wall", sum(outcomes.map(([, it]) => it)));
});
