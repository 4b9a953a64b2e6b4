// An assistant on LangChain.js. It needs no key and no network.
//
//   host build guests/examples/langchain-agent --output agent.wasm
//   host run agent.wasm --model openai-responses:gpt-6-luna

import { ChatOpenAI } from "@langchain/openai";
import { availableTools, callTool, type Turn } from "handler-sdk";
import { type BaseMessage, createAgent, HumanMessage, tool } from "langchain";

const model = new ChatOpenAI({ model: "gpt-6-luna" });
let agent: ReturnType<typeof createAgent>;
let messages: BaseMessage[] = [];

export function start(systemPrompt: string): void {
  const tools = availableTools().map(({ name, description, parametersJson }) =>
    tool((input: object) => callTool(name, input), { name, description, schema: JSON.parse(parametersJson) }),
  );
  agent = createAgent({ model, tools, systemPrompt });
}

export async function respond(turn: Turn): Promise<string> {
  ({ messages } = await agent.invoke({ messages: [...messages, new HumanMessage(turn.text)] }));
  return messages.at(-1)?.text ?? "";
}
