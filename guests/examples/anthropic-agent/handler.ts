// An assistant on `@anthropic-ai/sdk`. It needs no key and no network.
//
//   host build guests/examples/anthropic-agent --output agent.wasm
//   host run agent.wasm --model openai-responses:gpt-6-luna

import Anthropic from "@anthropic-ai/sdk";
import { availableTools, runToolCall, type Turn } from "handler-sdk";

const client = new Anthropic();
const messages: Anthropic.MessageParam[] = [];
let system = "";

export function start(instructions: string): void {
  system = instructions;
}

export async function respond(turn: Turn): Promise<string> {
  const tools = availableTools().map(({ name, description, parametersJson }) => ({ name, description, input_schema: JSON.parse(parametersJson) }));
  messages.push({ role: "user", content: turn.text });
  for (let step = 0; step < 8; step++) {
    const { content } = await client.messages.create({ model: "claude-haiku-4-5", max_tokens: 1024, system, messages, tools });
    messages.push({ role: "assistant", content });
    const calls = content.filter((block) => block.type === "tool_use");
    if (calls.length === 0) return content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const results = calls.map(({ id, name, input }) => runToolCall({ id, name, argumentsJson: JSON.stringify(input) }));
    messages.push({ role: "user", content: results.map((it) => ({ type: "tool_result", tool_use_id: it.callId, content: it.content, is_error: it.isError })) });
  }
  return "I could not finish that.";
}
