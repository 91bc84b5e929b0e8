import assert from "node:assert/strict";
import test from "node:test";
import { PHONE, open, screenshot } from "./browser.js";
import { ROOT, freePort, proxy, serve, start } from "./support.js";

const scoresAbove = (page, least, row = ".mine") =>
  page.waitForFunction(([least, row]) => Number(document.querySelector(`${row} .score`)?.textContent) > least, [least, row]);

test("a person joins, scores, loses the connection, resumes, sees the result and scrubs the replay", async (t) => {
  const server = await serve(t, { classic: "match.lobby_seconds = 0.5\nbots.per_team = 0\nmap = { obstacles = 0, walls = 0 }" });
  const link = await proxy(t, server.port);
  const page = await (await open(t))(`http://127.0.0.1:${link.port}/`);
  const name = "<img src=x onerror=alert(1)>";
  await page.fill("#name", name);
  await page.click("[data-preset=classic] >> text=Play >> nth=-1");
  await page.waitForSelector("#phase >> text=first to 500");
  await page.keyboard.down("ArrowDown");
  await scoresAbove(page, 27);
  await page.keyboard.up("ArrowDown");
  assert.deepEqual([await page.textContent(".mine .who"), await page.locator("img").count()], [name, 0]);

  const resumed = page.waitForEvent("websocket").then((socket) => socket.waitForEvent("framereceived", ({ payload }) => payload.includes('"snapshot"')));
  link.cut();
  await resumed;
  const [{ id }] = (await server.call("GET", "matches")).matches;
  const before = (await server.call("GET", `matches/${id}`)).scores[0].score;
  await page.keyboard.press("Digit1");
  await page.waitForSelector("#skills .cooling");
  await page.keyboard.down("KeyA");
  await scoresAbove(page, before);
  await page.reload();
  await scoresAbove(page, before);

  const result = await server.call("DELETE", `matches/${id}`);
  await page.waitForSelector("#result >> text=You win!");
  assert.equal(result.players.length, 1);
  await page.reload();
  await page.waitForSelector("#result >> text=The match was stopped.");
  await page.click("#rewatch");
  await page.click("#play-pause");
  assert.ok(Number(await page.getAttribute("#scrubber", "min")) > 0, "the replay leaves out the lobby");
  await page.locator("#scrubber").fill(String(result.tick - 1));
  await scoresAbove(page, before, "#scoreboard");
});

test("a friend joins a private match by its link and plays by touch, and a hidden tab pauses", async (t) => {
  const [server, newPage] = [await serve(t), await open(t)];
  const host = await newPage(`http://127.0.0.1:${server.port}/`);
  const opening = host.waitForEvent("websocket");
  await host.click("[data-preset=classic] >> text=Private");
  await host.waitForSelector("#start:visible");
  const phone = await newPage(await host.inputValue("#invite-link"), { viewport: { width: 390, height: 800 }, hasTouch: true });
  await phone.fill("#name", "Friend");
  await phone.click("#accept");
  await phone.waitForSelector("#lobby >> text=Waiting for Guest to start");
  await host.waitForSelector("#lobby-teams >> text=Friend");
  await host.click("#start");
  await phone.waitForSelector("#phase >> text=first to 500");
  const touch = await phone.context().newCDPSession(phone);
  for (const [type, y] of [["touchStart", 400], ["touchMove", 430], ["touchMove", 470]]) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 200, y }] });
  }
  await scoresAbove(phone, 25);

  const paused = (await opening).waitForEvent("framesent", ({ payload }) => payload.includes('"pause"'));
  await host.evaluate(() => Object.defineProperty(document, "hidden", { value: true }).dispatchEvent(new Event("visibilitychange")));
  await paused;
});

test("a pasted link to a match with no seat left leads to watching it", async (t) => {
  const [server, newPage] = [await serve(t), await open(t)];
  const [host, late] = [await newPage(`http://127.0.0.1:${server.port}/`), await newPage(`http://127.0.0.1:${server.port}/`)];
  await host.click("[data-preset=classic] >> text=Private");
  await host.waitForSelector("#start:visible");
  const link = await host.inputValue("#invite-link");
  await host.click("#start");
  await host.waitForSelector("#phase >> text=first to 500");
  await late.fill("#code", link);
  await late.click("#enter >> text=Join");
  await late.waitForURL(/#watch=/);
  await scoresAbove(late, 0, "#scoreboard");
});

test("two people play the example with its own physics, through a crash, and are credited", async (t) => {
  const [server, port, visit] = [await serve(t), await freePort(), await open(t)];
  const flags = ["--experimental-websocket", `${ROOT}/clients/examples/rollers/host.js`, `http://127.0.0.1:${server.port}`, port, 600];
  await start(t, process.execPath, flags, "play at");
  const [pink, blue] = [await visit(`http://127.0.0.1:${port}/`), await visit(`http://127.0.0.1:${port}/`)];
  const reaches = (page, pattern) => page.waitForFunction((source) => new RegExp(source).test(document.querySelector("#status").textContent), pattern.source);
  await pink.keyboard.down("ArrowRight");
  await reaches(blue, /Pink \d{3}/);
  await server.restart();
  await blue.keyboard.down("ArrowUp");
  await reaches(pink, /blue \d{3}/);
  await screenshot(pink, "rollers");
  const [{ id }] = (await server.call("GET", "matches")).matches;
  await server.call("POST", `matches/${id}/finish`, { winner: 2 });
  await reaches(blue, /You won. You painted [1-9]/);
  await reaches(pink, /You lost. You painted [1-9]/);
});

test("Rollers goes on when its host is killed and replaced, a reload keeps the seat, and a finger steers", async (t) => {
  const [server, port, visit] = [await serve(t), await freePort(), await open(t)];
  const flags = ["--experimental-websocket", `${ROOT}/clients/examples/rollers/host.js`, `http://127.0.0.1:${server.port}`, port, 600];
  const host = await start(t, process.execPath, flags, "play at");
  const page = await visit(`http://127.0.0.1:${port}/`, PHONE);
  const status = (pattern) => page.waitForFunction((source) => new RegExp(source).test(document.querySelector("#status").textContent), pattern.source);
  const pinkAbove = (least) => page.waitForFunction((least) => /Pink (\d+)/.exec(document.querySelector("#status").textContent)?.[1] > least, least);
  await pinkAbove(0);
  const touch = await page.context().newCDPSession(page);
  const box = await page.locator("canvas").boundingBox();
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: box.x + box.width / 2, y: box.y + box.height / 2 }] });
  await pinkAbove(400);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

  host.kill("SIGKILL");
  await status(/The host has gone/);
  const [{ id }] = (await server.call("GET", "matches?needs_host=true")).matches;
  const before = await server.call("GET", `matches/${id}`);
  assert.ok(JSON.parse(before.state)[0][1].x > 40, "the state has the roller where it had got to");
  await start(t, process.execPath, flags, "play at");
  await page.reload();
  await pinkAbove(400);
  await page.keyboard.down("ArrowDown");
  await pinkAbove(before.scores[0].score + 100);
  assert.equal((await server.call("GET", `matches/${id}`)).players.length, 1);

  await server.kill();
  await status(/The server cannot be reached/);
});
