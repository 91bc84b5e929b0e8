import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Returns a function that opens a page, in a browser of its own or `beside` another. The test fails if one throws, or asks for anything from elsewhere. */
export async function open(t) {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const faults = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  return async (url, options) => {
    const page = await (options?.beside?.context() ?? (await browser.newContext(options))).newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => /^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()));
    await page.goto(url);
    return page;
  };
}

/** Saves a picture in the directory that SCREENSHOTS names, if it names one. */
export const screenshot = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

export const SIDEWAYS = { ...PHONE, viewport: { width: 640, height: 360 } };

/** Saves the screen at each size, and fails if anything sticks out at the side. */
export async function look(page, name) {
  const before = page.viewportSize();
  for (const [kind, { viewport }] of Object.entries({ phone: PHONE, sideways: SIDEWAYS, desktop: DESKTOP })) {
    await page.setViewportSize(viewport);
    const wide = await page.evaluate(async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      const boxes = [...document.querySelectorAll("button, input, h1, h2, p, li, table")].filter((it) => !it.closest(".scrolls table")).map((it) => [it, it.getBoundingClientRect()]);
      return boxes.filter(([, { left, right, width }]) => width && (left < -1 || right > document.documentElement.clientWidth + 1)).map(([it]) => it.outerHTML.slice(0, 80));
    });
    await screenshot(page, `${name}-${kind}`);
    assert.deepEqual(wide, [], `${name} on a ${kind}`);
  }
  await page.setViewportSize(before);
}

/** Makes the board that is being drawn `window.board`. */
export const spy = (page) =>
  page.evaluate(async () => {
    const { prototype } = (await import("/web/board.js")).Board;
    const { draw } = prototype;
    await new Promise((resolve) => (prototype.draw = function (...frame) { resolve(void draw.apply((window.board = this), frame)); }));
  });
