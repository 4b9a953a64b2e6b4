// The page that compares handlers.

import assert from "node:assert/strict";

import { PHONE, host, inEachBrowser, openIds, overflow, read, writeLines } from "./support.mjs";

const payload = read(new URL("../reports/payload.json", import.meta.url));
writeLines("pair.jsonl", Array.from({ length: 30 }, (_, n) => ({ text: `${n} ${payload}`, label: n % 2 === 0 })));
host("run --handler random --handler oracle --handler flag-all --corpus pair.jsonl --output pair --report rank.html");

inEachBrowser("a comparison opens the cases on which two differ, with their text and both answers", (visit) =>
  visit("rank.html", async (page) => {
    assert.equal(await page.locator(".roc .curve").count(), 3);
    await page.selectOption("[name=one]", { label: "flag-all (baseline)" });
    assert.match(await page.textContent("[role=status]"), /right on 0 and wrong on 15\. oracle .* better, beyond chance/u);
    assert.equal(await page.locator("details").count(), 15);
    assert.doesNotMatch(await page.innerText("main"), /fixed|broke/u);
    await page.locator("summary").nth(1).click();
    await page.locator("summary").nth(0).click();
    await page.locator("summary").nth(0).click();
    await page.reload();
    const text = await page.innerText("details[open] .body");
    for (const part of ["<img src=x onerror=alert(2)>", "flag-all (baseline): wrong", "oracle (baseline): right"]) assert.ok(text.includes(part), part);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await overflow(page), 0);
  }, PHONE));

inEachBrowser("a comparison leads to a case on its handler's page, whose command runs that handler", (visit) =>
  visit("rank.html", async (page) => {
    assert.equal(await page.locator("#pages a").count(), 3);
    await page.locator("summary").first().click();
    const ids = await openIds(page);
    await page.locator("details[open] .card.good a").click();
    await page.waitForSelector("#cases details[open]");
    assert.deepEqual([await page.textContent("h1"), await openIds(page)], ["oracle", ids]);
    assert.match(await page.textContent("details[open] .replay code"), /^host run --handler oracle --case /u);
  }));

inEachBrowser(
  "`host compare` links to the pages of these very results, wherever they lie",
  (visit) =>
    visit("elsewhere/again.html", async (page) => {
      assert.deepEqual(await page.locator("#pages a").allTextContents(), ["oracle"]);
      await page.click("td a:text-is('oracle (baseline)')");
      await page.waitForSelector("h1:text-is('oracle')");
    }),
  () => {
    host("report pair/oracle.json --output pair/a:b#c.html");
    host("run --handler random --corpus pair.jsonl --seed 1 --output other.json --report pair/random.html");
    host("compare pair/random.json pair/oracle.json --output elsewhere/again.html");
  },
);

inEachBrowser(
  "among many handlers, a pair that was not tested against chance says so",
  (visit) =>
    visit("many.html", async (page) => {
      assert.match(await page.textContent("[role=status]"), /beyond chance/u);
      await page.selectOption("[name=other]", "5");
      assert.match(await page.textContent("[role=status]"), /give these two to host compare/u);
    }),
  () => host(`compare pair/oracle.json ${"pair/flag-all.json ".repeat(8)}--output many.html`),
);
