/** Turns the bundle's stack traces into files and lines. */

import { phase } from "./phase.ts";

/** The engine's own, which code that replaces `console` does not reach. */
export const { log: print, error: printError } = console;

/** Sends part of the build's report to `host build`. */
export function report(part: object): void {
  print(`\nhost-build-report ${JSON.stringify(part)}`);
}

/** The bundle's line of each frame, innermost first. */
export function bundleLines(stack: unknown): number[] {
  return Array.from(String(stack).matchAll(/bundle\.js:(\d+):\d+/g), ([, line]) => Number(line));
}

/** For each frame, innermost first, `file:line` if the author wrote it, and `file` if it is a package's. */
export function frames(stack: unknown): (string | undefined)[] {
  const { starts, files, lines, names } = bundlePlaces;
  return bundleLines(stack).map((line) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      [low, high] = starts[middle] <= line ? [middle, high] : [low, middle];
    }
    return lines[low] ? `${names[files[low]]}:${lines[low]}` : names[files[low]];
  });
}

export const isAuthors = (place?: string): place is string => /:\d+$/.test(place ?? "");

/** The bindings live in a realm of their own, so `instanceof` misses what they throw. */
export function isError(error: unknown): error is Error {
  return typeof error === "object" && error !== null && "message" in error && "stack" in error;
}

/** The error side of a WIT result, which the bindings throw. Any other error goes on. */
export function payload<T>(error: unknown): T {
  if (isError(error) && "payload" in error) return error.payload as T;
  throw error;
}

export function describe(error: unknown): string {
  if (!isError(error)) return `the ${phase.isServer ? "server" : "handler"} threw ${show(error)}`;
  const known = frames(error.stack).filter(Boolean);
  const places = [...known.slice(0, 1).filter((it) => !isAuthors(it)), ...known.filter(isAuthors)].slice(0, 5);
  return `${error.name}: ${error.message}${places.length > 0 ? ` (at ${places.join(", from ")})` : ""}`;
}

export function show(value: unknown): string {
  try {
    const shown = JSON.stringify(value) ?? String(value);
    return shown.length <= 200 ? shown : `${shown.slice(0, 200)}…`;
  } catch {
    return typeof value;
  }
}

/** Checks a string for the bindings, which abort on another type. */
export function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string, not ${show(value)}`);
  return value.toWellFormed();
}
