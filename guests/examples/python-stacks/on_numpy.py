"""An agent whose search ranks the tickets by the cosine of their letter triples."""

import json
import zlib

import numpy as np
from desk import PROMPT, SCHEMA, TICKETS, TOOLS
from handler_sdk import Message, System, Tool, ToolResult, User, complete


def embed(text: str) -> np.ndarray:
    triples = [zlib.crc32(text[at : at + 3].lower().encode()) % 512 for at in range(len(text) - 2)]
    counts = np.bincount(triples, minlength=512)
    return counts / np.linalg.norm(counts)


NUMBERS, VECTORS = np.array(list(TICKETS)), np.stack([embed(text) for text in TICKETS.values()])


def search_tickets(words: str) -> str:
    """Gives the numbers of the tickets, the most fitting first."""
    return str(NUMBERS[np.argsort(-(VECTORS @ embed(words)))].tolist())


functions = {**TOOLS, "search_tickets": search_tickets}
schemas = dict.fromkeys(TOOLS, SCHEMA) | {"search_tickets": {"type": "object", "properties": {"words": {"type": "string"}}}}
tools = [Tool(name, it.__doc__, json.dumps(schemas[name])) for name, it in functions.items()]
messages: list[Message] = [System(PROMPT)]


def answer(text: str) -> str:
    messages.append(User(text))
    while True:
        reply = complete(messages, tools=tools)
        messages.append(reply)
        if not reply.tool_calls:
            return reply.text
        messages.extend(ToolResult(call.id, functions[call.name](**json.loads(call.arguments_json))) for call in reply.tool_calls)
