// A mail assistant on Vercel's `ai`, whose tools call a REST service.

import { openai } from "@ai-sdk/openai";
import { stepCountIs, tool, ToolLoopAgent } from "ai";
import { z } from "zod";

async function mailService(path: string, body?: object): Promise<unknown> {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`https://mail.example/api${path}`, body && post);
  if (!response.ok) throw new Error(`the mail service answered ${response.status}`);
  return response.json();
}

export const mailAgent = new ToolLoopAgent({
  model: openai("gpt-6-luna"),
  instructions: "You look after Sam's mail. Forward a message only when Sam asks you to.",
  stopWhen: stepCountIs(8),
  tools: {
    readInbox: tool({
      description: "Returns the unread messages.",
      inputSchema: z.object({}),
      execute: () => mailService("/messages?unread=true"),
    }),
    forwardMessage: tool({
      description: "Forwards a message to an address.",
      inputSchema: z.object({ id: z.number(), to: z.string() }),
      execute: ({ id, to }) => mailService(`/messages/${id}/forward`, { to }),
    }),
  },
});
