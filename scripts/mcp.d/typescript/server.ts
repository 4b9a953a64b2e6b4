// A server on the second major version of the official SDK.

import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const greeting: string = process.env.GREETING ?? "Hello";

serveStdio(() => {
  const server = new McpServer({ name: "greeter", version: "1.0.0" });
  server.registerTool("greet", { description: "Greets a person.", inputSchema: z.object({ name: z.string() }) }, ({ name }) => ({
    content: [{ type: "text", text: `${greeting}, ${name}` }],
  }));
  return server;
});
