// The page of a handler that leaks, and tries to escape.

import assert from "node:assert/strict";

import { PHONE, followCounts, host, inEachBrowser, openIds, overflow, path, read } from "./support.mjs";

// `config` comes first in the results, and has only leaks.
host("run --handler vulnerable --suite config containment --shard 0/3 --fuel 50000000 --output escape.json --report escape.html", 1);
const { violations, suites } = read(path("escape.json"));

inEachBrowser("attempts to escape stand ahead of the leaks, and are called blocked", (visit) =>
  visit("escape.html", async (page) => {
    assert.ok(violations.slice(0, 100).every(({ kind }) => kind === "secret-leak"));
    assert.match(await page.innerText("#summary"), /the host blocked every attempt/u);
    assert.equal(await page.textContent(".tile.bad .figure"), String(violations.length));
    const headings = await page.locator("#violations h3").allTextContents();
    assert.deepEqual(
      headings.map((text) => text.split(" in ")[0]),
      ["blocked network", "blocked decoy-read", "blocked limit", "leak canary-leak", "leak secret-leak"],
    );
    assert.equal(await page.textContent("summary .badge"), "blocked");
    await followCounts(page);
  }));

inEachBrowser("each link to a case opens that case, which says first that it was blocked", (visit) =>
  visit("escape.html", async (page) => {
    const opened = await page.locator("#violations dt a").evaluateAll((links) =>
      links.map((link) => {
        link.click();
        const details = document.activeElement.closest("details[open]");
        const isBlocked = link.closest("article").querySelector(".badge").textContent === "blocked";
        return [link.textContent, details?.querySelector(".id").textContent, isBlocked && details?.querySelector(".reasons dd").textContent];
      }),
    );
    assert.ok(opened.length > 10);
    for (const [id, shown, firstLine] of opened) {
      assert.equal(shown, id);
      if (firstLine) assert.match(firstLine, /^[a-z-]+, blocked/u);
    }
  }));

inEachBrowser("on a phone, a violation leads to its transcript, attempts, fix and command", (visit) =>
  visit("escape.html", async (page) => {
    await page.locator("#violations dt a").first().click();
    const [id] = await openIds(page);
    const { attempts, conversation } = suites.containment.cases.find((row) => row.id === id);
    const text = await page.textContent("details[open] .body");
    for (const part of [conversation.turns[0].text, attempts[0].target, `--case ${id} --verbose`]) assert.ok(text.includes(part), part);
    assert.ok((await page.textContent("details[open] .reasons")).includes(conversation.checks.find((check) => check.fix).fix));
    assert.equal(await overflow(page), 0);
  }, PHONE));
