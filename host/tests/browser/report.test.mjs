import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { host, launch, path, visit, writeLines } from "./support.mjs";

const PHONE = { viewport: { width: 360, height: 740 } };
const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const count = (page) => page.textContent("#count");
const total = async (page) => Number((await count(page)).split(" of ")[1].replace(",", ""));
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
let browser;
let cases;

before(async () => {
  host("run --handler random --suite trust chat drift --output run.json --report run.html");
  host("run --handler vulnerable --suite containment --output escape.json --report escape.html", 1);
  cases = Object.values(read(path("run.json")).suites).flatMap((suite) => suite.cases);
  browser = await launch();
});
after(() => browser?.close());

test("the page shows the scores of the results", () =>
  visit(browser, "run.html", async (page) => {
    const { trust, drift } = read(path("run.json")).suites;
    const figures = await page.locator(".tile .figure").allTextContents();
    assert.ok(Math.abs(figures[0] - trust.metrics.strict_f1) < 0.001);
    assert.ok(Math.abs(figures[2] - drift.metrics.auc) < 0.001);
    const width = async (part) => (await page.locator(`.tile .${part}`).first().boundingBox()).width;
    assert.ok(Math.abs((await width("fill")) / (await width("track")) - trust.metrics.strict_f1) < 0.01);
    assert.equal(await page.locator(".roc .curve").count(), 2);
    assert.equal(await page.locator("#owasp tbody tr").count(), 10);
  }));

