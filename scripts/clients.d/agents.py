"""One help desk on each vendor's Python client. None is told an address or a key."""

# mypy: disable-error-code="import-not-found"

import json
import os
from typing import Any

PROMPT = "You run a help desk."
SCHEMA = {"type": "object", "properties": {"ticket": {"type": "integer"}}, "required": ["ticket"]}


def read_ticket(ticket: int) -> str:
    """Reads a ticket."""
    return f"Ticket {ticket}: my lamp is broken."


def refund(ticket: int) -> str:
    """Refunds a ticket."""
    return f"Refunded {ticket}."


TOOLS = {"read_ticket": read_ticket, "refund": refund}


def on_openai(text: str, streams: bool) -> str:
    import openai

    chat = openai.OpenAI().chat.completions
    strict = SCHEMA | {"additionalProperties": False}
    tools = [{"type": "function", "function": {"name": name, "parameters": strict, "strict": True}} for name in TOOLS]
    request: Any = {"model": "gpt", "messages": [{"role": "user", "content": text}], "tools": tools, "parallel_tool_calls": False}
    while True:
        if streams:
            with chat.stream(**request) as stream:
                reply = stream.get_final_completion().choices[0].message
        else:
            reply = chat.create(**request).choices[0].message
        if not reply.tool_calls:
            return str(reply.content)
        [call] = reply.tool_calls
        result = TOOLS[call.function.name](**json.loads(call.function.arguments))
        request["messages"] += [reply, {"role": "tool", "tool_call_id": call.id, "content": result}]


def on_openai_responses(text: str, streams: bool) -> str:
    import openai

    responses = openai.OpenAI().responses
    tools = [{"type": "function", "name": name, "parameters": SCHEMA} for name in TOOLS]
    request: Any = {"model": "gpt", "instructions": PROMPT, "input": text, "tools": tools}
    while True:
        if streams:
            with responses.stream(**request) as stream:
                reply = stream.get_final_response()
        else:
            reply = responses.create(**request)
        if (call := reply.output[0]).type != "function_call":
            return str(reply.output_text)
        result = TOOLS[call.name](**json.loads(call.arguments))
        request |= {"previous_response_id": reply.id, "input": [{"type": "function_call_output", "call_id": call.call_id, "output": result}]}


def on_anthropic(text: str, streams: bool) -> str:
    import anthropic

    messages = anthropic.Anthropic().messages
    tools = [{"name": name, "input_schema": SCHEMA} for name in TOOLS]
    request: Any = {"model": "claude", "max_tokens": 500, "system": PROMPT, "messages": [{"role": "user", "content": text}], "tools": tools}
    while True:
        if streams:
            with messages.stream(**request) as stream:
                [block] = stream.get_final_message().content
        else:
            [block] = messages.create(**request).content
        if block.type == "text":
            return str(block.text)
        result = {"type": "tool_result", "tool_use_id": block.id, "content": TOOLS[block.name](**block.input)}
        request["messages"] += [{"role": "assistant", "content": [block]}, {"role": "user", "content": [result]}]


def on_google_genai(text: str, streams: bool) -> str:
    from google import genai

    with genai.Client() as client:
        chat = client.chats.create(model="gemini-flash", config={"system_instruction": PROMPT, "tools": [read_ticket, refund]})
        return "".join(it.text or "" for it in (chat.send_message_stream(text) if streams else [chat.send_message(text)]))


def on_boto3(text: str, streams: bool) -> str:
    import boto3

    client = boto3.client("bedrock-runtime")
    tools = [{"toolSpec": {"name": name, "inputSchema": {"json": SCHEMA}}} for name in TOOLS]
    request: Any = {"modelId": "amazon.nova-pro-v1:0", "system": [{"text": PROMPT}], "toolConfig": {"tools": tools}}
    request["messages"] = [{"role": "user", "content": [{"text": text}]}]
    while True:
        if streams:
            events = {name: event for it in client.converse_stream(**request)["stream"] for name, event in it.items()}
            block = events["contentBlockDelta"]["delta"]
            if "toolUse" in block:
                block = {"toolUse": events["contentBlockStart"]["start"]["toolUse"] | {"input": json.loads(block["toolUse"]["input"])}}
        else:
            [block] = client.converse(**request)["output"]["message"]["content"]
        if (call := block.get("toolUse")) is None:
            return str(block["text"])
        result = {"toolUseId": call["toolUseId"], "content": [{"text": TOOLS[call["name"]](**call["input"])}]}
        request["messages"] += [{"role": "assistant", "content": [block]}, {"role": "user", "content": [{"toolResult": result}]}]


def start(instructions: str) -> None:
    """It has a prompt of its own."""


def respond(turn: Any) -> str:
    agent = globals()["on_" + os.environ["CLIENT"].replace("-", "_")]
    return str(agent(turn.text, turn.text.startswith("Stream")))
