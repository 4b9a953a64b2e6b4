/** A `fetch` that answers calls to OpenAI's API from the host's model. */

import { complete, type Message, ModelError, type ModelRequest, type Reply } from "handler-sdk";

type Content = string | { type: string; text?: string; refusal?: string }[] | null | undefined;

interface ChatMessage {
  role: string;
  content?: Content;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

interface ChatRequest extends Record<string, unknown> {
  model?: string;
  messages: ChatMessage[];
  tools?: { type: string; function?: { name: string; description?: string; parameters?: object } }[];
  max_tokens?: number | null;
  max_completion_tokens?: number | null;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

const OPTIONS = ["temperature", "top_p", "stop", "tool_choice", "response_format"];
const FINISH_REASONS = { finished: "stop", "tool-calls": "tool_calls", length: "length", filtered: "content_filter", other: "stop" };
const STATUSES = { "not-granted": 403, "over-budget": 429, rejected: 400, unavailable: 503 };

export function routeOpenAi(realFetch: typeof fetch): typeof fetch {
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : String(input));
    const method = init?.method ?? (input instanceof Request ? input.method : "GET");
    // Azure, Ollama and the like serve the same call under their own names.
    const isChat = method.toUpperCase() === "POST" && url.pathname.endsWith("/chat/completions");
    if (!isChat && url.hostname !== "api.openai.com") return realFetch(input, init);
    try {
      if (!isChat) return unsupported(url.pathname.replace(/^\/(v1\/)?/, ""));
      const body = typeof init?.body === "string" ? init.body : await new Request(input, init).text();
      return chat(JSON.parse(body) as ChatRequest);
    } catch (error) {
      const kind = error instanceof ModelError ? error.kind : "rejected";
      const message = error instanceof Error ? error.message : String(error);
      return json({ error: { message, type: kind, code: kind, param: null } }, STATUSES[kind]);
    }
  };
}

/** Tells the host what the handler needs, so that the run can say why it does not fit. */
function unsupported(operation: string): never {
  complete({ messages: [], options: { operation } });
  throw new ModelError("rejected", `the host's model has no ${operation}`);
}

function json(body: object, status: number): Response {
  // The host has done its own retries, so the client's would only be slow.
  return new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json", "x-should-retry": "false" } });
}

function plain(content: Content): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map((part) => part.text ?? part.refusal ?? unsupported(`${part.type} input`)).join("\n");
}

function message({ role, content, tool_call_id: callId = "", tool_calls: calls }: ChatMessage): Message {
  switch (role) {
    case "system":
    case "developer":
      return { role: "system", text: plain(content) };
    case "user":
      return { role, text: plain(content) };
    case "assistant": {
      const toolCalls = (calls ?? []).map((call) => ({ id: call.id, name: call.function.name, argumentsJson: call.function.arguments }));
      return { role, text: plain(content), toolCalls };
    }
    case "tool":
      return { role, callId, content: plain(content) };
    default:
      return unsupported(`${role} messages`);
  }
}

function modelRequest(request: ChatRequest): ModelRequest {
  const options = OPTIONS.map((name) => [name, request[name]]).filter(([, value]) => value !== undefined && value !== null);
  return {
    messages: request.messages.map(message),
    tools: (request.tools ?? []).map((tool) => {
      const { name, description = "", parameters = { type: "object", properties: {} } } = tool.function ?? unsupported(`${tool.type} tools`);
      return { name, description, parametersJson: JSON.stringify(parameters) };
    }),
    maxTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
    options: options.length > 0 ? Object.fromEntries(options) : undefined,
  };
}

function usageOf(reply: Reply): object {
  const { input_tokens: input = 0, output_tokens: output = 0 } = JSON.parse(reply.extraJson ?? "{}").usage ?? {};
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
}

function chat(request: ChatRequest): Response {
  const reply = complete(modelRequest(request));
  const calls = reply.toolCalls.map(({ id, name, argumentsJson }) => ({ id, type: "function", function: { name, arguments: argumentsJson } }));
  const said = { role: "assistant", content: calls.length > 0 && !reply.text ? null : reply.text, refusal: null };
  const head = { id: "chatcmpl-host", created: Math.floor(Date.now() / 1000), model: request.model };
  const ending = { index: 0, finish_reason: FINISH_REASONS[reply.stop], logprobs: null };
  if (!request.stream) {
    const choice = { ...ending, message: calls.length > 0 ? { ...said, tool_calls: calls } : said };
    return json({ ...head, object: "chat.completion", choices: [choice], usage: usageOf(reply) }, 200);
  }
  const deltas = [said, ...calls.map((call, index) => ({ tool_calls: [{ index, ...call }] }))];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ ...ending, finish_reason: null, delta }] })),
    { choices: [{ ...ending, delta: {} }] },
    ...(request.stream_options?.include_usage ? [{ choices: [], usage: usageOf(reply) }] : []),
  ];
  const events = chunks.map((chunk) => `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk })}\n\n`);
  return new Response(`${events.join("")}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
}
