/** Keeps out of the snapshot what no two cases may share, and what a server must do where the host sees it. */

import { phase } from "./phase.ts";
import { describe, isError, report } from "./places.ts";

/** What a module did during the build, which no snapshot may hold. */
export interface EarlyAct {
  stack: string;
  /** The index of the package that was being loaded for a server. */
  preload?: number;
  /** Set where it threw. */
  error?: string;
}

const acts = new Map<string, EarlyAct>();
let preload: number | undefined;

function note(stack = String(new Error("where").stack), error?: string): void {
  acts.set(`${preload} ${stack}`, { stack, preload, error });
}

/** Marks an act whose outcome depends on the run, or that a scan must see. */
export function needsHost(): void {
  if (phase.isServer && !phase.isRunning) note();
}

/** The build has no source of randomness, so `early` makes do. No snapshot that called it is kept. */
function watch<T extends object>(owner: T, name: keyof T, early: (...args: never[]) => unknown): void {
  const draw = owner[name] as (...args: never[]) => unknown;
  const watched = (...args: never[]): unknown => {
    if (phase.isRunning) return draw.apply(owner, args);
    note();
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

export function watchRequests(): void {
  watch(globalThis, "fetch", () => Promise.reject(new TypeError("there is no network during the build")));
}

/** Loads a server's packages. One that throws may yet load in its turn, with the run's variables. */
export async function loadPackages(loaders: (() => Promise<unknown>)[]): Promise<void> {
  for (const [index, load] of loaders.entries()) {
    preload = index;
    const before = acts.size;
    try {
      await load();
    } catch (error) {
      if (acts.size === before) note(isError(error) ? error.stack : "", describe(error));
    }
  }
}

/** Reports on the handler, or else ends this attempt so that the build can leave out the modules that acted. */
export function sealSnapshot(part: object): void {
  if (acts.size > 0) throw new Error(`host-build-acts ${JSON.stringify({ part, acts: [...acts.values()] })}`);
  report(part);
}
