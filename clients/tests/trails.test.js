import assert from "node:assert/strict";
import test from "node:test";
import { DESKTOP, PHONE, open, screenshot } from "./browser.js";
import { serve } from "./support.js";

test("a player of trails dies, is told why, plays again, and goes on into the next round", async (t) => {
  const trails = "map = { width = 260, height = 260, teams = 30 }\nmovement.tiles_per_second = 30\nmatch.duration_seconds = 16";
  const server = await serve(t, { presets: { trails } });
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/`, { viewport: { width: 1440, height: 900 } });
  const sent = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload).type)));
  await page.click("[data-preset=trails] button >> text=Play");
  await page.waitForSelector("#small-map:visible");
  await page.waitForSelector("#death-title:visible >> text=/tail|head on|wall|land/");
  await screenshot(page, "trails-death");
  await page.click("#respawn");
  await page.waitForSelector("#death", { state: "hidden" });
  await page.waitForSelector("#result >> text=Kills");
  await screenshot(page, "trails-result");
  await page.waitForSelector("#result", { state: "hidden" });
  await page.waitForSelector("#phase >> text=most tiles wins");
  assert.deepEqual([sent.filter((type) => type === "join").length, sent.includes("sync")], [2, false]);
});

test("on a phone, the arena has a small map and leaves the board in sight", async (t) => {
  const server = await serve(t, { presets: { arena: "match.lobby_seconds = 0" } });
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/`, PHONE);
  await page.click("[data-preset=arena] button >> text=Play");
  await page.waitForSelector("#small-map:visible");
  await page.waitForSelector("#clock >> text=9:5");
  const { y, height } = await page.locator("#standings").boundingBox();
  assert.ok(y + height < 640 / 3);
  await screenshot(page, "arena-phone");
});

test("no pointer is drawn under the small map", async (t) => {
  const server = await serve(t);
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/#play=trails`, DESKTOP);
  const map = await (await page.waitForSelector("#small-map:visible")).boundingBox();
  const places = await page.evaluate(async () => {
    const [{ drawPointers }, places] = [await import("/web/overview.js"), []];
    const context = Object.assign(document.createElement("canvas").getContext("2d"), { translate: (x, y) => places.push({ x, y }) });
    const camera = { origin: { x: 720, y: 450 }, scale: 1, free: { x: 0, y: 0, w: 1440, h: 900 } };
    for (let degrees = 0; degrees < 360; degrees++) {
      const [x, y] = [Math.cos, Math.sin].map((part) => 2000 * part((degrees * Math.PI) / 180));
      drawPointers(context, { welcome: { tick_rate: 20 } }, camera, [{ x, y, team: 1, tiles: 99, collapses_at: 9 }], 0);
    }
    return places;
  });
  const isOnScreen = ({ x, y }) => x > 0 && x < 1440 && y > 0 && y < 900;
  const isCovered = ({ x, y }) => x > map.x && x < map.x + map.width && y > map.y && y < map.y + map.height;
  assert.deepEqual([places.filter(isOnScreen).length, places.filter(isCovered)], [360, []]);
});
