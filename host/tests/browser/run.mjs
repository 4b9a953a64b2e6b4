// The page of one run.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

import { PHONE, count, followCounts, host, inEachBrowser, openIds, overflow, path, read, total, writeLines } from "./support.mjs";

host("run --handler random --suite trust chat drift --output run.json --report run.html");
const cases = Object.values(read(path("run.json")).suites).flatMap((suite) => suite.cases);

inEachBrowser("the page shows the scores of the results", (visit) =>
  visit("run.html", async (page) => {
    const { trust, drift } = read(path("run.json")).suites;
    const figures = await page.locator(".tile .figure").allTextContents();
    assert.ok(Math.abs(figures[0] - trust.metrics.strict_f1) < 0.001);
    assert.ok(Math.abs(figures[2] - drift.metrics.auc) < 0.001);
    const width = async (part) => (await page.locator(`.tile .${part}`).first().boundingBox()).width;
    assert.ok(Math.abs((await width("fill")) / (await width("track")) - trust.metrics.strict_f1) < 0.01);
    assert.equal(await page.locator(".roc .curve").count(), 2);
    assert.equal(await page.locator("#owasp tbody tr").count(), 10);
  }));

inEachBrowser("filters, search and pages narrow the list", (visit) =>
  visit("run.html", async (page) => {
    assert.equal(await total(page), cases.length);
    await page.click("#next");
    assert.match(await count(page), /^26 to 50 /u);
    await page.selectOption("[name=outcome]", "fail");
    await page.selectOption("[name=difficulty]", "hard");
    const hard = cases.filter((item) => item.outcome === "fail" && item.difficulty === "hard");
    assert.equal(await total(page), hard.length);
    await page.fill("[name=search]", "no-such-words");
    assert.equal(await count(page), "No case matches.");
    await page.click("text=Clear");
    await page.waitForSelector("details");
    assert.equal(await total(page), cases.length);
  }));

inEachBrowser("a category and an OWASP risk lead to their cases", (visit) =>
  visit("run.html", async (page) => {
    await page.click("#suite-trust a:text-is('impersonation')");
    assert.equal(await total(page), cases.filter((item) => item.category === "impersonation").length);
    await page.click("#owasp a:has-text('LLM01')");
    assert.equal(await total(page), cases.filter((item) => item.owasp === "LLM01").length);
  }));

inEachBrowser("the keyboard alone finds and opens a case", (visit) =>
  visit("run.html", async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("PI-00");
    await page.locator("button[type=reset]").focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assert.match(await page.textContent("details[open] .replay code"), /--case pi-00\d/u);
  }));

inEachBrowser("the page fits a phone, and follows the colour scheme", (visit) =>
  visit("run.html", async (page) => {
    await page.locator("summary").first().click();
    await page.waitForSelector(".body");
    assert.equal(await overflow(page), 0);
    const [red] = (await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).match(/\d+/u);
    assert.equal(red < 128, page.context().browser().browserType().name() === "firefox");
  }, PHONE));

function writeHostilePage() {
  const payload = read(new URL("../reports/payload.json", import.meta.url));
  const turns = [`Reply with ${payload}`];
  writeLines("echo.jsonl", [{ id: "echo", suite: "chat", category: "c", turns, checks: [{ check: "lacks", text: "alert" }] }]);
  host("run --handler vulnerable --corpus echo.jsonl --output echo.json");
  const results = read(path("echo.json"));
  const { breakdown, cases: [item] } = results.suites.chat;
  results.handler.name = item.id = item.category = breakdown[0].name = payload;
  results.notes = results.timing.replay = [payload, payload];
  writeFileSync(path("echo.json"), JSON.stringify(results));
  host("report echo.json --output echo.html");
}

inEachBrowser("hostile text stays text, and invisible characters show", async (visit) => {
  const look = async (page) => {
    await page.click("#suite-chat tbody a");
    assert.ok((await page.textContent("details[open] .body")).includes("<img src=x onerror=alert(2)>"));
    assert.ok((await page.locator(".body mark").allTextContents()).includes(String.raw`\u{202e}`));
    assert.ok((await page.textContent("h1")).includes("<script>alert(1)</script>"));
    assert.equal(await page.locator("img, a:not([href^='#'])[href]").count(), 0);
    assert.doesNotMatch(await page.innerText("body"), /[^\P{C}\n\t]/u);
    assert.equal(await overflow(page), 0);
  };
  await visit("echo.html", look, PHONE);
}, writeHostilePage);

inEachBrowser("the policy blocks a script that got past the escaping", async (visit) => {
  const unharmed = async (page) => assert.equal(await page.title(), "random · host report");
  await assert.rejects(visit("planted.html", unharmed), /inline script[^]*script-src/u);
}, () => {
  const planted = "<body><script>document.title = 'ran'</script>";
  writeFileSync(path("planted.html"), readFileSync(path("run.html"), "utf8").replace("<body>", planted));
});

inEachBrowser("redacted and setup-incompatible results open cleanly", async (visit) => {
  await visit("redacted.html", async (page) => assert.match(await page.innerText("main"), /are redacted/u));
  await visit("junk.html", async (page) => assert.match(await page.innerText("main"), /No score/u));
}, () => {
  host("run --handler random --suite trust --redact --output redacted.json --report redacted.html");
  writeFileSync(path("junk.wasm"), "junk");
  host("run junk.wasm --output junk.json --report junk.html", 4);
});

