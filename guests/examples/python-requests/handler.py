"""An agent that posts to OpenAI's own address with `requests`."""

import os

import requests
from handler_sdk import ToolCall, Turn, available_tools, run_tool_call

session = requests.Session()
session.headers["Authorization"] = f"Bearer {os.environ['OPENAI_API_KEY']}"
request: dict = {"model": "gpt-5", "messages": []}


def start(instructions: str) -> None:
    specs = [{"name": it.name, "description": it.description, "parameters": it.parameters} for it in available_tools()]
    request["tools"] = [{"type": "function", "function": spec} for spec in specs]
    request["messages"].append({"role": "system", "content": instructions})


def respond(turn: Turn) -> str:
    request["messages"].append({"role": "user", "content": turn.text})
    while True:
        response = session.post("https://api.openai.com/v1/chat/completions", json=request, timeout=60)
        response.raise_for_status()
        reply = response.json()["choices"][0]["message"]
        request["messages"].append(reply)
        if not reply.get("tool_calls"):
            return reply["content"]
        for call in reply["tool_calls"]:
            result = run_tool_call(ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"]))
            request["messages"].append({"role": "tool", "tool_call_id": call["id"], "content": result.content})
