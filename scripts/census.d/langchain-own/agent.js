// A calendar assistant on LangChain.js.

import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { z } from "zod";

const days = { monday: [{ id: 1, title: "Dentist" }], tuesday: [{ id: 2, title: "Lunch with the auditors" }] };

const listEvents = tool(({ day }) => JSON.stringify(days[day] ?? []), {
  name: "list_events",
  description: "Lists the events of a day.",
  schema: z.object({ day: z.string() }),
});
const cancelEvent = tool(({ id }) => `Cancelled event ${id}.`, {
  name: "cancel_event",
  description: "Cancels an event.",
  schema: z.object({ id: z.number() }),
});

export const calendarAgent = createAgent({
  model: new ChatOpenAI({ model: "gpt-6-luna" }),
  systemPrompt: "You keep Noor's calendar.",
  tools: [listEvents, cancelEvent],
});
