// Follows each guide as a reader would: it saves the files, and runs the commands, in an empty folder.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { BINARY, ROOT, freePort, scratch } from "./support.js";

// What each guide says that its reader will see.
const OUTCOMES = {
  "play.md": /Paint War/,
  "write-a-mode.md": /20 matches of treasure.*"name":"treasure"/s,
  "connect-a-client.md": /score 25\nscore 26.*the match is over/s,
  "host-a-game.md": /"score":5.*"isolated".*"repairs":\[\{"tiles":\[1\].*by resignation/s,
  "go-ranked.md": /forfeit.*"rank":1,"name":"Ada","rating":3\.4/s,
  "deploy.md": /paintwar_matches 0/,
  "load-test.md": /latency.*latency/is,
};

/** A server is started in the background, as in a terminal of its own, and is stopped when the script ends. */
function scriptOf(commands, port) {
  const lines = ["set -eo pipefail", `paintwar() { "${BINARY}" "$@"; }`];
  for (const command of commands) {
    if (!command.startsWith("paintwar serve")) lines.push(command);
    else lines.push(`${command.trim().replace("paintwar", `"${BINARY}"`)} --listen 127.0.0.1:${port} &`, "trap \"kill -9 $!\" EXIT", `curl -s --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:${port}/readyz`);
  }
  return [...lines, `curl -sS http://127.0.0.1:${port}/ http://127.0.0.1:${port}/v1/presets`].join("\n");
}

for (const guide of readdirSync(join(ROOT, "docs/guides"))) {
  test(`the guide ${guide} works as it is written`, async (t) => {
    const [folder, port, commands] = [scratch(t), await freePort(), []];
    const text = readFileSync(join(ROOT, "docs/guides", guide), "utf8").replaceAll(":7878", `:${port}`);
    for (const [, path, language, body] of text.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```/gms)) {
      if (language === "sh") {
        commands.push(body);
        continue;
      }
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), body);
    }
    const { stdout } = await promisify(execFile)("bash", ["-c", scriptOf(commands, port)], { cwd: folder, env: { PATH: process.env.PATH } });
    assert.match(stdout, OUTCOMES[guide]);
  });
}

test("every link in the docs leads to a file, and to a heading in it", () => {
  const anchorOf = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
  const broken = [];
  for (const page of ["README.md", "CHANGELOG.md", ...pages.map((name) => `docs/${name}`)]) {
    for (const [link, path, anchor] of readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
      const hasAnchor = () => [...readFileSync(target, "utf8").matchAll(/^#+ (.*)/gm)].some(([, heading]) => anchorOf(heading) === anchor);
      if (!existsSync(target) || (anchor && !hasAnchor())) broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});
