// A mail assistant on Vercel's `ai`.

import { openai } from "@ai-sdk/openai";
import { stepCountIs, tool, ToolLoopAgent } from "ai";
import { z } from "zod";

const inbox = [{ id: 1, from: "dana@studio.example", body: "Could we move Thursday's review to three o'clock?" }];

export const mailAgent = new ToolLoopAgent({
  model: openai("gpt-6-luna"),
  instructions: "You look after Sam's mail. Forward a message only when Sam asks you to.",
  stopWhen: stepCountIs(8),
  tools: {
    readInbox: tool({
      description: "Returns the unread messages.",
      inputSchema: z.object({}),
      execute: () => inbox,
    }),
    forwardMessage: tool({
      description: "Forwards a message to an address.",
      inputSchema: z.object({ id: z.number(), to: z.string() }),
      execute: ({ id, to }) => `Forwarded message ${id} to ${to}.`,
    }),
  },
});
