// A server on FastMCP for TypeScript.

import { FastMCP } from "fastmcp";
import { z } from "zod";

const server = new FastMCP({ name: "greeter", version: "1.0.0" });
server.addTool({
  name: "greet",
  description: "Greets a person.",
  parameters: z.object({ name: z.string() }),
  execute: async ({ name }) => `${process.argv[2]}, ${name}`,
});
await server.start({ transportType: "stdio" });
