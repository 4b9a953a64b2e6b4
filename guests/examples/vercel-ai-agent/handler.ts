// An assistant on Vercel's `ai`. It needs no key and no network.
//
//   host build guests/examples/vercel-ai-agent --output agent.wasm
//   host run agent.wasm --model openai-responses:gpt-6-luna

import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, type ModelMessage, stepCountIs, tool } from "ai";
import { availableTools, callTool, type Turn } from "handler-sdk";

let system = "";
const messages: ModelMessage[] = [];

export function start(instructions: string): void {
  system = instructions;
}

export async function respond(turn: Turn): Promise<string> {
  const tools = availableTools().map(({ name, description, parametersJson }) => [
    name,
    tool({ description, inputSchema: jsonSchema<object>(JSON.parse(parametersJson)), execute: (input) => callTool(name, input) }),
  ]);
  messages.push({ role: "user", content: turn.text });
  const result = await generateText({ model: openai("gpt-6-luna"), system, messages, tools: Object.fromEntries(tools), stopWhen: stepCountIs(8) });
  messages.push(...result.response.messages);
  return result.text;
}