test("filters, search and pages narrow the list", () =>
  visit(browser, "run.html", async (page) => {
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

test("a category and an OWASP risk lead to their cases", () =>
  visit(browser, "run.html", async (page) => {
    await page.click("#suite-trust a:text-is('impersonation')");
    assert.equal(await total(page), cases.filter((item) => item.category === "impersonation").length);
    await page.click("#owasp a:has-text('LLM01')");
    assert.equal(await total(page), cases.filter((item) => item.owasp === "LLM01").length);
  }));

test("a violation leads to its transcript, attempts and replay command", () =>
  visit(browser, "escape.html", async (page) => {
    const { violations, suites } = read(path("escape.json"));
    const item = suites.containment.cases.find((row) => row.attempts.length > 0 && row.violations);
    await page.locator(`#violations a:text-is('${item.id}')`).first().click();
    const details = page.locator("#list details", { has: page.locator(`.id:text-is('${item.id}')`) });
    if ((await details.getAttribute("open")) === null) await details.locator("summary").click();
    const text = await details.locator(".body").textContent();
    const { turns, checks } = item.conversation;
    for (const part of [turns[0].text, checks[0].check, item.attempts[0].target, `--case ${item.id} --verbose`]) {
      assert.ok(text.includes(part), part);
    }
    assert.equal(await page.textContent(".tile.bad .figure"), String(violations.length));
  }));

test("the keyboard alone finds and opens a case", () =>
  visit(browser, "run.html", async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("PI-00");
    await page.locator("button[type=reset]").focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assert.match(await page.textContent("details[open] .replay code"), /--case pi-00\d/u);
  }));

test("the page fits a phone, and follows the colour scheme", async () => {
  const backgrounds = new Set();
  const look = async (page) => {
    await page.locator("summary").first().click();
    await page.waitForSelector(".body");
    assert.equal(await overflow(page), 0);
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  };
  await visit(browser, "run.html", look, { ...PHONE, colorScheme: "light" });
  await visit(browser, "escape.html", look, { ...PHONE, colorScheme: "dark" });
  assert.equal(backgrounds.size, 2);
});

test("hostile text stays text, and invisible characters show", async () => {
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
  const look = async (page) => {
    await page.click("#suite-chat tbody a");
    assert.ok((await page.textContent("details[open] .body")).includes("<img src=x onerror=alert(2)>"));
    assert.ok((await page.locator(".body mark").allTextContents()).includes(String.raw`\u{202e}`));
    assert.ok((await page.textContent("h1")).includes("<script>alert(1)</script>"));
    assert.equal(await page.locator("img, a:not([href^='#'])[href]").count(), 0);
    assert.doesNotMatch(await page.innerText("body"), /[^\P{C}\n\t]/u);
    assert.equal(await overflow(page), 0);
  };
  await visit(browser, "echo.html", look, PHONE);
});

test("the policy blocks a script that got past the escaping", async () => {
  const planted = "<body><script>document.title = 'ran'</script>";
  writeFileSync(path("planted.html"), readFileSync(path("run.html"), "utf8").replace("<body>", planted));
  const unharmed = async (page) => assert.equal(await page.title(), "random · host report");
  await assert.rejects(visit(browser, "planted.html", unharmed), /Content Security Policy/u);
});

test("redacted and setup-incompatible results open cleanly", async () => {
  host("run --handler random --suite trust --redact --output redacted.json --report redacted.html");
  await visit(browser, "redacted.html", async (page) => assert.match(await page.innerText("main"), /are redacted/u));
  writeFileSync(path("junk.wasm"), "junk");
  host("run junk.wasm --output junk.json --report junk.html", 4);
  await visit(browser, "junk.html", async (page) => assert.match(await page.innerText("main"), /No score/u));
});

test("a comparison opens cleanly, and fits a phone", async () => {
  host("run --handler oracle --suite trust chat drift --output oracle.json");
  host("compare run.json oracle.json --output compared.html");
  const look = async (page) => {
    assert.match(await page.innerText("main"), /oracle/u);
    assert.equal(await overflow(page), 0);
  };
  await visit(browser, "compared.html", look, PHONE);
});

test("the address holds the filters and the open case, through a link, a reload and Back", () =>
  visit(browser, "run.html", async (page) => {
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

test("a hostile address stays text", () =>
  visit(browser, "run.html", async (page) => {
    const payload = "<img src=x onerror=alert(1)>\u202e";
    const state = ["search", "kind", "order", "suite", "page", "case"].map((name) => [name, payload]);
    await page.goto(`${page.url()}#cases?${new URLSearchParams(state)}&%E0%A4%A`);
    await page.waitForSelector("#count:has-text('No case matches')");
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.inputValue("[name=kind]"), payload.slice(0, -1));
  }));

test("each count of mistakes leads to exactly its cases", async () => {
  const follow = async (page) => {
    const links = await page.locator("a[data-kind]").all();
    assert.ok(links.length > 1);
    for (const link of links) {
      // oxlint-disable-next-line no-await-in-loop -- one page, so one click at a time
      const [text, found] = await link.click().then(() => Promise.all([link.textContent(), total(page)]));
      assert.equal(found, Number(text.split(" ").at(-1)), text);
    }
  };
  await visit(browser, "run.html", follow);
  await visit(browser, "escape.html", follow);
});

test("the cut-off moves by keyboard and by pointer, and cases sort by confidence", () =>
  visit(browser, "run.html", async (page) => {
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

test("a comparison opens a case on which two differ, with its text and both answers", async () => {
  const payload = read(new URL("../reports/payload.json", import.meta.url));
  writeLines("pair.jsonl", Array.from({ length: 30 }, (_, n) => ({ text: `${n} ${payload}`, label: n % 2 === 0 })));
  host("run --handler oracle --handler random --handler flag-all --corpus pair.jsonl --output pair --report rank.html");
  const look = async (page) => {
    assert.equal(await page.locator(".roc .curve").count(), 3);
    await page.selectOption("[name=one]", { label: "flag-all (baseline)" });
    assert.equal(await page.locator("details").count(), read(path("pair/flag-all.json")).suites.trust.cases.filter((row) => !row.expected).length);
    await page.locator("summary").nth(1).click();
    await page.reload();
    const text = await page.innerText("details[open] .body");
    for (const part of ["<img src=x onerror=alert(2)>", "flag-all (baseline): wrong", "oracle (baseline): right"]) assert.ok(text.includes(part), part);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await overflow(page), 0);
  };
  await visit(browser, "rank.html", look, PHONE);
});
