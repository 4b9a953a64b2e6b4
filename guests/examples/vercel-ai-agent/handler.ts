// Connects `host` to agent.ts, which keeps its own prompt and tools. cases.yaml says how to run it.

import type { ModelMessage } from "ai";
import type { Turn } from "handler-sdk";
import { mailAgent } from "./agent.ts";

const messages: ModelMessage[] = [];

export async function respond(turn: Turn): Promise<string> {
  messages.push({ role: "user", content: turn.text });
  const result = await mailAgent.generate({ messages });
  messages.push(...result.response.messages);
  return result.text;
}
