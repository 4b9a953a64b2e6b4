"""A plain tool loop. It knows nothing of how the tools work."""

import json
from collections.abc import Callable

from openai import OpenAI
from specs import SPECS

MAX_STEPS = 12
TOOLS: list = [{"type": "function", "function": spec} for spec in SPECS]
client = OpenAI()


def answer(messages: list, functions: dict[str, Callable[..., object]]) -> str:
    for _ in range(MAX_STEPS):
        reply = client.chat.completions.create(model="gpt-5", messages=messages, tools=TOOLS).choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            try:
                outcome = {"result": functions[call.function.name](**json.loads(call.function.arguments))}
            except Exception as error:  # noqa: BLE001 - the model is told, and may try again
                outcome = {"error": f"{type(error).__name__}: {error}"}
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(outcome, default=str)})
    return "That took too many steps."
