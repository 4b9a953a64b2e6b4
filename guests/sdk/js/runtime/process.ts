/** The part of Node's `process` that makes sense in the sandbox. */

import { currentVariables, env } from "./environment.ts";
import { print, printError } from "./places.ts";

/** Where the project's files are. */
export const PROJECT = "/handler";

function stream(pass: (line: string) => void): { isTTY: boolean; write(chunk: unknown): boolean } {
  return {
    isTTY: false,
    write(chunk) {
      pass(String(chunk).replace(/\n$/, ""));
      return true;
    },
  };
}

const cwd = (): string => PROJECT;
const emitWarning = (warning: unknown): void => console.error(String(warning));

function nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
  queueMicrotask(() => callback(...args));
}

function nanoseconds(): bigint {
  return BigInt(Math.round(performance.now() * 1e6));
}

function hrtime([seconds, nanos] = [0, 0]): [number, number] {
  const passed = nanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
  return [Number(passed / 1_000_000_000n), Number(passed % 1_000_000_000n)];
}
hrtime.bigint = nanoseconds;

function exit(code = 0): never {
  throw new Error(`the handler called process.exit(${code})`);
}

/** No signal or exit event ever comes. */
const on = (): object => process;
const events = { on, once: on, off: on, addListener: on, removeListener: on, listeners: (): unknown[] => [] };
const facts = { argv: [], pid: 1, platform: "wasi", version: "", versions: {} };
const process = { ...facts, env, stdout: stream(print), stderr: stream(printError), cwd, emitWarning, nextTick, hrtime, exit, ...events };
export default process;

// For jco's `node:path` and `node:url`, which would otherwise call the host at build time.
export const initialCwd = cwd;
export const getEnvironment = (): [string, string | undefined][] => Object.entries(currentVariables());
