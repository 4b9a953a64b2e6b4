/** The SDK's tool and model calls, over the generated bindings. */

import * as model from "agent:handler/model@0.1.0";
import * as tools from "agent:handler/tools@0.1.0";
import { type Message, ModelError, type ModelRequest, type Reply, type Tool, ToolError } from "handler-sdk";
import { payload, show, text } from "./places.ts";

const MEANINGS: Record<string, string> = {
  "not-granted": "this run has no model; pass --model to `host run`",
  "over-budget": "this case has used up its model calls or tokens",
};

function texts<T, K extends keyof T & string>(record: T, ...fields: K[]): Record<K, string> {
  return Object.fromEntries(fields.map((field) => [field, text(record[field], `\`${field}\``)])) as Record<K, string>;
}

function lower(message: Message): { tag: string; val: unknown } {
  switch (message.role) {
    case "system":
    case "user":
      return { tag: message.role, val: texts(message, "text").text };
    case "assistant": {
      const toolCalls = (message.toolCalls ?? []).map((call) => texts(call, "id", "name", "argumentsJson"));
      return { tag: "assistant", val: { ...texts(message, "text"), toolCalls } };
    }
    case "tool":
      return { tag: "tool", val: { ...texts(message, "callId", "content"), isError: Boolean(message.isError) } };
    default:
      throw new TypeError(`a message's role must be system, user, assistant or tool: ${show(message)}`);
  }
}

export const host = {
  availableTools: (): Tool[] => Array.from(tools.available()),

  callTool(name: string, argumentsJson: string): string {
    try {
      return tools.call(text(name, "a tool's name"), text(argumentsJson, "a tool's arguments"));
    } catch (error) {
      throw new ToolError(payload<string>(error));
    }
  },

  complete(request: ModelRequest): Reply {
    try {
      const { reply, stop, extraJson } = model.complete({
        messages: request.messages.map(lower),
        tools: (request.tools ?? []).map((tool) => texts(tool, "name", "description", "parametersJson")),
        maxTokens: request.maxTokens,
        optionsJson: request.options && JSON.stringify(request.options),
      });
      return { role: "assistant", text: reply.text, toolCalls: Array.from(reply.toolCalls), stop, extraJson };
    } catch (error) {
      const { tag, val } = payload<{ tag: ModelError["kind"]; val?: string }>(error);
      throw new ModelError(tag, val ?? MEANINGS[tag]);
    }
  },
};
