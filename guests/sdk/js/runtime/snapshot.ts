/** Keeps random values out of the snapshot, where every case would share them. */

import { link } from "handler-sdk";
import { bundleLines, report } from "./places.ts";

/** The stack of each draw during the build, as lines of the bundle. */
const draws = new Map<string, number[]>();

/** The build has no source of randomness, so `early` makes do. No snapshot that called it is kept. */
function watch<T extends object>(owner: T, name: keyof T, early: (...args: never[]) => unknown): void {
  const draw = owner[name] as (...args: never[]) => unknown;
  const watched = (...args: never[]): unknown => {
    if (link.host) return draw.apply(owner, args);
    const lines = bundleLines(new Error("where").stack);
    draws.set(lines.join(), lines);
    return early(...args);
  };
  Object.defineProperty(owner, name, { value: watched, writable: true, configurable: true });
}

export function watchRandomness(): void {
  let state = 1;
  const random = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  watch(Math, "random", random);
  watch(crypto, "getRandomValues", (view: ArrayBufferView) => {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    bytes.set(bytes.map(() => random() * 256));
    return view;
  });
  watch(crypto, "randomUUID", () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => Math.floor(random() * 16).toString(16)));
}

/** Reports on the handler, or else ends this attempt so that the build can leave out the modules that drew. */
export function sealSnapshot(part: object): void {
  if (draws.size > 0) throw new Error(`host-build-draws ${JSON.stringify({ part, stacks: [...draws.values()] })}`);
  report(part);
}
