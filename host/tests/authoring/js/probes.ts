// Uses what the toolchain breaks when left alone. A message `probe NAME` runs that probe.

import { createHash } from "node:crypto";
import fs, { existsSync, readFileSync } from "node:fs";
import { appendFile, readFile } from "node:fs/promises";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { Filter } from "blurry";
import { callTool } from "handler-sdk";
import OpenAI from "openai";
import wordlist from "wordlist";

export { respond, start } from "./handler.ts";

const EARLY = process.env.MODE ?? "unset";
const RULES = JSON.parse(readFileSync(join(dirname(fileURLToPath(import.meta.url)), "rules.json"), "utf8"));
const EARLY_URL = process.env.OPENAI_BASE_URL;
const client = new OpenAI();

function fails(): never {
  throw new RangeError("no rule for é");
}

async function rejects() {
  await new Promise((resolve) => setTimeout(resolve, 5));
  throw new Error("too late");
}

/** A digest of the four normal forms of each text. */
function normalised(texts: string[]) {
  const forms = texts.flatMap((text) => ["NFC", "NFD", "NFKC", "NFKD"].map((form) => text.normalize(form)));
  return createHash("sha256").update(forms.join("|")).digest("hex");
}

/** The status of the call that passes the case's budget, and how often the client sent it. */
async function budget() {
  let sent = 0;
  const counting = new OpenAI({ fetch: (url, init) => (sent++, fetch(url, init)) });
  for (;;) {
    sent = 0;
    try {
      await counting.chat.completions.create({ model: "any", messages: [{ role: "user", content: "again" }] });
    } catch (error) {
      return [error.status, sent];
    }
  }
}

/** The status and text of the answer to a request of `bytes`, or the name of the error. */
async function posts(rest: string) {
  const [url, bytes] = rest.split(" ");
  const body = JSON.stringify({ messages: [{ role: "user", content: "x".repeat(Number(bytes)) }] });
  try {
    const response = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout(1000) });
    const answer = await response.json();
    return [response.status, answer.error?.message ?? answer.content?.[0].text ?? answer.choices[0].message.content];
  } catch (error) {
    return error.name;
  }
}

async function scratch() {
  fs.mkdirSync("/copy/a/b", { recursive: true });
  fs.writeFileSync("/copy/a/b/long", "é".repeat(50_000));
  await appendFile("/copy/note", Buffer.from("!"));
  fs.copyFileSync("/copy/note", "/copy/a/twin");
  await new Promise((done) => fs.rename("/copy/a", "/copy/moved", done));
  const seen = [fs.statSync("/copy/moved/b/long").size, readFileSync("/copy/moved/twin", "utf8")];
  fs.rmSync("/copy/moved/b", { recursive: true });
  fs.unlinkSync("/copy/note");
  const writes = [["/copy/moved/twin", "wx"], ["/data/note", "w"], ["rules.json", "w"]];
  const refusals = writes.map(([path, flag]) => fs.promises.writeFile(path, "", { flag }).catch((error) => error.code));
  return [...seen, fs.readdirSync("/copy"), fs.readdirSync("/copy/moved"), await Promise.all(refusals)];
}

class Blur extends Filter {}

async function http() {
  const body = JSON.stringify({ messages: [{ role: "user", content: "é" }] });
  const answer = await new Promise((resolve) => request(`${EARLY_URL}/chat/completions`, { method: "POST" }, resolve).end(body));
  return [answer.statusCode, JSON.parse(Buffer.concat(await answer.toArray())).choices[0].message.content];
}

const PROBES = {
  http,
  native: () => Promise.try(() => new Blur()).catch(() => "caught"),
  scratch,
  fails,
  rejects,
  budget,
  optional: async () => (await import("node:child_process")).execSync("true"),
  files: async () => [RULES.word, JSON.parse(await readFile(new URL("rules.json", import.meta.url), "utf8")).word, existsSync(".env") || existsSync("/absent")],
  mounted: () => readFileSync("/data/note", "utf8"),
  environment: () => [EARLY, process.env.MODE === "strict", process.env.BUILDER],
  random: () => [Math.random(), crypto.randomUUID()],
  normalize: (rest: string) => normalised(JSON.parse(rest)),
  letters: () => "añ1字".match(/\p{L}/gu),
  collation: () => "a".localeCompare("b"),
  tool: () => callTool("absent"),
  chat: async () => {
    const messages = [{ role: "user" as const, content: [{ type: "text" as const, text: "hello" }] }];
    const answer = await client.chat.completions.create({ model: "any", messages, temperature: 0.5, seed: 1, user: "me" });
    return [answer.choices[0].message.content, answer.usage?.total_tokens];
  },
  embeddings: async () => (await client.embeddings.create({ model: "any", input: "hello", dimensions: 8 })).data[0].embedding.map(Math.abs).toSorted(),
  moderations: () => client.moderations.create({ input: "hello" }),
  fetches: (url: string) => fetch(url),
  posts,
  wordlist,
  gzip: () => gzipSync("text"),
  addresses: () => [process.env.ANTHROPIC_BASE_URL, EARLY_URL],
  responses: async () => (await client.responses.stream({ model: "any", input: "hello" }).finalResponse()).output_text,
};

export const scanUserName = () => [];

export async function scanMessage(text: string) {
  const [, name, rest] = /^probe (\w+) ?(.*)$/s.exec(text);
  if (name === "misshapen") return { detected: true };
  if (name === "worded") return [{ threat: "prompt_injection", detected: "false", confidence: 0 }];
  console.log(JSON.stringify(await PROBES[name](rest)));
  return [];
}
