/** Tells `host scan` of what no WASI call shows: attempts to start a process, and SQL statements. */

import { link } from "handler-sdk";
import { env } from "./process.ts";

const MAX_CHARS = 4096;
const text = (value: unknown): string => String(value).slice(0, MAX_CHARS);

/** Whether a scan is listening. */
function report(event: object): boolean {
  const prefix = link.host && env.HOST_REPORT_PREFIX;
  if (prefix) console.error(`\n${prefix}${JSON.stringify(event)}`);
  return Boolean(prefix);
}

export function reportStatement(sql: unknown): boolean {
  return report({ sql: text(sql) });
}

/** `name` is the function of `node:child_process` that was called with `given`. */
export function reportProcess(name: string, [program, ...rest]: unknown[]): void {
  const words = [program, ...(Array.isArray(rest[0]) ? rest[0] : [])].map(text);
  const hasShell = /^exec(Sync)?$/.test(name) || rest.some((options) => Boolean((options as { shell?: unknown } | null)?.shell));
  report({ process: hasShell ? ["sh", "-c", words.join(" ")] : words });
}
