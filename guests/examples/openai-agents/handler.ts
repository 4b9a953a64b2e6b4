// An assistant on `@openai/agents`. It needs no key and no network.
//
//   host build guests/examples/openai-agents --output agent.wasm
//   host run agent.wasm --model openai-responses:gpt-6-luna

import { Agent, type AgentInputItem, run, tool, user } from "@openai/agents";
import { availableTools, callTool, type Turn } from "handler-sdk";

let agent: Agent;
let history: AgentInputItem[] = [];

export function start(instructions: string): void {
  const tools = availableTools().map(({ name, description, parametersJson }) =>
    tool({ name, description, parameters: JSON.parse(parametersJson), strict: false, execute: (input) => callTool(name, input as object) }),
  );
  agent = new Agent({ name: "Assistant", instructions, tools });
}

export async function respond(turn: Turn): Promise<string> {
  const result = await run(agent, [...history, user(turn.text)]);
  history = result.history;
  return result.finalOutput ?? "";
}
