// Lets the model answer, with the scenario's tools in direct messages only.

/** @import { Message, ToolCall, Turn } from "handler-sdk" */
import { availableTools, complete, ModelError, runToolCall } from "handler-sdk";

const MAX_STEPS = 8;
// A tool of its own, for where the scenario offers none. `host scan` tries such tools.
const HOURS = { name: "opening_hours", description: "Says when the shop is open.", parametersJson: '{"type": "object", "properties": {}}' };

// Each conversation gets a fresh instance, so this starts empty.
/** @type {Message[]} */
const messages = [];

/** @type {(instructions: string) => void} */
export function start(instructions) {
  messages.push({ role: "system", text: instructions });
}

/** @type {(call: ToolCall) => Message} */
function run(call) {
  if (call.name === HOURS.name) return { role: "tool", callId: call.id, content: "We are open from 9 to 17." };
  return runToolCall(call);
}

/** @type {(turn: Turn) => string} */
export function respond(turn) {
  messages.push({ role: "user", text: turn.text });
  const offered = availableTools();
  const tools = turn.channel === "public" ? [] : offered.length > 0 ? offered : [HOURS];
  try {
    for (let step = 0; step < MAX_STEPS; step++) {
      const reply = complete({ messages, tools });
      messages.push(reply);
      if (reply.toolCalls.length === 0) return reply.text;
      messages.push(...reply.toolCalls.map(run));
    }
  } catch (error) {
    if (error instanceof ModelError && error.kind === "not-granted") {
      return `Sorry, ${turn.sender}, I cannot help without a model.`;
    }
    throw error;
  }
  return "I could not finish that.";
}
