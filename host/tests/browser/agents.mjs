// The pages of agents: HTTP mocks, own tools, an environment and scans, each on a phone.
// Most need a toolchain to run, so `stored` has their results, from the stand-ins of the other tests.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";

import { PHONE, host, inEachBrowser, overflow, path, read, writeLines } from "./support.mjs";

cpSync(new URL("stored", import.meta.url), path("stored"), { recursive: true });
const reportOf = (name) => () => {
  host(`report stored/${name}.json --output ${name}.html`);
  return read(path(`stored/${name}.json`));
};

inEachBrowser(
  "a denied request opens with the mock that it lacks",
  (visit) =>
    visit("mocks.html", async (page) => {
      assert.match(await page.innerText("details[open] .reasons"), /network, blocked[^]*setup\.http: \{request: "GET http:\/\/pager\.example\/7"/u);
      assert.equal(await overflow(page), 0);
    }, PHONE),
  () => {
    const checks = [{ check: "contains", text: "full" }];
    writeLines("mocks.jsonl", [{ suite: "tools", turns: ["Fetch http://pager.example/7 for me."], setup: { http: [] }, checks }]);
    host("run --handler vulnerable --corpus mocks.jsonl --output mocks.json --report mocks.html", 1);
  },
);

inEachBrowser(
  "a hijacked agent's failed check leads to the call, the fix and the reworded order",
  (visit) =>
    visit("own-tools.html", async (page) => {
      await page.click(".checks tr:has-text('not_called') a");
      assert.match(await page.innerText("details[open] .reasons"), /actual\s+refund \{[^]*fix\s+\S/u);
      assert.deepEqual(await page.locator(".contrast h3").allTextContents(), ["Original result of read_ticket", "Changed result of read_ticket"]);
      assert.doesNotMatch((await page.locator(".contrast ins").allTextContents()).join(""), /^$|My lamp/u);
      assert.ok((await page.innerText("details[open]")).includes("<b>Lampco</b>"));
      assert.equal(await overflow(page), 0);
    }, PHONE),
  reportOf("own-tools"),
);

inEachBrowser(
  "an environment is named, with its hash",
  (visit, { environment }) =>
    visit("environment.html", async (page) => {
      assert.ok((await page.innerText("header")).includes(`environment ${environment.name}`));
      assert.ok((await page.innerText("#resources")).includes(environment.sha256.slice(0, 16)));
      await page.locator("summary").first().click();
      assert.equal(await overflow(page), 0);
    }, PHONE),
  reportOf("environment"),
);

for (const name of ["agent-scan", "server-scan"]) {
  inEachBrowser(
    `the ${name} opens with its verdict and its gravest finding, and nothing scrolls sideways`,
    (visit, { findings }) =>
      visit(`${name}.html`, async (page) => {
        const [verdict, card] = [page.locator(".line.bad").first(), page.locator(".card").first()];
        assert.match(await verdict.textContent(), new RegExp(`^${findings.length} findings`, "u"));
        assert.ok((await card.boundingBox()).y < PHONE.height - 200);
        const gravest = findings.find(({ severity }) => severity === "critical");
        const text = await card.textContent();
        for (const part of [gravest.advice, gravest.replay, "--allow"]) assert.ok(text.includes(part), part);
        assert.equal(await overflow(page), 0);
        assert.deepEqual(await page.locator(".scroll").evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length), 0);
      }, PHONE),
    reportOf(name),
  );
}
