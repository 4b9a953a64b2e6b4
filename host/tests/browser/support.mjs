// Runs `host` in a scratch folder, and opens its pages in headless Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

// scripts/test-browser installs the driver outside the checkout, and names it in NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");

const folder = mkdtempSync(join(tmpdir(), "host-browser-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const path = (name) => join(folder, name);

export function host(words, code = 0) {
  const env = { HOST_CACHE_DIR: path("cache"), ...process.env };
  const ran = spawnSync(process.env.HOST_BIN, words.split(" "), { cwd: folder, env, encoding: "utf8" });
  assert.equal(ran.status, code, ran.error ?? ran.stderr);
}

export function writeLines(name, rows) {
  writeFileSync(path(name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

export function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

/** Hands the page to `use`, and fails on any console message, error, dialog or request. */
export async function visit(browser, name, use, options = {}) {
  const page = await browser.newPage(options);
  const url = pathToFileURL(path(name)).href;
  const trouble = [];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("request", (request) => request.url().split("#")[0] === url || trouble.push(request.url()));
  page.on("dialog", (dialog) => {
    trouble.push(`a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  try {
    await page.goto(url);
    await use(page);
    assert.deepEqual(trouble, []);
  } finally {
    await page.close();
  }
}
