// Scripted modes and referees, on the page and in the library.
import assert from "node:assert/strict";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { PHONE, look, open } from "./browser.js";
import { serve } from "./support.js";

const SHOWCASE = `
local rules = {}
function rules.start()
  game.show("text", { kind = "text", text = "<img src=x onerror=alert(1)>" })
  game.show("zone", { kind = "zone", text = "Hill", team = 2, area = { x = 20, y = 20, w = 8, h = 8 } })
  game.show("flag", { kind = "marker", text = "Flag", icon = "flag", x = 10, y = 30 })
  game.show("crown", { kind = "marker", icon = "crown", team = 1, player = 1 })
  game.show("ink", { kind = "meter", text = "Ink", value = 1, max = 4, to = { player = 1 } })
  game.show("secret", { kind = "text", text = "For the others", to = { team = 2 } })
  game.show("nap", { kind = "button", text = "Nap", command = "nap" })
end
function rules.command(player, name)
  game.announce(player.name .. " asked for " .. name)
  game.hide("ink")
  player:knock_out(2)
end
return rules`;
const files = { "showcase.luau": SHOWCASE, "showcase.toml": 'extends = "classic"\nmatch.lobby_seconds = 0\nscript.file = "showcase.luau"' };

test("the page shows every kind of display as text, and a button reaches the script", async (t) => {
  const page = await (await open(t))(`http://127.0.0.1:${(await serve(t, { files })).port}/#play=showcase`, PHONE);
  await page.waitForSelector("#displays [role=meter][aria-valuenow='1']");
  assert.deepEqual(await page.locator("#displays li").allTextContents(), ["Ink", "<img src=x onerror=alert(1)>"]);
  await look(page, "displays");
  await page.tap("#mode-buttons >> text=Nap");
  await page.waitForSelector("#toast >> text=Guest asked for nap");
  await page.waitForSelector("#death >> text=Knocked out");
  assert.equal(await page.locator("#displays [role=meter]").count(), 0);
  await page.waitForSelector("#death", { state: "hidden" });
});

test("each shipped mode explains itself on the page", async (t) => {
  const modes = ["hill", "turf", "royale", "flags", "infection"];
  const server = await serve(t, { presets: Object.fromEntries(modes.map((mode) => [mode, "match.lobby_seconds = 0"])) });
  const visit = await open(t);
  for (const mode of modes) {
    const page = await visit(`http://127.0.0.1:${server.port}/#play=${mode}`);
    await page.waitForSelector("#displays li");
    await look(page, mode);
    await page.close();
  }
});

test("a referee's actions and state outlive a crash, and prediction follows its teleport", async (t) => {
  const server = await serve(t, { classic: "match.lobby_seconds = 0\nmap = { obstacles = 0, walls = 0 }" });
  const { id, host_token } = await server.call("POST", "matches", { preset: "classic", referee: true, score: "points" });
  const host = await Client.connect(server.url, { type: "host", token: host_token });
  const player = await Client.connect(server.url, { type: "join", match: id }, { predict: true });
  t.after(() => [host, player].forEach((client) => client.close()));
  await player.once("tick", () => player.mirror.phase === "playing");
  player.command("buy", "boots");
  assert.deepEqual(await host.once("command"), { type: "command", name: "buy", data: "boots", from: 1 });

  const points = Array.from({ length: 70 }, () => ({ op: "add_points", team: 1, points: 1 }));
  const sign = { op: "show", id: "sign", display: { kind: "text", text: "Hello" } };
  host.edit([], { actions: [...points, sign, { op: "teleport", player: 1, x: 25, y: 24 }], state: "one" });
  await player.once("tick", () => player.mirror.me.x === 25);
  assert.equal(Math.round(player.positions().get(1).x), 25);
  const back = player.once("snapshot");
  await server.restart();
  await back;
  await player.once("tick", () => player.mirror.scores.get(1) > 0 && !player.mirror.waitsForHost);
  assert.deepEqual([player.mirror.scores.get(1), player.mirror.displays.get("sign").text], [70, "Hello"]);

  host.close();
  await player.once("tick", () => player.mirror.waitsForHost);
  const next = await Client.connect(server.url, { type: "host", token: host_token });
  assert.equal(next.mirror.hostState, "one");
  next.close();
});
