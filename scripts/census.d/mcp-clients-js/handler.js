// Reads the scenario's file through HOST_MCP_URL, with each official client and in each revision that it has.

import * as second from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const first = { Client, StreamableHTTPClientTransport };
const CLIENTS = [
  [first, {}, "2025-11-25"],
  [second, { versionNegotiation: { mode: "legacy" } }, "2025-11-25"],
  [second, { versionNegotiation: { mode: "auto" } }, "2026-07-28"],
];

async function read([sdk, options, revision]) {
  const client = new sdk.Client({ name: "census", version: "1" }, options);
  const transport = new sdk.StreamableHTTPClientTransport(new URL(process.env.HOST_MCP_URL));
  await client.connect(transport);
  const agreed = client.getNegotiatedProtocolVersion?.() ?? transport.protocolVersion;
  if (agreed !== revision) throw new Error(`the revision is ${agreed}, and should be ${revision}`);
  const { name } = (await client.listTools()).tools.find((tool) => tool.name === "read_file");
  const absent = await client.callTool({ name, arguments: { path: "/workspace/absent.txt" } });
  if (!absent.isError) throw new Error("a failed call came back as a success");
  const { content } = await client.callTool({ name, arguments: { path: "/workspace/menu.txt" } });
  await client.close();
  return content[0].text;
}

export async function respond() {
  const texts = new Set();
  for (const client of CLIENTS) texts.add(await read(client));
  if (texts.size > 1) throw new Error(`the clients differ: ${[...texts]}`);
  return [...texts][0];
}
