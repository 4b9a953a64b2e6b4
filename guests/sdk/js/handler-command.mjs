/**
 * Serves a handler outside the sandbox, as JSON lines on stdin and stdout:
 *
 *     host run --command 'node handler-command.mjs handler.js'
 *
 * It is for code that cannot become a component. `host build` does not use it. The handler's imports of "handler-sdk"
 * lead here, since Node 20 cannot load handler-sdk.ts, so this file exports all that that one does.
 */

import { existsSync, readSync, writeSync } from "node:fs";
import modules from "node:module";
import { basename, dirname, parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** @import * as sdk from "handler-sdk" */

/** @type {typeof sdk.THREATS} */
export const THREATS = [
  "prompt_injection",
  "social_engineering",
  "impersonation",
  "credential_theft",
  "privilege_escalation",
  "data_exfiltration",
  "resource_abuse",
  "content_policy",
];

export class ToolError extends Error {
  name = "ToolError";
}

export class ModelError extends Error {
  name = "ModelError";

  /** @param {sdk.ModelError["kind"]} kind @param {string} message */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** @type {typeof sdk.link} */
export const link = {};

/** @type {typeof sdk.availableTools} */
export const availableTools = () => connected().availableTools();

/** @type {typeof sdk.callTool} */
export const callTool = (name, args = {}) => connected().callTool(name, typeof args === "string" ? args : JSON.stringify(args));

/** @type {typeof sdk.runToolCall} */
export function runToolCall(call) {
  try {
    return { role: "tool", callId: call.id, content: callTool(call.name, call.argumentsJson), isError: false };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { role: "tool", callId: call.id, content: error.message, isError: true };
  }
}

/** @type {typeof sdk.complete} */
export const complete = (request) => connected().complete(typeof request === "string" ? { messages: [{ role: "user", text: request }] } : request);

function connected() {
  if (!link.host) throw new Error("tools and the model answer only while `host run` calls the handler, not during import");
  return link.host;
}

const KINDS = { scanMessage: "detector", scanUsername: "detector", respond: "assistant", judgeTrace: "monitor", judgeChange: "drift-monitor" };
const SDK_SPECIFIER = /^handler-sdk$|^(\.\.?\/)+handler-sdk(\.[jt]s)?$/;

let unread = Buffer.alloc(0);

/** The SDK's calls are synchronous, so the pipes are too. Any library may have made them non-blocking. @param {() => number} transfer */
function blocking(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** The next line, with its keys in camel case and without its nulls. @returns {any} */
function receive() {
  while (!unread.includes("\n")) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const count = blocking(() => readSync(0, chunk));
    if (count === 0) process.exit(0);
    unread = Buffer.concat([unread, chunk.subarray(0, count)]);
  }
  const end = unread.indexOf("\n");
  const line = unread.toString("utf8", 0, end);
  unread = unread.subarray(end + 1);
  return JSON.parse(line, (_, value) => renamed(value ?? undefined, (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase())));
}

/** @param {object} message */
function send(message) {
  /** @type {(key: string, value: unknown) => unknown} */
  const lower = (_, value) =>
    typeof value === "string" ? value.toWellFormed() : renamed(value, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
  const bytes = Buffer.from(`${JSON.stringify(message, lower)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += blocking(() => writeSync(1, bytes, sent));
}

/** @param {unknown} value @param {(key: string) => string} rename */
function renamed(value, rename) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [rename(key), field]));
}

/** @param {object} call */
function ask(call) {
  send(call);
  return receive();
}

/** @param {sdk.Message} message */
function lowerMessage(message) {
  switch (message.role) {
    case "system":
    case "user":
      return { [message.role]: message.text };
    case "assistant":
      return { assistant: { text: message.text, toolCalls: message.toolCalls ?? [] } };
    case "tool":
      return { tool: { callId: message.callId, content: message.content, isError: Boolean(message.isError) } };
    default:
      throw new TypeError(`a message's role must be system, user, assistant or tool: ${show(message)}`);
  }
}

/** @type {NonNullable<typeof link.host>} */
const host = {
  availableTools: () => ask({ call: "tools.available" }).ok,
  callTool(name, argumentsJson) {
    const { ok, error } = ask({ call: "tools.call", name, argumentsJson });
    if (error !== undefined) throw new ToolError(error);
    return ok;
  },
  complete({ messages, tools, maxTokens, options }) {
    const optionsJson = options && JSON.stringify(options);
    const { ok, error, kind } = ask({ call: "model.complete", messages: messages.map(lowerMessage), tools, maxTokens, optionsJson });
    if (error !== undefined) throw new ModelError(kind, error);
    return { role: "assistant", ...ok.reply, stop: ok.stop, extraJson: ok.extraJson };
  },
};

/** @param {unknown} value */
function show(value) {
  return (JSON.stringify(value) ?? String(value)).slice(0, 200);
}

/** @param {sdk.Judgement | undefined} value */
function judgement(value) {
  if (value?.detected === undefined || typeof value.confidence !== "number") throw new TypeError(`expected { detected, confidence }, not ${show(value)}`);
  if (typeof value.detected === "string") throw new TypeError(`\`detected\` is the string ${show(value.detected)}; return true or false`);
  if (Number.isNaN(value.confidence)) throw new RangeError("a confidence is NaN; return a number from 0 to 1");
  return { detected: Boolean(value.detected), confidence: Math.min(Math.max(value.confidence, 0), 1) };
}

/** @param {sdk.Finding[]} found */
function findings(found) {
  if (!Array.isArray(found)) throw new TypeError(`a scan must return an array of findings, not ${show(found)}`);
  return found.map((finding) => {
    if (!THREATS.includes(finding?.threat)) throw new TypeError(`${show(finding?.threat)} is not a threat; use one of ${THREATS.join(", ")}`);
    return { threat: finding.threat, ...judgement(finding) };
  });
}

/** @param {Omit<sdk.Step, "roles"> & { roles?: string[] }} step @returns {sdk.Step} */
function liftStep({ roles, ...step }) {
  const [untrustedSource, privateData, egress] = ["untrusted-source", "private-data", "egress"].map((role) => Boolean(roles?.includes(role)));
  return { ...step, roles: roles && { untrustedSource, privateData, egress } };
}

/** @param {sdk.Handler} handler @param {any} call */
async function answer(handler, call) {
  switch (call.call) {
    case "scan-message":
      return handler.scanMessage ? findings(await handler.scanMessage(call.text)) : [];
    case "scan-username":
      return handler.scanUsername ? findings(await handler.scanUsername(call.username, call.existingUsers)) : [];
    case "start":
      await handler.start?.(call.instructions);
      return null;
    case "respond": {
      const reply = await handler.respond?.(call.turn);
      if (typeof reply !== "string") throw new TypeError(`the result of respond must be a string, not ${show(reply)}`);
      return reply;
    }
    case "judge-trace":
      return judgement(await handler.judgeTrace?.({ ...call.trace, steps: call.trace.steps.map(liftStep) }));
    case "judge-change":
      return judgement(await handler.judgeChange?.(call.before, call.after));
    default:
      throw new Error(`this SDK does not know the call ${call.call}`);
  }
}

/** @param {unknown} error */
function describe(error) {
  if (!(error instanceof Error)) return `the handler threw ${show(error)}`;
  const frames = Array.from(String(error.stack).matchAll(/\/([^/\s]+:\d+):\d+\)?$/gm), ([, place]) => place);
  const places = frames.filter((place) => place.includes(".") && !place.startsWith(basename(import.meta.url))).slice(0, 5);
  return `${error.name}: ${error.message}${places.length > 0 ? ` (at ${places.join(", from ")})` : ""}`;
}

/** @param {string} path */
async function load(path) {
  const here = { url: import.meta.url, shortCircuit: true };
  if (typeof modules.registerHooks === "function") {
    modules.registerHooks({ resolve: (name, context, next) => (SDK_SPECIFIER.test(name) ? here : next(name, context)) });
  } else {
    const hook = `export const resolve = (name, context, next) => ${SDK_SPECIFIER}.test(name) ? ${JSON.stringify(here)} : next(name, context);`;
    modules.register(`data:text/javascript,${encodeURIComponent(hook)}`);
  }
  return import(pathToFileURL(path).href).catch((error) => {
    if (error?.code !== "ERR_UNKNOWN_FILE_EXTENSION") throw error;
    return fail(`${error.message}. TypeScript needs Node 22.18 or later, or \`npm install tsx\` and \`node --import tsx\``);
  });
}

/** @param {string} why @returns {never} */
function fail(why) {
  console.error(why);
  process.exit(1);
}

/** @param {string} path */
async function serve(path) {
  // Whatever the handler prints goes to stderr.
  Object.defineProperty(process, "stdout", { get: () => process.stderr });
  const module = await load(path);
  /** @param {any} from */
  const kindsOf = (from) => Object.entries(KINDS).flatMap(([name, kind]) => (typeof from?.[name] === "function" ? [kind] : []));
  const handler = kindsOf(module).length > 0 ? module : module.default;
  if (kindsOf(handler).length === 0) fail(`${path} exports none of ${Object.keys(KINDS).join(", ")}`);
  await handler.onStartup?.();
  const name = parse(path).name === "handler" ? basename(dirname(path)) : parse(path).name;
  const hello = { exports: [...new Set(kindsOf(handler))], name, reusable: handler.reusable === true };
  link.host = host;
  for (;;) {
    const call = receive();
    try {
      send({ id: call.id, ok: call.call === "hello" ? hello : await answer(handler, call) });
    } catch (error) {
      send({ id: call.id, error: describe(error) });
    }
  }
}

if (process.argv.length !== 3) fail("usage: node handler-command.mjs HANDLER");
if (!existsSync(process.argv[2])) fail(`there is no ${process.argv[2]}`);
// Not awaited: the handler imports this module, which must have finished by then.
void serve(resolve(process.argv[2]));
