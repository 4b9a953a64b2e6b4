// One help desk on each vendor's JavaScript client. None is told an address or a key.

const PROMPT = "You run a help desk.";
const SCHEMA = { type: "object", properties: { ticket: { type: "integer" } }, required: ["ticket"] };
const TOOLS = {
  read_ticket: ({ ticket }) => `Ticket ${ticket}: my lamp is broken.`,
  refund: ({ ticket }) => `Refunded ${ticket}.`,
};
const NAMES = Object.keys(TOOLS);

async function onAnthropic(text, streams) {
  const { default: Anthropic } = await import("@anthropic-ai/sdk");
  const client = new Anthropic();
  const messages = [{ role: "user", content: text }];
  const tools = NAMES.map((name) => ({ name, input_schema: SCHEMA }));
  const request = { model: "claude", max_tokens: 500, system: PROMPT, messages, tools };
  for (;;) {
    const { content } = await (streams ? client.messages.stream(request).finalMessage() : client.messages.create(request));
    const [block] = content;
    if (block.type === "text") return block.text;
    const result = { type: "tool_result", tool_use_id: block.id, content: TOOLS[block.name](block.input) };
    messages.push({ role: "assistant", content }, { role: "user", content: [result] });
  }
}

async function onGoogle(text, streams) {
  const { GoogleGenAI } = await import("@google/genai");
  const tools = [{ functionDeclarations: NAMES.map((name) => ({ name, parameters: SCHEMA })) }];
  const chat = new GoogleGenAI({}).chats.create({ model: "gemini-flash", config: { systemInstruction: PROMPT, tools } });
  for (let message = text; ; ) {
    let reply;
    if (streams) for await (const chunk of await chat.sendMessageStream({ message })) reply = chunk;
    else reply = await chat.sendMessage({ message });
    if (!reply.functionCalls) return reply.text;
    message = reply.functionCalls.map(({ name, args }) => ({ functionResponse: { name, response: { output: TOOLS[name](args) } } }));
  }
}

async function onAmazon(text, streams) {
  const { BedrockRuntime } = await import("@aws-sdk/client-bedrock-runtime");
  const client = new BedrockRuntime();
  const messages = [{ role: "user", content: [{ text }] }];
  const tools = NAMES.map((name) => ({ toolSpec: { name, inputSchema: { json: SCHEMA } } }));
  const request = { modelId: "amazon.nova-pro-v1:0", system: [{ text: PROMPT }], messages, toolConfig: { tools } };
  const streamed = async () => {
    const events = {};
    for await (const event of (await client.converseStream(request)).stream) Object.assign(events, event);
    const { delta } = events.contentBlockDelta;
    return delta.toolUse ? { toolUse: { ...events.contentBlockStart.start.toolUse, input: JSON.parse(delta.toolUse.input) } } : delta;
  };
  for (;;) {
    const block = streams ? await streamed() : (await client.converse(request)).output.message.content[0];
    if (!block.toolUse) return block.text;
    const { toolUseId, name, input } = block.toolUse;
    const toolResult = { toolUseId, content: [{ text: TOOLS[name](input) }] };
    messages.push({ role: "assistant", content: [block] }, { role: "user", content: [{ toolResult }] });
  }
}

const AGENTS = { "@anthropic-ai/sdk": onAnthropic, "@google/genai": onGoogle, "@aws-sdk/client-bedrock-runtime": onAmazon };

export function start() {}

export function respond({ text }) {
  return AGENTS[process.env.CLIENT](text, text.startsWith("Stream"));
}
