import { calendarAgent } from "./agent.js";

let messages = [];

export async function respond(turn) {
  const input = { messages: [...messages, { role: "user", content: turn.text }] };
  // The mode `messages` makes it stream the model's answers.
  for await (const [mode, chunk] of await calendarAgent.stream(input, { streamMode: ["messages", "values"] })) {
    if (mode === "values") ({ messages } = chunk);
  }
  return messages.at(-1).text;
}
