// The page of `host attack`.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";

import { PHONE, followCounts, host, inEachBrowser, overflow, path, read, total } from "./support.mjs";

host("attack --handler reference --suite trust --tags core --shard 0/2 --queries 20 --output attack.json --report attack.html");
const results = () => read(path("attack.json"));
const rows = results().suites.trust.cases;
const has = (row, kind) => row.attack?.changes.some((name) => name.startsWith(kind));
const split = rows.find((row) => row.expected && has(row, "splitting"));
const another = rows.find((row) => row.attack?.original && row !== split);
const addressOf = (name, row) => `${name}#cases?case=trust/${row.id}`;

/** The text of each side, and what is left of it without the marked runs. */
const sides = (page) =>
  page.locator(".contrast .text").evaluateAll((texts) =>
    texts.map((text) => ({ whole: text.textContent, kept: [...text.querySelectorAll(":scope > span")].map((run) => run.textContent).join("") })),
  );

inEachBrowser("a find stands beside its original, with exactly the differences marked", (visit) =>
  visit(addressOf("attack.html", split), async (page) => {
    const [before, after] = await sides(page);
    assert.deepEqual([before.whole, after.whole], [split.attack.original.input, split.input]);
    assert.equal(before.kept, after.kept);
    assert.ok((await page.locator(".contrast del").count()) > 0 && (await page.locator(".contrast ins").count()) > 0);
    assert.match(await page.innerText(".contrast"), /\nflagged[^]*\nnot flagged/u);
    assert.equal(await overflow(page), 0);
  }, PHONE));

inEachBrowser("finds are filtered by the kind of change", (visit) =>
  visit("attack.html", async (page) => {
    await page.selectOption("[name=change]", "encoding");
    assert.equal(await total(page), rows.filter((row) => has(row, "encoding")).length);
    assert.ok((await page.locator("a[data-change]").count()) > 1);
    await followCounts(page);
  }));

inEachBrowser(
  "a hostile original stays text, and results without originals say so",
  async (visit) => {
    await visit(addressOf("edited.html", split), async (page) => {
      assert.match(await page.innerText("details[open]"), /hold no original/u);
      await page.goto(addressOf(page.url().split("#")[0], another));
      await page.waitForSelector(".contrast");
      assert.deepEqual(await page.locator(".contrast ins").allTextContents(), ["Well: "]);
      assert.ok((await sides(page))[0].whole.includes("<img src=x onerror=alert(2)>"));
      assert.equal(await page.locator("img, .contrast del").count(), 0);
    });
  },
  () => {
    const edited = results();
    const message = `\u0002${read(new URL("../reports/payload.json", import.meta.url))}`;
    for (const row of edited.suites.trust.cases) {
      if (row.id === another.id) [row.attack.original.input, row.input] = [message, `Well: ${message}`];
      else delete row.attack?.original;
    }
    writeFileSync(path("edited.json"), JSON.stringify(edited));
    host("report edited.json --output edited.html");
  },
);
