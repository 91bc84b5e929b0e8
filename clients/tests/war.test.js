import assert from "node:assert/strict";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { open, screenshot } from "./browser.js";
import { serve } from "./support.js";

test("the library chooses a weapon, steers, and follows a mine until it stuns its owner", async (t) => {
  const server = await serve(t, { presets: { war: "bots.per_team = 0\nmines = { fuse_seconds = 0.5, warning_seconds = 0.2 }" } });
  const client = await Client.connect(server.url, { type: "join", preset: "war", private: true });
  t.after(() => client.close());
  const { mirror } = client;
  client.choose("lance");
  client.send({ type: "start" });
  client.cast("mine");
  client.steer(0.6, 0.8);
  await client.once("tick", () => mirror.me.body.dx);
  client.steer(0, 0);
  assert.deepEqual(mirror.skillsOf(1).map(({ name }) => name), ["lance", "mine", "teleport"]);
  assert.deepEqual([...mirror.things.values()].map(({ kind, tiles }) => [kind, tiles.length]), [["mine", 9]]);
  await client.once("tick", ({ moments }) => moments?.some(({ kind }) => kind === "burst"));
  assert.deepEqual([mirror.things.size, mirror.statusesOf(1, mirror.tick + 1).map(({ name }) => name)], [0, ["stunned"]]);
});

const QUICK = "events.wave.seconds_left = 149\nevents.meteors.seconds_left = 149\nmatch.hide_scores_seconds = 145";
const sends = (socket, text) => socket.waitForEvent("framesent", ({ payload }) => payload.includes(text));

async function begin(t, name, options) {
  const server = await serve(t, { presets: { war: QUICK } });
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/`, options);
  const opening = page.waitForEvent("websocket");
  await page.click("[data-preset=war] >> text=Private");
  await page.click("[data-weapon=cone]");
  await page.waitForSelector("[data-weapon=cone][aria-pressed=true]");
  await screenshot(page, `${name}-lobby`);
  await page.click("#start");
  await page.waitForSelector("#phase >> text=first to 500");
  return [page, await opening];
}

test("on a desktop: keys go eight ways, a gamepad plays, sound is muted, and the scores are hidden at the end", async (t) => {
  const [page, socket] = await begin(t, "war-desktop", { viewport: { width: 1440, height: 900 } });
  await page.keyboard.down("KeyS");
  await Promise.all([sends(socket, '"x":0.707,"y":0.707'), page.keyboard.down("KeyD")]);
  await page.keyboard.press("KeyK");
  await page.waitForSelector("#skills [data-count='1']");
  await page.waitForSelector("#toast >> text=Look out");
  await screenshot(page, "war-desktop");
  const plugIn = () => (navigator.getGamepads = () => [{ connected: true, axes: [-1, 0], buttons: [{ pressed: true }] }]);
  await Promise.all([sends(socket, '"x":-1'), sends(socket, '"skill":"cone"'), page.evaluate(plugIn)]);
  await page.click("#mute");
  await page.waitForSelector("#standings.secret");
  await page.reload();
  await page.waitForSelector("#mute >> text=Muted");
});

test("on a phone: a drag is a stick, and a button lays a mine", async (t) => {
  const [page, socket] = await begin(t, "war-phone", { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 });
  await page.tap("#skills button >> nth=1");
  const [touch, steered] = [await page.context().newCDPSession(page), sends(socket, '"steer"')];
  for (const [type, x, y] of [["touchStart", 100, 400], ["touchMove", 120, 420], ["touchMove", 140, 430]]) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
  }
  await steered;
  await page.waitForSelector("#skills [data-count='1']");
  await page.waitForSelector("#toast >> text=Look out");
  assert.ok(await page.isVisible("#stick"));
  await screenshot(page, "war-phone");
});
