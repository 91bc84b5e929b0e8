// The page says what is so, and leaves nobody stranded.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { look, open } from "./browser.js";
import { serve } from "./support.js";

const SECRET = "a-secret-of-at-least-thirty-two-characters";
const NOW = "match.lobby_seconds = 0";
const home = (server) => `http://127.0.0.1:${server.port}/`;
const inPlay = (page) => page.waitForSelector("#phase >> text=/first to|most tiles/");
const onlyMatch = async (server) => (await server.call("GET", "matches")).matches.at(0);
const endMatch = async (server) => server.call("DELETE", `matches/${(await onlyMatch(server)).id}`);

function sign(name, secret = SECRET) {
  const body = [{ alg: "HS256" }, { aud: "game", sub: name, name, exp: 4e9 }].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${body}.${createHmac("sha256", secret).update(body).digest("base64url")}`;
}

test("two people in one browser keep their own seats, a new tab stays signed in, and a bad JWT is named", async (t) => {
  const [server, visit] = [await serve(t, { flags: ["--set", `jwt_secret=${SECRET}`, "--set", "jwt_audience=game"] }), await open(t)];
  const ada = await visit(`${home(server)}#play=classic&private=1&jwt=${sign("Ada")}`);
  await ada.waitForSelector("#lobby >> text=Ada (you)");
  const tab = await visit(home(server), { beside: ada });
  await tab.waitForSelector("text=Signed in as Ada");
  await look(tab, "signed-in");
  const bo = await visit(`${ada.url()}&jwt=${sign("Bo")}`, { beside: ada });
  await bo.waitForSelector("#lobby >> text=Bo (you)");
  await ada.reload();
  await ada.waitForSelector("#lobby >> text=Ada (you)");
  const forger = await visit(`${home(server)}#play=classic&jwt=${sign("Eve", "another secret")}`);
  await forger.waitForSelector("#status >> text=does not accept your sign-in");
});

test("a private result opens with no replay, and whoever left is not told of a bot's win", async (t) => {
  const [server, visit] = [await serve(t, { flags: ["--set", "in_memory=true"] }), await open(t)];
  const page = await visit(`${home(server)}#play=duel&private=1`);
  await page.waitForSelector("#start:visible");
  const friend = await Client.connect(server.url, { type: "join", code: (await onlyMatch(server)).code });
  t.after(() => friend.close());
  await page.click("#start");
  await inPlay(page);
  await page.click("#leave");
  await page.click("#leave-yes");
  await friend.once("tick", () => friend.mirror.scores.get(1) > 40);
  await endMatch(server);
  await page.waitForSelector("#recent >> text=/you left · against .*\\d:\\d\\d/");
  await page.click("#recent >> text=Result");
  await page.waitForSelector("#result-own >> text=You left");
  assert.match(await page.textContent("#result-title"), /^Victory for/);
  assert.ok(await page.isHidden("#rewatch"));
  await look(page, "stored-result");
});

test("a lobby that never began has no score, and a hosted match asks nobody to steer", async (t) => {
  const [server, visit] = [await serve(t), await open(t)];
  const page = await visit(`${home(server)}#play=classic&private=1`);
  await page.waitForSelector("#start:visible");
  await endMatch(server);
  await page.waitForSelector("#result >> text=never began");
  await page.click("#back");
  await page.waitForSelector("#recent >> text=never began");

  const board = { width: 20, height: 20, bases: [{ team: 1, x: 0, y: 0 }] };
  const { id, code, host_token } = await server.call("POST", "matches", { board, players_per_team: 2, duration_seconds: 100, private: true });
  const host = await Client.connect(server.url, { type: "host", token: host_token });
  t.after(() => host.close());
  await page.fill("#code", code);
  await page.click("#enter >> text=Join");
  await page.waitForSelector("#clock >> text=/1:3[0-7]/");
  assert.doesNotMatch(await page.textContent("#hint"), /steer|move/);
  await server.call("DELETE", `matches/${id}`);
  await page.waitForSelector("#result:visible");
  assert.ok(await page.isHidden("#rematch"));
  await page.click("#back");
  await page.waitForSelector("#recent >> text=hosted match");
});

test("the result shows who waits for a rematch, and a latecomer can watch it", async (t) => {
  const [server, visit] = [await serve(t), await open(t)];
  const page = await visit(`${home(server)}#play=classic&private=1`);
  await page.waitForSelector("#start:visible");
  const friend = await Client.connect(server.url, { type: "join", code: (await onlyMatch(server)).code });
  await page.click("#start");
  await inPlay(page);
  await endMatch(server);
  const again = await Client.connect(server.url, { type: "join", rematch: friend.mirror.welcome.token });
  t.after(() => again.close());
  await page.waitForSelector("text=1 player is waiting for a rematch");
  await look(page, "rematch");
  const late = page.url().replace("#result", "#rematch");
  again.send({ type: "start" });
  await page.waitForSelector("#rematch >> text=Watch the rematch");
  await page.goto(late);
  await page.waitForSelector("#status >> text=New private match");
  await page.click("text=Watch it");
  await page.waitForURL(`**/#watch=${again.mirror.welcome.code}`);
  await inPlay(page);
});

test("a used party link says so, and a watcher takes a seat that is free", async (t) => {
  const [server, visit] = [await serve(t, { flags: ["--set", "party_seconds=1"] }), await open(t)];
  const page = await visit(`${home(server)}#play=teams&party=a-party-that-has-gone&size=2`);
  await page.fill("#name", "Ada");
  await page.click("#accept");
  await page.waitForSelector("#status >> text=Nobody is here");
  const { id } = await server.call("POST", "matches", { preset: "classic", lobby_seconds: 60 });
  await page.goto(`${home(server)}#watch=${id}`);
  await page.click("#take-seat");
  await page.waitForSelector("#lobby >> text=Ada (you)");
});

test("the help and the menu follow the rules in force, and a skill keeps its key", async (t) => {
  const presets = { war: NOW, teams: NOW, enclosure: NOW, hill: NOW };
  const [server, visit] = [await serve(t, { classic: `${NOW}\nmatch.winning_score = 77`, presets }), await open(t)];
  assert.doesNotMatch(await (await visit(home(server))).textContent("[data-preset=classic]"), /500/);
  const expected = { war: /not walls.*Levels.*Items.*meteors.*stunned: you cannot move/s, enclosure: /[Ss]urround/, hill: /King of the hill/, classic: /first to 77/, teams: /quake/ };
  for (const [mode, words] of Object.entries(expected)) {
    const page = await visit(`${home(server)}#play=${mode}`);
    await page.waitForSelector("#skills button");
    await page.click("#help-open");
    await page.waitForFunction(([source, flags]) => new RegExp(source, flags).test(document.querySelector("#help").textContent), [words.source, words.flags]);
    if (mode === "war") await look(page, "war-help");
    if (mode === "classic" || mode === "teams") assert.deepEqual((await page.locator("#skills button").allTextContents()).slice(0, 3), ["1 cross", "2 dash", "3 swipe"]);
    await page.close();
  }
});

test("a meteor is announced wherever the player stands", async (t) => {
  const war = `${NOW}\nevents.wave.seconds_left = 1\nevents.meteors = { seconds_left = 148, count = 30 }`;
  const page = await (await open(t))(`${home(await serve(t, { presets: { war } }))}#play=war`);
  await page.waitForSelector("#toast >> text=Look out: meteors");
});
