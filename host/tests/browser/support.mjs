// Runs `host` in a scratch folder, and opens its pages in headless browsers.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

// scripts/test-browser installs the driver outside the checkout, and names it in NODE_PATH.
const { chromium, firefox } = createRequire(import.meta.url)("playwright-core");

const folder = mkdtempSync(join(tmpdir(), "host-browser-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const path = (name) => join(folder, name);

const folderUrl = pathToFileURL(path("/")).href;
export const read = (file) => JSON.parse(readFileSync(file, "utf8"));
export const PHONE = { width: 360, height: 740 };
const DESKTOP = { width: 1280, height: 720 };
export const count = (page) => page.textContent("#count");
export const total = async (page) => Number((await count(page)).split(" of ")[1].replace(",", ""));
export const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
export const openIds = (page) => page.locator("details[open] .id").allTextContents();

/** Each link that ends in a count, or reads "in N cases", must lead to that many cases. */
export async function followCounts(page) {
  const found = await page.locator("a[data-kind]").evaluateAll((links) =>
    links.map((link) => {
      link.click();
      return [link.textContent.match(/(\d+)( cases?)?$/u)[1], document.querySelector("#count").textContent.split(" of ")[1], link.href];
    }),
  );
  assert.ok(found.length > 1);
  for (const [promised, listed, address] of found) assert.equal(listed?.replace(",", ""), promised, address);
}

export function host(words, code = 0) {
  const env = { HOST_CACHE_DIR: path("cache"), ...process.env };
  const ran = spawnSync(process.env.HOST_BIN, words.split(" "), { cwd: folder, env, encoding: "utf8" });
  assert.equal(ran.status, code, ran.error ?? ran.stderr);
}

export function writeLines(name, rows) {
  writeFileSync(path(name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

/** Firefox then looks up no name, and has nothing to send or fetch. The driver turns off the rest. */
const OFFLINE = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.push.connection.enabled": false,
  "app.normandy.enabled": false,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
  "toolkit.telemetry.server": "",
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
};

/** Chromium gets the light colours. */
const DARK = { "layout.css.prefers-color-scheme.content-override": 0 };

export const LAUNCH = {
  Chromium: () =>
    chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"] }),
  // This channel speaks WebDriver BiDi, and so needs no patched build.
  Firefox: () => firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX, firefoxUserPrefs: { ...OFFLINE, ...DARK } }),
};

/** One tab in each browser, since a new one costs more than most tests. */
const tabs = new Map();

async function openTab(launch) {
  const browser = await launch();
  const page = await browser.newPage();
  const trouble = [];
  page.setDefaultTimeout(15_000);
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("request", (request) => {
    const isOurs = request.url() === "data:," || (request.isNavigationRequest() && request.url().startsWith(folderUrl));
    if (!isOurs) trouble.push(request.url());
  });
  page.on("dialog", (dialog) => {
    trouble.push(`a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  return { browser, page, trouble };
}

export function closeBrowsers() {
  return Promise.all([...tabs.values()].map(async (tab) => (await tab).browser.close()));
}

/**
 * A test in each browser. `prepare` runs once, and makes the pages.
 * `body` gets `visit(name, use, viewport)`, and what `prepare` returned.
 */
export function inEachBrowser(title, body, prepare = () => {}) {
  test(title, { concurrency: true }, async (context) => {
    const prepared = await prepare();
    const inOne = ([name, launch]) =>
      context.test(name, async () => {
        if (!tabs.has(name)) tabs.set(name, openTab(launch));
        const tab = await tabs.get(name);
        await body((...rest) => visit(tab, ...rest), prepared);
      });
    await Promise.all(Object.entries(LAUNCH).map(inOne));
  });
}

/** Hands the page to `use`, and fails on any console message, error, dialog or request for more than a page. */
async function visit({ page, trouble }, name, use, viewport = DESKTOP) {
  // Otherwise an address that differs only after its # would load nothing.
  await page.goto("about:blank");
  await page.setViewportSize(viewport);
  trouble.length = 0;
  await page.goto(folderUrl + name);
  await use(page);
  assert.deepEqual(trouble, []);
}
