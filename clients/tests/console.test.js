// The operator's console.
import assert from "node:assert/strict";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { DESKTOP, look, open } from "./browser.js";
import { ADMIN, cluster, freePort, serve } from "./support.js";

async function signIn(t, server) {
  const page = await (await open(t))(`http://127.0.0.1:${server.port}/admin`, DESKTOP);
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("console", (message) => assert.doesNotMatch(message.text(), /Content Security Policy|TrustedHTML/));
  t.after(() => assert.ok(!addresses.some((address) => address.includes(ADMIN))));
  await page.fill("#token", "a guess");
  await page.keyboard.press("Enter");
  await page.waitForSelector("text=That is not the admin token");
  await page.fill("#token", ADMIN);
  await page.keyboard.press("Enter");
  return page;
}

async function confirm(page, selector) {
  await page.click(selector);
  await page.click("#question-yes");
}

test("a griefer is found by name on the other node, watched and banned, and its seat is freed", async (t) => {
  const [near, far] = await cluster(t);
  const { jwt, subject } = await far.call("POST", "guests");
  const name = "<img src=x> Griefer";
  const { id } = await far.call("POST", "matches", { preset: "hill", lobby_seconds: 0 });
  const [griefer, victim] = [await Client.connect(far.url, { type: "join", match: id, name, jwt }), await Client.connect(far.url, { type: "watch", match: id })];
  t.after(() => [griefer, victim].forEach((client) => client.close()));
  for (let count = 0; count < 55; count++) await near.call("POST", "matches", { preset: "classic" });

  const page = await signIn(t, near);
  await page.waitForSelector("text=Drain >> nth=1");
  await page.click("text=Announce");
  await page.fill("#question input", "Play nicely");
  const [notice] = await Promise.all([victim.once("notice"), page.click("#question-yes")]);
  assert.equal(notice.text, "Play nicely");
  await look(page, "console-overview");

  await page.click("nav >> text=Matches");
  await page.waitForSelector("text=Next page");
  await look(page, "console-matches");
  await page.fill("[name=name]", "grief");
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => document.querySelectorAll("tbody tr").length === 1);
  await page.click(`text=${id}`);
  await page.waitForSelector(`section:has(canvas) >> text=${name}`);
  await page.waitForSelector("td >> text=127.0.0.1");
  await look(page, "console-match");
  const [closed] = await Promise.all([griefer.once("closed").catch((error) => error), confirm(page, "td >> text='Ban'")]);
  assert.equal(closed.code, "banned");
  await page.waitForSelector("td >> text='Remove'", { state: "detached" });
  assert.deepEqual([(await near.call("GET", `matches/${id}`)).people, await page.locator("img").count()], [0, 0]);

  await page.click(`td >> text=${subject}`);
  await page.waitForSelector("td >> text=Lift");
  await look(page, "console-player");
  await confirm(page, "td >> text=Lift");
  await page.waitForSelector("text=Not banned");
});

test("every screen has an empty form, a script's error is shown on its line, and signing out leaves nothing", async (t) => {
  const server = await serve(t, { flags: ["--set", `results_webhook_url=http://127.0.0.1:${await freePort()}/`, "--set", `results_webhook_secret=whsec_${btoa("a secret for the webhook of this test")}`] });
  const page = await signIn(t, server);
  for (const [screen, words] of Object.entries({ Overview: "Nothing yet", Matches: "No match is running", Players: "Nobody is banned", Deliveries: "No result is waiting", Modes: "No script has failed" })) {
    await page.click(`nav >> text=${screen}`);
    await page.waitForSelector(`text=${words}`);
    await look(page, `console-empty-${screen.toLowerCase()}`);
  }
  await page.click("td >> text='hill'");
  await page.waitForFunction(() => document.querySelectorAll("textarea")[1]?.value);
  await page.fill("[aria-label=Name]", "mine");
  await page.fill("textarea >> nth=1", "local rules = {}\nlocal = 1\nreturn rules");
  await page.click("text='Check'");
  await page.waitForSelector("pre.bad >> text=.luau:2");
  assert.equal(await page.evaluate(({ activeElement: it } = document) => it.value.slice(it.selectionStart, it.selectionEnd)), "local = 1");
  await look(page, "console-mode");
  await page.fill("textarea >> nth=1", "return { command = function() error('<b>oops') end }");
  await confirm(page, "main >> text=Publish");
  await page.waitForSelector("td >> text='mine'");

  const player = await Client.connect(server.url, { type: "join", preset: "mine", private: true });
  player.send({ type: "start" });
  await player.once("tick", () => player.mirror.phase === "playing");
  player.command("go");
  await page.waitForSelector("td >> text=<b>oops");
  await page.click("td >> text='mine' >> nth=0");
  await confirm(page, "main >> text=Delete");
  await page.click("nav >> text=Deliveries");
  await page.click("td >> text=Send again");
  await page.waitForSelector("text=It will be sent again");
  await look(page, "console-deliveries");

  await page.click("#sign-out");
  await page.waitForSelector("#token:visible");
  assert.deepEqual(await page.evaluate(() => [sessionStorage.length, localStorage.length, document.querySelector("#screen").childElementCount]), [0, 0, 0]);
});
