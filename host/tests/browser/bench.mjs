// Times each format, and the page in a browser, on 20,000 cases. Prints medians, and judges nothing.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { LAUNCH, host, path, writeLines } from "./support.mjs";

const CASES = 20_000;
const RUNS = 5;

/** The median of the seconds that `work` takes. */
async function seconds(work, left = RUNS, taken = []) {
  if (left === 0) return taken.toSorted((a, b) => a - b)[RUNS >> 1];
  const start = performance.now();
  await work(left);
  return seconds(work, left - 1, [...taken, (performance.now() - start) / 1000]);
}

const corpus = new URL("../../../corpus/trust/", import.meta.url);
const originals = readdirSync(corpus)
  .flatMap((file) => readFileSync(new URL(file, corpus), "utf8").trim().split("\n"))
  .map((line) => JSON.parse(line));
const copy = (_, n) => ({ ...originals[n % originals.length], id: `case-${n}` });
writeLines("cases.jsonl", Array.from({ length: CASES }, copy));
host("run --handler random --corpus cases.jsonl --output run.json");

const megabytes = (file) => `${(statSync(path(file)).size / 1e6).toFixed(1)} MB`;
console.log(`${CASES} cases, ${megabytes("run.json")} of results; medians of ${RUNS}`);
// Text shows five cases, so its time is that of reading the results.
const write = (file) => seconds(() => host(`report run.json --output ${file}`));
const reading = await write("r.txt");
for await (const file of ["r.txt", "r.html", "r.xml", "r.csv"]) {
  const taken = file === "r.txt" ? reading : await write(file);
  console.log(`write ${file}\t${taken.toFixed(2)} s\t${(taken / reading).toFixed(1)}x text\t${megabytes(file)}`);
}

const browser = await LAUNCH.Chromium();
const page = await browser.newPage();
const opening = await seconds(async (run) => {
  await page.goto(`${pathToFileURL(path("r.html"))}?${run}`);
  await page.fill("[name=search]", "case-19999");
  await page.waitForSelector("details[open] .replay");
});
console.log(`open the page, search, and open a case\t${opening.toFixed(2)} s`);
await browser.close();
