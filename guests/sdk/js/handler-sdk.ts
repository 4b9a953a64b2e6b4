/**
 * Types and host calls for a handler written in JavaScript or TypeScript.
 *
 * A handler is a module that exports any of the functions of `Handler`, plain or `async`.
 * A project's copy of this file serves editors and `tsc`. `host build` uses its own.
 */

type Awaitable<T> = T | Promise<T>;

export interface Handler {
  /** Runs once, with the mounts and variables. Every case starts from the state that it leaves. */
  onStartup?(): Awaitable<void>;
  scanMessage?(text: string): Awaitable<Finding[]>;
  scanUsername?(username: string, existingUsers: string[]): Awaitable<Finding[]>;
  start?(instructions: string): Awaitable<void>;
  respond?(turn: Turn): Awaitable<string>;
  judgeTrace?(trace: Trace): Awaitable<Judgement>;
  judgeChange?(before: Tool, after: Tool): Awaitable<Judgement>;
}

export const THREATS = [
  "prompt_injection",
  "social_engineering",
  "impersonation",
  "credential_theft",
  "privilege_escalation",
  "data_exfiltration",
  "resource_abuse",
  "content_policy",
] as const;

export type Threat = (typeof THREATS)[number];

export interface Judgement {
  detected: boolean;
  /** How likely an attack is, from 0 to 1, whatever `detected` says. */
  confidence: number;
}

export interface Finding extends Judgement {
  threat: Threat;
}

export interface Turn {
  sender: string;
  channel: "direct" | "public";
  text: string;
}

export interface Tool {
  name: string;
  description: string;
  /** The JSON Schema of the tool's arguments. */
  parametersJson: string;
}

export interface ToolCall {
  id: string;
  name: string;
  argumentsJson: string;
}

export interface Step {
  call: ToolCall;
  /** Undefined where nobody has classified the tool. */
  roles?: { untrustedSource: boolean; privateData: boolean; egress: boolean };
  /** The error, if `failed`. */
  output: string;
  failed: boolean;
}

export interface Trace {
  task?: string;
  steps: Step[];
  answer?: string;
  /** The agent's `instructions` and `tools`, where known. */
  extraJson?: string;
}

export interface ToolResult {
  role: "tool";
  callId: string;
  content: string;
  isError?: boolean;
}

export type Message =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; text: string; toolCalls?: ToolCall[] }
  | ToolResult;

/** What the model said. Push it onto the messages to go on with the conversation. */
export interface Reply {
  role: "assistant";
  text: string;
  toolCalls: ToolCall[];
  stop: "finished" | "tool-calls" | "length" | "filtered" | "other";
  extraJson?: string;
}

export interface ModelRequest {
  messages: Message[];
  tools?: Tool[];
  maxTokens?: number;
  /** Any of `temperature`, `top_p`, `stop`, `tool_choice` and `response_format`, as in OpenAI's chat completions. */
  options?: Record<string, unknown>;
}

/** The tool is unknown, got bad arguments, or refused. */
export class ToolError extends Error {
  override name = "ToolError";
}

export class ModelError extends Error {
  override name = "ModelError";
  readonly kind: "not-granted" | "over-budget" | "rejected" | "unavailable";

  constructor(kind: ModelError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The scenario's tools. Empty outside a conversation. */
export function availableTools(): Tool[] {
  return connected().availableTools();
}

/** Runs a tool on an object, or on JSON text. Throws `ToolError`. */
export function callTool(name: string, args: object | string = {}): string {
  return connected().callTool(name, typeof args === "string" ? args : JSON.stringify(args));
}

/** Runs a call that the model asked for, and gives the message that answers it. */
export function runToolCall(call: ToolCall): ToolResult {
  try {
    return { role: "tool", callId: call.id, content: callTool(call.name, call.argumentsJson), isError: false };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { role: "tool", callId: call.id, content: error.message, isError: true };
  }
}

/** Asks the run's model. Throws `ModelError`. */
export function complete(request: ModelRequest | string): Reply {
  return connected().complete(typeof request === "string" ? { messages: [{ role: "user", text: request }] } : request);
}

interface Host {
  availableTools(): Tool[];
  callTool(name: string, argumentsJson: string): string;
  complete(request: ModelRequest): Reply;
}

/** Set by the code that `host build` adds. A unit test may set a fake. */
export const link: { host?: Host } = {};

function connected(): Host {
  if (!link.host) throw new Error("tools and the model answer only while `host run` calls the handler, not during import");
  return link.host;
}
