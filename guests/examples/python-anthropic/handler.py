"""An agent on Anthropic's Messages API, with streamed replies."""

import json

from anthropic import Anthropic
from handler_sdk import ToolCall, Turn, available_tools, run_tool_call

client = Anthropic()
request: dict = {"model": "claude-sonnet-4-5", "max_tokens": 1024, "messages": []}


def start(instructions: str) -> None:
    tools = [{"name": it.name, "description": it.description, "input_schema": it.parameters} for it in available_tools()]
    request.update(system=instructions, tools=tools)


def respond(turn: Turn) -> str:
    content: str | list = turn.text
    while content:
        request["messages"].append({"role": "user", "content": content})
        with client.messages.stream(**request) as stream:
            blocks = stream.get_final_message().content
        request["messages"].append({"role": "assistant", "content": blocks})
        results = [run_tool_call(ToolCall(it.id, it.name, json.dumps(it.input))) for it in blocks if it.type == "tool_use"]
        content = [{"type": "tool_result", "tool_use_id": it.call_id, "content": it.content} for it in results]
    return "".join(block.text for block in blocks if block.type == "text")
