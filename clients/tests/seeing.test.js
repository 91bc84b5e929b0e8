import assert from "node:assert/strict";
import test from "node:test";
import { DESKTOP, PHONE, look, open, spy } from "./browser.js";
import { serve } from "./support.js";

test("in the arena a player looks around by mouse, fingers and the small map, and comes back", async (t) => {
  const [server, visit] = [await serve(t, { presets: { arena: "match.lobby_seconds = 0\nbots.per_team = 2" } }), await open(t)];
  const page = await visit(`http://127.0.0.1:${server.port}/#play=arena`, DESKTOP);
  await page.waitForSelector("#small-map:visible");
  await spy(page);
  const isAway = (away) => page.waitForFunction((away) => Math.abs(window.board.camera.x - window.board.mirror.me.x) > 15 === away, away);
  await page.click("#small-map", { position: { x: 3, y: 3 } });
  await page.waitForFunction(() => window.board.camera.x < 40 && window.board.mirror.view.x === 0);
  await page.click("#recentre");
  await isAway(false);
  await page.mouse.move(500, 400);
  await page.mouse.down();
  await page.mouse.move(501, 400);
  assert.equal(await page.evaluate(() => window.board.camera.hasStrayed), false);
  await page.mouse.move(1100, 400);
  await page.mouse.up();
  await isAway(true);
  await page.mouse.wheel(0, 600);
  await look(page, "arena");
  await page.keyboard.press("KeyC");
  await isAway(false);
  await page.close();

  const phone = await visit(`http://127.0.0.1:${server.port}/#play=arena`, PHONE);
  await phone.waitForSelector("#small-map:visible");
  await spy(phone);
  const touch = await phone.context().newCDPSession(phone);
  for (const [type, x, gap] of [["touchStart", 20, 160], ["touchMove", 100, 120], ["touchMove", 200, 80]]) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y: 350, id: 0 }, { x: x + gap, y: 350, id: 1 }] });
  }
  await phone.waitForSelector("#recentre:visible");
  assert.ok((await phone.evaluate(() => window.board.camera.scale)) < 15);
  assert.ok(await phone.isVisible("#scoreboard .mine"));
});

test("a cut has a marker and a timer when the board is zoomed out", async (t) => {
  const [server, visit] = [await serve(t), await open(t)];
  const board = { width: 400, height: 400, grace_ticks: 100, bases: [{ team: 1, x: 0, y: 200 }], paint: [{ team: 1, x: 0, y: 200, w: 300 }] };
  const { id } = await server.call("POST", "matches", { board, clock: "manual" });
  const page = await visit(`http://127.0.0.1:${server.port}/#watch=${id}`, DESKTOP);
  await page.waitForSelector("#scoreboard li");
  await spy(page);
  await server.call("POST", `matches/${id}/step`, { edits: [{ op: "erase", x: 279, y: 200 }] });
  await page.waitForFunction(() => window.board.cuts.length);
  assert.deepEqual(await page.evaluate(() => window.board.cuts), [{ x: 290, y: 200.5, team: 1, tiles: 20, collapses_at: 101 }]);
  await look(page, "cut");
});

test("a first match teaches and explains, the keys stay the game's, and large text fits", async (t) => {
  const [server, visit] = [await serve(t, { classic: "match.lobby_seconds = 0" }), await open(t)];
  const page = await visit(`http://127.0.0.1:${server.port}/#play=classic`, DESKTOP);
  await page.waitForSelector("#lesson >> text=joined to your base");
  await spy(page);
  await page.hover("#skills button >> nth=1");
  await page.waitForFunction(() => window.board.aimed === window.board.mirror.welcome.skills[1].name);
  await look(page, "first");
  assert.deepEqual(new Set(await page.locator("#scoreboard .badge").allTextContents()), new Set("●▲■◆"));
  await page.click("#mute");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Space");
  assert.equal(await page.textContent("#mute"), "Muted");
  await page.click("#help-open");
  await page.waitForSelector("#help-skills >> text=Ready again in");
  await look(page, "help");
  await page.evaluate(() => (document.documentElement.style.fontSize = "200%"));
  await look(page, "large-help");
  await page.keyboard.press("Escape");
  await look(page, "large-match");
  await page.click("#leave");
  await page.click("#leave-yes");
  await page.waitForSelector("#recent >> text=you left");
  await look(page, "large-menu");
});
