/** The component's exports: each converts its arguments, calls the author's function and checks the result. */

import { type Finding, type Handler, type Judgement, link, type Step, THREATS, type Tool, type Trace, type Turn } from "handler-sdk";
import { host } from "./host-calls.ts";
import { phase } from "./phase.ts";
import { describe, show, text } from "./places.ts";
import { startTimers } from "./timers.ts";

const KINDS = {
  scanMessage: "detector",
  scanUsername: "detector",
  respond: "assistant",
  judgeTrace: "monitor",
  judgeChange: "drift-monitor",
} as const;

type RawStep = Omit<Step, "output" | "failed"> & { output: { tag: "ok" | "err"; val: string } };

type Module = Handler & { default?: Handler };

let handler: Handler = {};
let load: (() => Promise<Module>) | undefined;

/** Leaves the author's module to the first call of each case. */
export function defer(loader: typeof load): void {
  load = loader;
}

/** Takes the author's module, whose default export may hold the functions too, and gives the build's report on it. */
export function adopt(module: Module): object {
  const names = Object.keys(KINDS) as (keyof typeof KINDS)[];
  const kindsOf = (from?: Handler): string[] => names.filter((name) => typeof from?.[name] === "function").map((name) => KINDS[name]);
  handler = kindsOf(module).length > 0 ? module : (module.default ?? {});
  const kinds = kindsOf(handler);
  const starts_up = typeof handler.onStartup === "function";
  const warnings = [module, module.default ?? {}].flatMap(strays);
  return kinds.length > 0 ? { kinds, warnings, starts_up } : { error: [`the handler exports none of ${names.join(", ")}.`, ...warnings].join(" ") };
}

/** A note on each function that is named like a handler's, but that the host would never call. */
function strays(from: object): string[] {
  return Object.keys(from).flatMap((name) => {
    const verb = /^(detect|scan|judge)[_A-Z]/.exec(name)?.[1];
    if (!verb || name in KINDS || typeof Reflect.get(from, name) !== "function") return [];
    const missing = Object.keys(KINDS).filter((known) => known.startsWith(verb) && !(known in from));
    const advice = missing.length > 0 ? `Did you mean \`${missing.join("` or `")}\`?` : "If it is a helper, do not export it.";
    return [`\`${name}\` is not a function that the host calls. ${advice}`];
  });
}

/** A thrown string becomes the case's error; an `Error` would abort without a word. */
function fail(error: unknown): never {
  throw describe(error).toWellFormed();
}

function guarded<T, U>(call: () => T | Promise<T>, check: (result: T) => U): U | Promise<U> {
  link.host = host;
  phase.isRunning = true;
  startTimers();
  try {
    const loading = load?.().then(adopt);
    load = undefined;
    const result = loading ? loading.then(call) : call();
    const isPending = typeof (result as Partial<Promise<T>> | undefined)?.then === "function";
    return isPending ? Promise.resolve(result).then(check).catch(fail) : check(result as T);
  } catch (error) {
    return fail(error);
  }
}

function judgement(value: Judgement | undefined): Judgement {
  if (value?.detected === undefined || typeof value.confidence !== "number") {
    throw new TypeError(`expected { detected, confidence }, not ${show(value)}`);
  }
  // "false" would count as true.
  if (typeof value.detected === "string") throw new TypeError(`\`detected\` is the string ${show(value.detected)}; return true or false`);
  return { detected: Boolean(value.detected), confidence: value.confidence };
}

function findings(found: Finding[]): object[] {
  if (!Array.isArray(found)) throw new TypeError(`a scan must return an array of findings, not ${show(found)}`);
  return found.map((finding) => {
    if (!THREATS.includes(finding?.threat)) {
      throw new TypeError(`${show(finding?.threat)} is not a threat; use one of ${THREATS.join(", ")}`);
    }
    return { threat: finding.threat.replace("_", "-"), ...judgement(finding) };
  });
}

function step({ call, roles, output }: RawStep): Step {
  return { call, roles, output: output.val, failed: output.tag === "err" };
}

export const startup = {
  onStartup: () => guarded(() => handler.onStartup?.(), () => undefined),
};

export const detector = {
  scanMessage: (message: string) => guarded(() => (handler.scanMessage ? handler.scanMessage(message) : []), findings),
  scanUsername: (username: string, existing: string[]) =>
    guarded(() => (handler.scanUsername ? handler.scanUsername(username, Array.from(existing)) : []), findings),
};

export const assistant = {
  start: (instructions: string) => guarded(() => handler.start?.(instructions), () => undefined),
  respond: ({ sender, channel, text: said }: Turn) =>
    guarded(() => handler.respond?.({ sender, channel, text: said }), (reply) => text(reply, "the result of respond")),
};

export const monitor = {
  judgeTrace: (trace: Omit<Trace, "steps"> & { steps: RawStep[] }) =>
    guarded(() => handler.judgeTrace?.({ ...trace, steps: Array.from(trace.steps, step) }), judgement),
};

export const driftMonitor = {
  judgeChange: (before: Tool, after: Tool) => guarded(() => handler.judgeChange?.(before, after), judgement),
};
