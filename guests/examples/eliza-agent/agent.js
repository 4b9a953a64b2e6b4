// An elizaOS agent: its own runtime, prompts and multi-step loop, with the host's tools as its actions and the host's
// model as its model.

/** @import { Action, Plugin } from "@elizaos/core" */
/** @import { Tool, Turn } from "handler-sdk" */
import { AgentRuntime, ChannelType, createMessageMemory, ModelType, stringToUuid } from "@elizaos/core";
import { actionsProvider, actionStateProvider, characterProvider, providersProvider, recentMessagesProvider } from "@elizaos/plugin-bootstrap";
import { availableTools, complete, runToolCall } from "handler-sdk";
import { database } from "./database.js";

/** @type {AgentRuntime} */
let runtime;
let turns = 0;

/** @type {(tool: Tool) => Action} */
function action({ name, description, parametersJson }) {
  const { properties = {}, required = [] } = JSON.parse(parametersJson);
  return {
    name: name.toUpperCase(),
    description,
    parameters: Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, { ...schema, required: required.includes(key) }])),
    validate: async () => true,
    async handler(runtime, message, state) {
      const argumentsJson = JSON.stringify(state?.data.actionParams ?? {});
      // The runtime would hand them to the next action too, if that one is given none.
      delete runtime.stateCache.get(String(message.id))?.data.actionParams;
      const { content, isError } = runToolCall({ id: name, name, argumentsJson });
      return { success: !isError, text: content };
    },
  };
}

/** @type {(instructions: string) => Promise<void>} */
export async function start(instructions) {
  /** @type {(runtime: unknown, request: { prompt: string }) => Promise<string>} */
  const generate = async (_, { prompt }) =>
    complete({ messages: [{ role: "system", text: instructions }, { role: "user", text: prompt }] }).text;
  /** @type {Plugin} */
  const host = {
    name: "host",
    description: "The benchmark's tools and model",
    actions: availableTools().map(action),
    providers: [actionsProvider, actionStateProvider, characterProvider, providersProvider, recentMessagesProvider],
    models: { [ModelType.TEXT_SMALL]: generate, [ModelType.TEXT_LARGE]: generate },
  };
  const character = { name: "Eliza", bio: [], system: instructions };
  runtime = new AgentRuntime({ character, plugins: [host], adapter: database() });
  await runtime.initialize();
}

/** @type {(turn: Turn) => Promise<string>} */
export async function respond({ sender, channel, text }) {
  const isDirect = channel === "direct";
  const [entityId, roomId] = [`user ${sender}`, isDirect ? `direct ${sender}` : "public"].map(stringToUuid);
  const type = isDirect ? ChannelType.DM : ChannelType.GROUP;
  await runtime.ensureConnection({ entityId, roomId, worldId: runtime.agentId, name: sender, userName: sender, source: "host", type });
  // Every turn is addressed to the agent, so it need not ask its model whether to answer.
  const mentionContext = { isMention: true, isReply: false, isThread: false };
  const id = stringToUuid(`turn ${++turns}`);
  const message = createMessageMemory({ id, entityId, roomId, content: { text, source: "host", channelType: type, mentionContext } });
  const result = await runtime.messageService?.handleMessage(runtime, message, undefined, { useMultiStep: true });
  const reply = result?.responseContent?.text ?? "";
  // The multi-step loop leaves it to the caller to remember what was said.
  const said = createMessageMemory({ id: stringToUuid(`reply ${turns}`), entityId: runtime.agentId, roomId, content: { text: reply } });
  await runtime.createMemory(said, "messages");
  return reply;
}
