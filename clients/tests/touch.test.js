// Thumbs, keys and small screens.
import assert from "node:assert/strict";
import test from "node:test";
import { featsOf } from "../web/feats.js";
import { DESKTOP, PHONE, SIDEWAYS, look, open, spy } from "./browser.js";
import { serve } from "./support.js";

const ALONE = "match.lobby_seconds = 0\nbots.per_team = 0\nmap = { obstacles = 0, walls = 0 }";

async function play(t, mode, options, settings) {
  const server = await serve(t, settings);
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/`, options);
  const sent = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload))));
  await page.click(`[aria-label='Play: ${mode}']`);
  await page.waitForSelector("#scoreboard li", { state: "attached" });
  await spy(page);
  return { page, sent, server };
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("a stray finger leaves the stick alone, and a skill is called off by sliding away or by a right click", async (t) => {
  const { page, sent } = await play(t, "classic", PHONE, { classic: ALONE });
  await page.waitForSelector("#phase >> text=first to");
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...points) => session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([id, x, y]) => ({ id, x, y })) });
  await touch("touchStart", [0, 100, 300]);
  await touch("touchMove", [0, 100, 350]);
  await touch("touchStart", [0, 100, 350], [1, 250, 300]);
  await touch("touchEnd", [1, 250, 300]);
  await page.waitForFunction(() => window.board.mirror.me.y > 6);
  await touch("touchMove", [0, 190, 350]);
  await page.waitForFunction(() => window.board.mirror.me.x > 6);
  assert.ok(!sent.some(({ dir }) => dir === "stop"));
  await touch("touchEnd");

  const { x, y } = await page.locator("#skills button").first().boundingBox();
  await touch("touchStart", [0, x + 20, y + 20]);
  await touch("touchMove", [0, x + 20, y - 100]);
  await touch("touchEnd");
  await page.click("#skills button >> nth=0", { button: "right" });
  await page.tap("#skills button >> nth=2");
  await page.waitForSelector("#skills .cooling");
  assert.deepEqual(sent.filter(({ type }) => type === "cast").map(({ skill }) => skill), ["swipe"]);
});

test("a turn that is pressed before its gap is taken at the gap", async (t) => {
  const files = { "gap.txt": "1...............\n############.###\n2...............\n", "gap.toml": 'map.file = "gap.txt"\nmatch.lobby_seconds = 0\nbots.per_team = 0\nmovement.tiles_per_second = 4' };
  const { page } = await play(t, "gap", DESKTOP, { files });
  await page.waitForFunction(() => window.board.mirror.phase === "playing");
  await page.keyboard.down("ArrowRight");
  await page.waitForFunction(() => window.board.mirror.me.x > 1);
  await page.keyboard.down("ArrowDown");
  await page.waitForFunction(() => window.board.mirror.me.y === 2);
});

test("on both phone screens nothing covers the weapons or the board, and the header fits a thumb", async (t) => {
  const { page, server } = await play(t, "war", SIDEWAYS, { presets: { war: "match.lobby_seconds = 6\nevents.wave.seconds_left = 149" } });
  const box = (selector) => page.locator(selector).boundingBox();
  await page.waitForSelector("#weapons:visible");
  assert.ok(!overlap(await box("#weapons"), await box("#lobby")));
  await look(page, "war-lobby");
  await page.waitForSelector("#skills button:visible");
  await server.call("POST", "notices", { text: "A long notice from the operator, which takes a few lines" });
  await page.waitForSelector("#announcement:visible");
  for (const { viewport } of [SIDEWAYS, PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    const free = await page.evaluate(async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      const { x, y, w, h } = window.board.camera.free;
      return { x, y, width: w, height: h };
    });
    for (const part of await page.locator("#news, #skills button").all()) assert.ok(!overlap(free, await part.boundingBox()), `${viewport.width}`);
    for (const button of await page.locator("header button").all()) {
      const { width, height } = await button.boundingBox();
      assert.ok(Math.min(width, height) >= 44);
    }
  }
  await look(page, "war-play");
  const drawn = await page.evaluate(() => {
    const { labels, camera } = window.board;
    for (const rank of [3, 0, 3]) labels.add({ text: "x".repeat(5 + rank), x: camera.x, y: camera.y, pixels: 12 + rank, rank });
    labels.draw(camera.canvas.getContext("2d"), camera);
    return labels.drawn.map(({ h }) => h);
  });
  assert.deepEqual(drawn, [12]);
});

test("under trails something points home", async (t) => {
  const { page } = await play(t, "trails", DESKTOP, { presets: { trails: "bots.per_team = 0" } });
  await page.waitForFunction(() => window.board.home && Math.hypot(window.board.home.x - window.board.mirror.me.x, window.board.home.y - window.board.mirror.me.y) > 5);
  await look(page, "home");
});

test("a good cut nearby, a capture and a kill are feats, and a cut far off is not", () => {
  const mirror = (trails) => ({ me: { id: 1, team: 1, x: 5, y: 0 }, roster: new Map([[2, { name: "Bo" }]]), welcome: { width: 100, rules: { trails } } });
  const texts = (trails, tick) => featsOf(mirror(trails), tick).map(({ text }) => text);
  assert.deepEqual([texts(false, { tiles: [6, 20, 18] }), texts(false, { tiles: [60, 20, 18] }), texts(false, { tiles: [6, 20, 10] })], [["20 cut off!"], [], []]);
  assert.deepEqual(texts(true, { scores: [{ team: 1, delta: 30 }], lives: [{ player: 2, killer: 1, alive: false }] }), ["+30", "You ended Bo!"]);
});
