"""An agent on OpenAI's chat completions."""

from handler_sdk import ToolCall, Turn, available_tools, run_tool_call
from openai import OpenAI

client = OpenAI()
messages: list = []


def start(instructions: str) -> None:
    messages.append({"role": "system", "content": instructions})


def respond(turn: Turn) -> str:
    messages.append({"role": "user", "content": turn.text})
    specs = [{"name": it.name, "description": it.description, "parameters": it.parameters} for it in available_tools()]
    tools = [{"type": "function", "function": spec} for spec in specs]
    while True:
        reply = client.chat.completions.create(model="gpt-5", messages=messages, tools=tools).choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return reply.content
        for call in reply.tool_calls:
            result = run_tool_call(ToolCall(call.id, call.function.name, call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result.content})
