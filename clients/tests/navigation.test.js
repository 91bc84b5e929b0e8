import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import test from "node:test";
import { look, open } from "./browser.js";
import { proxy, serve } from "./support.js";

const LONG = "Wolfeschlegelsteinhausenbergerdo";
const home = (server) => `http://127.0.0.1:${server.port}/`;
const inPlay = (page) => page.waitForSelector("#phase >> text=/first to|most tiles/");
const onlyMatch = async (server) => (await server.call("GET", "matches")).matches.at(0);
const says = (page, text) => page.waitForSelector(`#status:visible >> text=${text}`);

async function named(visit, url, name) {
  const page = await visit(url);
  await page.fill("#name", name);
  return page;
}

test("Back, Forward, reload and one's own link all keep the one seat, and a private result and replay open again", async (t) => {
  const [server, visit] = [await serve(t), await open(t)];
  const page = await named(visit, home(server), LONG);
  await look(page, "menu");
  await page.click("[data-preset=classic] >> text=Private");
  await page.click("#start");
  await inPlay(page);
  await page.goBack();
  await page.waitForSelector("#recent >> text=Return");
  await page.goForward();
  await page.waitForSelector("#skills button");
  await page.reload();
  await page.click("#leave");
  await look(page, "leaving");
  await page.keyboard.press("Enter");
  const twin = await visit(page.url().toLowerCase(), { beside: page });
  await says(page, "another tab");
  await twin.close();
  await page.click("text=Play here");
  await page.waitForSelector("#status", { state: "hidden" });
  const result = await server.call("DELETE", `matches/${(await onlyMatch(server)).id}`);
  assert.equal(result.players.filter(({ bot }) => !bot).length, 1);
  await page.waitForURL(/#result=/);
  await page.reload();
  await page.waitForSelector(`#result .mine >> text=${LONG}`);
  await look(page, "result");
  await page.click("#rewatch");
  await page.waitForSelector("#playback:visible");
  const stranger = await visit(page.url().replace("#replay", "#watch"));
  await stranger.waitForSelector("#phase >> text=replay");
  await stranger.waitForURL(/#replay=[0-9A-Z]{10}$/);
  await page.goBack();
  await page.click("#back");
  await page.waitForSelector("#recent >> text=points");
});

test("friends arrange a lobby by keyboard, play, and play again together", async (t) => {
  const [server, visit] = [await serve(t), await open(t)];
  const host = await named(visit, home(server), "Ada");
  await host.press("[data-preset=teams] >> text=Private", "Enter");
  await host.waitForSelector("#start:visible");
  const [friend, pest] = [await named(visit, host.url(), LONG), await named(visit, host.url(), "Pest")];
  await friend.keyboard.press("Enter");
  await friend.press("[data-team='1'] >> text=Join", "Enter");
  await host.waitForSelector(`[data-team='1'] >> text=${LONG}`);
  await pest.keyboard.press("Enter");
  await host.press("#bot-level", "ArrowDown");
  await friend.waitForFunction(() => document.querySelector("#bot-level").value === "hard");
  await host.waitForSelector("[aria-label='Remove Pest']");
  await look(host, "lobby");
  await host.press("[aria-label='Remove Pest']", "Enter");
  await says(pest, "You were removed");
  await host.press("#start", "Enter");
  await inPlay(friend);
  await server.call("DELETE", `matches/${(await onlyMatch(server)).id}`);
  for (const page of [host, friend]) await page.click("#rematch");
  await host.waitForSelector(`#lobby:visible [data-team='1'] >> text=${LONG}`);
  assert.equal(host.url(), friend.url());
});

test("a party waits at its link, and is seated on one team", async (t) => {
  const [server, visit] = [await serve(t, { presets: { teams: "match.lobby_seconds = 60" }, flags: ["--set", "party_seconds=2"] }), await open(t)];
  const first = await named(visit, home(server), "Ada");
  await first.click("[data-preset=teams] >> text=Party");
  await first.click("#party-go");
  await says(first, "1 of 2 are here");
  await look(first, "party");
  const link = await first.inputValue("#party-link");
  const second = await named(visit, link, "Bo");
  await second.click("#accept");
  await first.waitForSelector("#lobby .mine >> text=Bo");
  await second.goto(link);
  await second.waitForURL(/#join=/);
  assert.equal((await onlyMatch(server)).people, 2);
});

test("a link's JWT leaves the address and outlasts a reload, and one that has expired is explained", async (t) => {
  const secret = "a-secret-of-at-least-thirty-two-characters";
  const sign = (exp) => {
    const body = [{ alg: "HS256" }, { aud: "game", name: "Ada", exp }].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${body}.${createHmac("sha256", secret).update(body).digest("base64url")}`;
  };
  const [server, visit] = [await serve(t, { flags: ["--set", `jwt_secret=${secret}`, "--set", "jwt_audience=game"] }), await open(t)];
  const page = await visit(`${home(server)}#jwt=${sign(4e9)}`);
  await page.waitForURL(home(server));
  await page.reload();
  await page.click("[data-preset=classic] >> text=Private");
  await page.waitForSelector("#lobby >> text=Ada");
  await says(await visit(`${home(server)}#play=classic&jwt=${sign(1000)}`), "Your sign-in has expired");
  const lost = await visit(`${home(server)}#watch=nothing&jwt=${sign(4e9)}`);
  await says(lost, "There is no such match");
  await look(lost, "problem");
});

test("a stall, an outage and a draining server are each explained, and the seat is kept", async (t) => {
  const [server, visit] = [await serve(t, { classic: "match.lobby_seconds = 0" }), await open(t)];
  const link = await proxy(t, server.port);
  const page = await visit(`${home(link)}#play=classic`);
  await inPlay(page);
  link.stall(4000);
  await page.waitForSelector("#weak:visible >> text=gone quiet");
  await look(page, "stalled");
  await page.waitForSelector("#weak", { state: "hidden" });
  await server.kill();
  await page.waitForSelector("#weak:visible >> text=Coming back");
  await page.evaluate(() => (Date.now = ((now) => () => now() + 3_600_000)(Date.now)));
  for (let tries = 0; tries < 2; tries++) await page.waitForEvent("websocket");
  await server.launch();
  await page.waitForSelector("#weak", { state: "hidden" });
  assert.ok(await page.isHidden("#status"));
  server.signal("SIGTERM");
  const late = await visit(`${home(server)}#play=classic&private=1`);
  await says(late, "The server is restarting");
  await late.click("#status >> text=Menu");
  await late.waitForSelector("#menu:visible");
});

test("a lobby that timed out says so, and the live list has pages", async (t) => {
  const [server, visit] = [await serve(t, { flags: ["--set", "seat_hold_seconds=1"] }), await open(t)];
  const page = await visit(`${home(server)}#play=classic&private=1`);
  await page.waitForSelector("#start:visible");
  const [link, { id }] = [page.url(), await onlyMatch(server)];
  await page.goto(home(server));
  for (let count = 0; count < 14; count++) await server.call("POST", "matches", { preset: "classic" });
  await page.click("#live-more");
  await page.waitForFunction(() => document.querySelectorAll("#live li").length === 2);
  while (!(await server.call("GET", `matches/${id}`)).reason);
  await page.goto(link);
  await page.waitForSelector("#result >> text=nobody started it");
});

test("a replay goes on after a wild drag that ends where it began, and its messages can be paused", async (t) => {
  const [server, visit] = [await serve(t), await open(t)];
  const { id } = await server.call("POST", "matches", { preset: "classic", clock: "manual" });
  for (let tick = 0; tick < 400; tick++) await server.call("POST", `matches/${id}/step`, {});
  await server.call("DELETE", `matches/${id}`);
  const page = await visit(`${home(server)}#replay=${id}`);
  await page.click("#debug-toggle");
  await page.click("#debug-pause");
  const frozen = await page.textContent("#debug-lines");
  await page.evaluate(() => {
    const scrubber = document.querySelector("#scrubber");
    for (let n = 0; n <= 1000; n++) Object.assign(scrubber, { value: 100 + (n % 250) }).dispatchEvent(new Event("input"));
    dispatchEvent(new Event("pointerup"));
  });
  await page.waitForFunction(() => document.querySelector("#scrubber").valueAsNumber > 120);
  await look(page, "replay");
  assert.equal(await page.textContent("#debug-lines"), frozen);
});