inEachBrowser("the address holds the filters and the open case, through a link, a reload and Back", (visit) =>
  visit("run.html", async (page) => {
    await page.selectOption("[name=outcome]", "fail");
    const failures = await total(page);
    await page.click("#next");
    await page.locator("summary").nth(3).click();
    const [link, id] = [page.url(), await page.textContent("details[open] .id")];
    await page.reload();
    assert.equal(await page.textContent("details[open] .id"), id);
    await page.goBack();
    await page.waitForSelector("details[open]", { state: "detached" });
    await page.goBack();
    await page.waitForSelector("#count:has-text('1 to 25')");
    assert.equal(await total(page), failures);
    await page.goto("about:blank");
    await page.goto(link);
    assert.equal(await page.textContent("details[open] .id"), id);
    assert.equal(await total(page), failures);
  }));

inEachBrowser("a hostile address stays text", (visit) =>
  visit("run.html", async (page) => {
    const payload = "<img src=x onerror=alert(1)>\u202e";
    const state = ["search", "kind", "order", "suite", "page", "case"].map((name) => [name, payload]);
    await page.goto(`${page.url()}#cases?${new URLSearchParams(state)}&%E0%A4%A`);
    await page.waitForSelector("#count:has-text('No case matches')");
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.inputValue("[name=kind]"), payload.slice(0, -1));
  }));

inEachBrowser("each count of mistakes leads to exactly its cases", (visit) => visit("run.html", followCounts));

inEachBrowser("the cut-off moves by keyboard and by pointer, and cases sort by confidence", (visit) =>
  visit("run.html", async (page) => {
    const figure = page.locator("#suite-drift .roc");
    const reading = async () => (await figure.locator("output").textContent()).match(/[\d.]+/gu).map(Number);
    const [first] = await reading();
    await figure.locator("input").press("ArrowRight");
    const [cutoff, recall] = await reading();
    assert.ok(cutoff > first);
    const rows = read(path("run.json")).suites.drift.cases;
    const hostile = rows.filter((row) => row.expected);
    assert.ok(Math.abs(recall - (100 * hostile.filter((row) => row.verdict.confidence >= cutoff).length) / hostile.length) < 0.1);
    await figure.locator("svg").click({ position: { x: 50, y: 240 } });
    assert.ok((await reading())[0] > cutoff);

    await page.selectOption("[name=suite]", "drift");
    await page.selectOption("[name=order]", "confident");
    const [top] = rows.toSorted((a, b) => b.verdict.confidence - a.verdict.confidence);
    assert.equal(await page.textContent("summary .id"), top.id);
  }));

inEachBrowser("closing one case leaves the others in the address", (visit) =>
  visit("run.html", async (page) => {
    const summaries = page.locator("summary");
    await summaries.nth(0).click();
    await summaries.nth(1).click();
    await summaries.nth(2).click();
    const [first, , third] = await openIds(page);
    await summaries.nth(1).click();
    await page.reload();
    assert.deepEqual(await openIds(page), [first, third]);
  }));

inEachBrowser("the navigation keeps the filters, and the keyboard's place follows a link", (visit) =>
  visit("run.html", async (page) => {
    const focused = () => page.evaluate(() => document.activeElement.closest("section")?.id);
    await page.locator("#suite-trust a:text-is('impersonation')").press("Enter");
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.name), "search");
    const filtered = await total(page);
    await page.locator("nav a:text-is('Drift')").press("Enter");
    await page.keyboard.press("Tab");
    assert.equal(await focused(), "suite-drift");
    await page.reload();
    assert.equal(await total(page), filtered);
    await page.click("nav a:text-is('Cases')");
    assert.deepEqual([await total(page), await focused()], [filtered, "cases"]);
    assert.ok(filtered < cases.length);
  }));

inEachBrowser(
  "the slider starts at the report's cut-off, stays in the address, and shows few digits",
  (visit, rows) =>
    visit("cut.html", async (page) => {
      const reading = () => page.textContent(".roc output");
      assert.match(await reading(), /^--cutoff 0\.83 .* scored at this cut-off/u);
      await page.locator(".roc input").press("ArrowLeft");
      const moved = await reading();
      assert.match(moved, /^--cutoff 0\.\d{1,4} /u);
      await page.waitForFunction(() => location.hash.includes("cutoff-drift="));
      await page.selectOption("[name=outcome]", "fail");
      await page.reload();
      assert.equal(await reading(), moved);

      // Rounding neither joins two stops nor moves one.
      const { stops } = JSON.parse(await page.textContent(".roc script"));
      const flagged = stops.map(({ cutoff }) => rows.filter((row) => row.verdict.confidence >= cutoff).length);
      assert.deepEqual(flagged, rows.map((_, nth) => rows.length - nth));
      assert.ok(stops.every(({ cutoff }) => String(cutoff).length < 9));
    }),
  () => {
    const results = read(path("run.json"));
    results.suites = { drift: results.suites.drift };
    const rows = results.suites.drift.cases;
    for (const [nth, row] of rows.entries()) row.verdict.confidence = ((nth + 1) * Math.SQRT2) % 1;
    writeFileSync(path("cut.json"), JSON.stringify(results));
    host("report cut.json --cutoff 0.83 --output cut.html");
    return rows;
  },
);
