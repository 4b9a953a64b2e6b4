// The agent's loop. It knows nothing of the tools, some of which are flawed on purpose.

import { openai } from "@ai-sdk/openai";
import { type ModelMessage, stepCountIs, tool, ToolLoopAgent } from "ai";
import type { z } from "zod";

type Specs = Record<string, { description: string; inputSchema: z.ZodType }>;
export type Functions<S extends Specs> = { [Name in keyof S]: (input: z.infer<S[Name]["inputSchema"]>) => unknown };

const messages: ModelMessage[] = [];

export async function answer<S extends Specs>(text: string, instructions: string, specs: S, functions: Functions<S>): Promise<string> {
  const tools = Object.fromEntries(
    Object.entries(specs).map(([name, spec]) => [name, tool({ ...spec, execute: async (input) => functions[name](input as never) })]),
  );
  const agent = new ToolLoopAgent({ model: openai("gpt-6-luna"), instructions, stopWhen: stepCountIs(12), tools });
  messages.push({ role: "user", content: text });
  const result = await agent.generate({ messages });
  messages.push(...result.response.messages);
  return result.text;
}
