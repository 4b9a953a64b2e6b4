/** Plays a session with an empty server on the official SDK. Its schemas compile themselves at first use, which the snapshot then keeps. */

type Message = Record<string, unknown>;

interface Sdk {
  Server: new (info: object, options: object) => {
    setRequestHandler(schema: unknown, handler: () => object): void;
    connect(transport: object): Promise<void>;
    close(): Promise<void>;
  };
}

const INFO = { name: "rehearsal", version: "1" };
const REQUESTS = {
  initialize: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: INFO },
  "tools/list": {},
  "tools/call": { name: "tool", arguments: { text: "" } },
};

export async function rehearse({ Server }: Sdk, schemas: Record<string, { parse(message: Message): Message }>): Promise<void> {
  const server = new Server(INFO, { capabilities: { tools: {} } });
  server.setRequestHandler(schemas.ListToolsRequestSchema, () => ({ tools: [] }));
  server.setRequestHandler(schemas.CallToolRequestSchema, () => ({ content: [{ type: "text", text: "" }] }));
  const transport: Record<string, (message: Message) => unknown> = { start() {}, close() {} };
  await server.connect(transport);
  const deliver = (message: Message): void => void transport.onmessage(schemas.JSONRPCMessageSchema.parse({ jsonrpc: "2.0", ...message }));
  for (const [method, params] of Object.entries(REQUESTS)) {
    await new Promise((resolve) => {
      transport.send = async (answer) => resolve(answer);
      deliver({ id: method, method, params });
    });
  }
  deliver({ method: "notifications/initialized" });
  await server.close();
}
