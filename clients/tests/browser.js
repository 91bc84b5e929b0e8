import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Returns a function that opens a page. The test fails if one throws, or asks for anything from elsewhere. */
export async function open(t) {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const faults = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  return async (url, options) => {
    const page = await browser.newPage(options);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => /^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()));
    await page.goto(url);
    return page;
  };
}

/** Saves a picture in the directory that SCREENSHOTS names, if it names one. */
export const screenshot = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
