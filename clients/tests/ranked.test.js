// Ranked play, on the page and in the library.
import assert from "node:assert/strict";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { PHONE, look, open } from "./browser.js";
import { serve } from "./support.js";

test("a guest waits, cancels, wins by forfeit, and finds its rating, its place and its match on another visit", async (t) => {
  const server = await serve(t);
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/`, PHONE);
  await page.fill("#name", "Ada");
  await page.click("[aria-label='Play: duel']");
  await page.waitForSelector("#status >> text=Nobody else is waiting yet");
  await look(page, "queue");
  await page.click("text=Cancel >> visible=true");
  await page.click("[aria-label='Play: duel']");

  const { jwt } = await server.call("POST", "guests");
  const rival = await Client.connect(server.url, { type: "join", preset: "duel", name: "<b>Bo", jwt });
  await page.waitForSelector("#phase >> text=first to 400");
  await server.call("POST", "notices", { text: "<i>Maintenance at noon" });
  await page.waitForSelector("#announcement >> text=<i>Maintenance at noon");
  rival.leave();
  await page.waitForSelector("#result-own >> text=3.4 (+3.4)");
  await page.waitForSelector("#result >> text=forfeit");
  await look(page, "ranked-result");

  await page.evaluate(() => [localStorage.removeItem("paintwar.recent"), sessionStorage.clear()]);
  await page.click("#back");
  await page.waitForSelector("#recent >> text=/#1 with \\d+ points · against <b>Bo/");
  await page.click("[aria-label='Leaders: duel']");
  await page.click("#leaders-me");
  await page.waitForSelector("#leaders .mine >> text=Ada");
  assert.deepEqual(await page.locator("#leaders .who").allTextContents(), ["Ada", "<b>Bo"]);
  await look(page, "leaderboard");
});

test("a client keeps its place in the queue through a restart", async (t) => {
  const server = await serve(t);
  const join = async () => ({ type: "join", preset: "duel", jwt: (await server.call("POST", "guests")).jwt });
  const first = new Client(server.url, await join());
  t.after(() => first.close());
  assert.equal((await first.once("waiting")).queued, 1);
  await server.restart();
  const [second, welcome] = await Promise.all([Client.connect(server.url, await join()), first.once("welcome")]);
  second.close();
  assert.deepEqual([welcome.match, welcome.ranked], [second.mirror.welcome.match, true]);
});
