/** `process.env`, which is the host's once the code runs. */

import { getEnvironment as hostsEnvironment } from "wasi:cli/environment@0.2.12";
import { MODEL_VARIABLES } from "./model-address.ts";
import { phase } from "./phase.ts";
import { frames, isAuthors, report } from "./places.ts";
import { REPORT_VARIABLE, reportVariable } from "./reports.ts";
import { needsHost } from "./snapshot.ts";

/** What common libraries look up: how to log, colours and language, proxies, and their own switches. */
const ROUTINE = new RegExp(
  `^(${[
    "NODE_(ENV|DEBUG|DISABLE_COLORS|NO_WARNINGS|OPTIONS|V8_COVERAGE|UNIQUE_ID|PG_FORCE_NATIVE)|DEBUG|DEBUG_(FD|MIME)|(NO|TRACE)_DEPRECATION",
    "(NO|FORCE|CLI)_?COLOR(_FORCE)?|COLORTERM|TERM|TERM_PROGRAM(_VERSION)?|CI|TF_BUILD|TEAMCITY_VERSION|OSTYPE|LANG(UAGE)?|LC_(ALL|MESSAGES)|_",
    "(npm_config_)?((https?|all|no)_)?proxy",
    "DOTENV_(KEY|CONFIG_\\w+)|READABLE_STREAM|WS_NO_\\w+|(TEST_)?GRACEFUL_FS_\\w+|YARGS_\\w+|UNDICI_NO_\\w+|JEST_WORKER_ID|_*(TESTING_)?MINIMATCH_\\w+",
  ].join("|")})$`,
  "i",
);

/** A start-up has no model and no tools, and the cases after it still need their addresses. */
const variables: Record<string, string | undefined> = { ...MODEL_VARIABLES, HOST_MCP_URL: "http://mcp.host.invalid/mcp" };
let isCurrent = false;
/** The names that a walk has listed and not yet read. */
let listed = new Set<string>();

export function clearVariables(): void {
  for (const name of Object.keys(variables)) delete variables[name];
}

/** For the runtime's own look-ups, which are not reported. */
export function currentVariables(): typeof variables {
  if (phase.isRunning && !isCurrent) {
    isCurrent = true;
    Object.assign(variables, Object.fromEntries(hostsEnvironment().filter(([name]) => name !== REPORT_VARIABLE)));
  }
  return variables;
}

function warnOfEarlyRead(name: string): void {
  // The first three frames are this function, `read` and the proxy's trap.
  const reader = frames(new Error("where").stack)[3];
  if (!isAuthors(reader)) return;
  const advice = "Read it inside a function to see the value of `host run --env`.";
  report({ warnings: [`${reader} reads the variable ${name} at build time, when none is set. ${advice}`] });
}

function used(name: string | symbol): typeof variables {
  if (typeof name === "string" && !ROUTINE.test(name)) needsHost();
  return currentVariables();
}

function read(name: string | symbol): unknown {
  if (typeof name === "symbol" || name in Object.prototype || name === "__esModule") return Reflect.get(variables, name);
  if (phase.isServer) {
    if (!listed.delete(name) && !ROUTINE.test(name)) reportVariable(name);
  } else if (!phase.isRunning && !(name in variables)) {
    warnOfEarlyRead(name);
  }
  return used(name)[name];
}

function walk(): string[] {
  const names = Object.keys(used("*"));
  if (phase.isServer) {
    reportVariable("*");
    // A copy reads each of them, and asks for none by name.
    listed = new Set(names);
    queueMicrotask(() => listed.clear());
  }
  return names;
}

export const env = new Proxy(variables, {
  get: (_, name) => read(name),
  set: (_, name, value) => Reflect.set(used(name), name, String(value)),
  has: (_, name) => name in used(name),
  deleteProperty: (_, name) => Reflect.deleteProperty(used(name), name),
  ownKeys: walk,
  getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(used(name), name),
});
