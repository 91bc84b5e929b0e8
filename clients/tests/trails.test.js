import assert from "node:assert/strict";
import test from "node:test";
import { PHONE, open, screenshot } from "./browser.js";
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
