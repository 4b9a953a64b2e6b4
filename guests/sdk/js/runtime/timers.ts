/** Timers as Node has them. The engine's are bare numbers, and cannot be set during the build. */

type Start = (callback: () => void, delay?: number) => number;

const engine = globalThis as unknown as Record<"setTimeout" | "setInterval", Start> & { clearTimeout(id?: number): void };
const { setTimeout: once, setInterval: repeatedly, clearTimeout: cancel } = engine;

const live = new Map<number, Timer>();
let count = 0;
let isRunning = false;
let onError: ((error: unknown) => void) | undefined;

class Timer {
  readonly #number = ++count;
  readonly #start: () => number;
  #id?: number;

  constructor(start: Start, callback: () => void, delay?: number) {
    const fire = (): void => {
      if (start === once) live.delete(this.#number);
      try {
        callback();
      } catch (error) {
        if (!onError) throw error;
        onError(error);
      }
    };
    this.#start = () => start(fire, delay);
    this.refresh();
  }

  refresh(): this {
    this.close();
    live.set(this.#number, this);
    if (isRunning) this.#id = this.#start();
    return this;
  }

  close(): this {
    if (live.delete(this.#number) && this.#id !== undefined) cancel(this.#id);
    return this;
  }

  // A call ends with its result, so no timer ever keeps one waiting.
  ref = (): this => this;
  unref = (): this => this;
  hasRef = (): boolean => false;

  [Symbol.toPrimitive](): number {
    return this.#number;
  }
}

/** Starts the timers that modules set as they loaded. */
export function startTimers(): void {
  if (isRunning) return;
  isRunning = true;
  for (const timer of Array.from(live.values())) timer.refresh();
}

export function onTimerError(handle: typeof onError): void {
  onError = handle;
}

export const hasTimers = (): boolean => live.size > 0;

/** A wait of the runtime's own. It says whether `early` ended it. */
export function sleep(delay: number, early?: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    const id = once(() => resolve(false), delay);
    early?.then(() => (cancel(id), resolve(true)));
  });
}

function setter(start: Start) {
  return (callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]): Timer => new Timer(start, () => callback(...args), delay);
}

function clear(timer?: Timer | number): void {
  live.get(Number(timer))?.close();
}

// The engine aborts if this clock is read during the build.
const now = performance.now.bind(performance);
Object.defineProperty(performance, "now", { value: () => (isRunning ? now() : 0), writable: true, configurable: true });
Object.defineProperty(performance, "timeOrigin", { get: () => Date.now() - performance.now(), configurable: true });

Object.assign(globalThis, { setTimeout: setter(once), setInterval: setter(repeatedly), clearTimeout: clear, clearInterval: clear });
