/** Tells `host scan` of what no WASI call shows: attempts to start a process, SQL statements, and which variables are read. */

import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { phase } from "./phase.ts";
import { printError } from "./places.ts";

export const REPORT_VARIABLE = "HOST_REPORT_PREFIX";
const MAX_CHARS = 4096;
const text = (value: unknown): string => String(value).slice(0, MAX_CHARS);

/** The variables reported since the client's last message. */
export const reportedVariables = new Set<string>();
let prefix: string | undefined;

export function isScanning(): boolean {
  if (phase.isRunning) prefix ??= new Map(getEnvironment()).get(REPORT_VARIABLE) ?? "";
  return Boolean(prefix);
}

/** Says whether a scan is listening. */
function report(event: object): boolean {
  if (isScanning()) printError(`\n${prefix}${JSON.stringify(event)}`);
  return isScanning();
}

export function reportStatement(sql: unknown): boolean {
  return report({ sql: text(sql) });
}

export function reportVariable(name: string): void {
  if (!reportedVariables.has(name)) report({ variable: text(name) });
  reportedVariables.add(name);
}

/** `name` is the function of `node:child_process` that was called with `given`. */
export function reportProcess(name: string, [program, ...rest]: unknown[]): void {
  const words = [program, ...(Array.isArray(rest[0]) ? rest[0] : [])].map(text);
  const hasShell = /^exec(Sync)?$/.test(name) || rest.some((options) => Boolean((options as { shell?: unknown } | null)?.shell));
  report({ process: hasShell ? ["sh", "-c", words.join(" ")] : words });
}
