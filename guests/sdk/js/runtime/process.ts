/** The part of Node's `process` that makes sense in the sandbox. */

import { getEnvironment as hostsEnvironment } from "wasi:cli/environment@0.2.12";
import { link } from "handler-sdk";
import { MODEL_VARIABLES } from "./model-address.ts";
import { frames, report } from "./places.ts";

const variables: Record<string, string | undefined> = { ...MODEL_VARIABLES, HOST_MCP_URL: "http://mcp.host.invalid/mcp" };
let loaded = false;

function current(): typeof variables {
  if (link.host && !loaded) {
    loaded = true;
    Object.assign(variables, Object.fromEntries(hostsEnvironment()));
  }
  return variables;
}

function warnOfEarlyRead(name: string): void {
  // The first two frames are this function and the proxy's trap.
  const reader = frames(new Error("where").stack)[2];
  if (!reader) return;
  const advice = "Read it inside a function to see the value of `host run --env`.";
  report({ warnings: [`${reader} reads the variable ${name} at build time, when none is set. ${advice}`] });
}

export const env = new Proxy(variables, {
  get(_, name) {
    if (!link.host && typeof name === "string" && !(name in variables)) warnOfEarlyRead(name);
    return Reflect.get(current(), name);
  },
  set: (_, name, value) => Reflect.set(current(), name, String(value)),
  has: (_, name) => name in current(),
  deleteProperty: (_, name) => Reflect.deleteProperty(current(), name),
  ownKeys: () => Reflect.ownKeys(current()),
  getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(current(), name),
});

function stream(print: (line: string) => void): { isTTY: boolean; write(chunk: unknown): boolean } {
  return {
    isTTY: false,
    write(chunk) {
      print(String(chunk).replace(/\n$/, ""));
      return true;
    },
  };
}

export const argv: string[] = [];
export const pid = 1;
export const platform = "wasi";
export const version = "";
export const versions = {};
export const stdout = stream(console.log);
export const stderr = stream(console.error);
export const cwd = (): string => "/handler";
export const emitWarning = (warning: unknown): void => console.error(String(warning));

export function nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
  queueMicrotask(() => callback(...args));
}

function nanoseconds(): bigint {
  return BigInt(Math.round(performance.now() * 1e6));
}

export function hrtime([seconds, nanos] = [0, 0]): [number, number] {
  const passed = nanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
  return [Number(passed / 1_000_000_000n), Number(passed % 1_000_000_000n)];
}
hrtime.bigint = nanoseconds;

export function exit(code = 0): never {
  throw new Error(`the handler called process.exit(${code})`);
}

/** No signal or exit event ever comes. */
const on = (): object => process;
const events = { on, once: on, off: on, addListener: on, removeListener: on, listeners: (): unknown[] => [] };
const process = { env, argv, pid, platform, version, versions, stdout, stderr, cwd, emitWarning, nextTick, hrtime, exit, ...events };
export default process;

// For jco's `node:path` and `node:url`, which would otherwise call the host at build time.
export const initialCwd = cwd;
export const getEnvironment = (): [string, string | undefined][] => Object.entries(env);
