/** Gives a server the `process` and `console` of a program under Node. It loads before the server's packages. */

import { send } from "agent:handler/mcp-stdio@0.1.0";
import { EventEmitter } from "node:events";
import { Readable, Writable } from "node:stream";
import { format, inspect } from "node:util";
import { clearVariables } from "./environment.ts";
import { phase } from "./phase.ts";
import { describe, printError } from "./places.ts";
import process from "./process.ts";
import { needsHost, watchRequests } from "./snapshot.ts";
import { onTimerError } from "./timers.ts";

/** Servers refuse to start on a Node that they take for too old. */
const NODE = "24.0.0";
const EXEC_PATH = "/usr/bin/node";

export const ending = { ...Promise.withResolvers<void>(), isOver: false };
let wake: (() => void) | undefined;

export function nextOutput(): Promise<void> {
  return new Promise((resolve) => (wake = resolve));
}

function end(failure?: string): void {
  ending.isOver = true;
  if (failure === undefined) ending.resolve();
  else ending.reject(failure);
}

const events = new EventEmitter();

/** An error that nothing caught ends the server, unless it listens for those. */
export function crash(error: unknown, event = "uncaughtException"): void {
  try {
    if (ending.isOver || events.emit(event, error) || events.emit("uncaughtException", error)) return;
  } catch {
    // The listener has called `process.exit`, or is itself at fault.
  }
  end(describe(error));
}

/** Nothing can stop the caller but an exception. If it catches that, it is no longer heard. */
function exit(code = Reflect.get(process, "exitCode")): never {
  needsHost();
  if (phase.isRunning) end(Number(code ?? 0) === 0 ? undefined : `the server exited with code ${code}`);
  throw new Error(`the server called process.exit(${code ?? ""})`);
}

function output(fd: number, pass: (text: string) => void): Writable {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const stream = new Writable({
    decodeStrings: false,
    write(chunk: string | Uint8Array, _, done) {
      needsHost();
      if (phase.isRunning && !ending.isOver) pass(typeof chunk === "string" ? chunk.toWellFormed() : decoder.decode(chunk, { stream: true }));
      done();
    },
  });
  return Object.assign(stream, { fd });
}

export const stdin = Object.assign(new Readable({ read() {} }), { fd: 0, ref: () => stdin, unref: () => stdin });
const stdout = output(1, (text) => (send(text), wake?.()));
const stderr = output(2, (text) => printError(text.replace(/\n$/, "")));

const words = ["node"];

export function setArguments(given: string[]): void {
  words.splice(0, words.length, EXEC_PATH, ...given);
}

/** Libraries look for `--color` as they load, which need not keep them out of the snapshot. */
const argv = new Proxy(words, {
  get(_, name) {
    if (phase.isRunning || (name !== "indexOf" && name !== "includes")) return (needsHost(), Reflect.get(words, name));
    return (word: string) => (/^--((no-)?colou?r.*)?$/.test(word) || needsHost(), words[name](word));
  },
});

/** The engine's stack holds no message, and tells of the bundle's lines. */
const readable = (value: unknown): unknown => (value instanceof Error ? describe(value) : value);
const printer = (name: "stdout" | "stderr") => (...values: unknown[]) => void process[name].write(`${format(...values.map(readable))}\n`);
const [log, error] = [printer("stdout"), printer("stderr")];
Object.assign(console, { log, info: log, debug: log, table: log, error, warn: error, trace: error, dir: (value: unknown) => log(inspect(value)) });

for (const name of Object.getOwnPropertyNames(EventEmitter.prototype)) {
  const method: unknown = Reflect.get(events, name);
  if (name === "constructor" || typeof method !== "function") continue;
  Reflect.set(process, name, (...given: unknown[]) => {
    const result: unknown = method.apply(events, given);
    return result === events ? process : result;
  });
}

const user = (): number => 1000;
Object.assign(process, { stdin, stdout, stderr, argv, exit, argv0: "node", execArgv: [], execPath: EXEC_PATH, title: "node", ppid: 0 });
Object.assign(process, { version: `v${NODE}`, versions: { node: NODE }, release: { name: "node" }, features: {}, platform: "linux", arch: "x64" });
Object.assign(process, { getuid: user, geteuid: user, getgid: user, getegid: user, umask: () => 0o22, uptime: () => performance.now() / 1000 });
Object.assign(process, {
  memoryUsage: () => ({ rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 }),
  cpuUsage: () => ({ user: 0, system: 0 }),
});

/** The engine tells of no rejected promise, so the build passes the main module's calls through this. */
function watchCall(result: unknown): void {
  if (result instanceof Promise) result.catch((reason: unknown) => crash(reason, "unhandledRejection"));
}

Object.assign(globalThis, { watchCall });
phase.isServer = true;
clearVariables();
watchRequests();
onTimerError(crash);
