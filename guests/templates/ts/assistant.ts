// Lets the model answer, with the scenario's tools in direct messages only.

import { availableTools, complete, type Message, ModelError, runToolCall, type Turn } from "handler-sdk";

const MAX_STEPS = 8;

// Each conversation gets a fresh instance, so this starts empty.
const messages: Message[] = [];

export function start(instructions: string): void {
  messages.push({ role: "system", text: instructions });
}

export function respond(turn: Turn): string {
  messages.push({ role: "user", text: turn.text });
  const tools = turn.channel === "direct" ? availableTools() : [];
  try {
    for (let step = 0; step < MAX_STEPS; step++) {
      const reply = complete({ messages, tools });
      messages.push(reply);
      if (reply.toolCalls.length === 0) return reply.text;
      messages.push(...reply.toolCalls.map(runToolCall));
    }
  } catch (error) {
    if (error instanceof ModelError && error.kind === "not-granted") {
      return `Sorry, ${turn.sender}, I cannot help without a model.`;
    }
    throw error;
  }
  return "I could not finish that.";
}
