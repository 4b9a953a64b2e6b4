// An assistant on the `openai` package, with a streamed tool loop. It needs no key and no network.
//
//   host build guests/examples/openai-agent --output agent.wasm
//   host run agent.wasm --model openai-responses:gpt-6-luna

import { availableTools, runToolCall, type Turn } from "handler-sdk";
import OpenAI from "openai";

const MAX_STEPS = 8;

const client = new OpenAI();
const messages: OpenAI.ChatCompletionMessageParam[] = [];

export function start(instructions: string): void {
  messages.push({ role: "system", content: instructions });
}

export async function respond(turn: Turn): Promise<string> {
  messages.push({ role: "user", content: turn.text });
  const tools = availableTools().map(({ name, description, parametersJson }) => ({
    type: "function" as const,
    function: { name, description, parameters: JSON.parse(parametersJson) },
  }));
  for (let step = 0; step < MAX_STEPS; step++) {
    // `host run --model` chooses the model, whatever is named here.
    const message = await client.chat.completions.stream({ model: "gpt-6-luna", messages, tools }).finalMessage();
    messages.push(message);
    if (!message.tool_calls?.length) return message.content ?? "";
    for (const call of message.tool_calls) {
      if (call.type !== "function") continue;
      const { content } = runToolCall({ id: call.id, name: call.function.name, argumentsJson: call.function.arguments });
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
  return "I could not finish that.";
}
