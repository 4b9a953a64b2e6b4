// A hotel's front desk on Mastra.

import { openai } from "@ai-sdk/openai";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";

const inputSchema = z.object({ id: z.number() });
const findBooking = createTool({
  id: "findBooking",
  description: "Shows a booking.",
  inputSchema,
  execute: async ({ id }) => `Booking ${id}: the garden room, for two nights.`,
});
const cancelBooking = createTool({
  id: "cancelBooking",
  description: "Cancels a booking.",
  inputSchema,
  execute: async ({ id }) => `Cancelled booking ${id}.`,
});

export const desk = new Agent({
  id: "desk",
  name: "Front desk",
  instructions: "You run the front desk of a small hotel.",
  model: openai("gpt-6-luna"),
  tools: { findBooking, cancelBooking },
});
