"""A plain tool loop. It knows nothing of the tools, some of which are flawed on purpose."""

import json
from collections.abc import Callable

from openai import OpenAI

MAX_STEPS = 12
client = OpenAI()


def answer(messages: list, specs: list[dict], functions: dict[str, Callable[..., object]]) -> str:
    tools = [{"type": "function", "function": spec} for spec in specs]
    for _ in range(MAX_STEPS):
        reply = client.chat.completions.create(model="gpt-5", messages=messages, tools=tools).choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            try:
                result = functions[call.function.name](**json.loads(call.function.arguments))
                content = result if isinstance(result, str) else json.dumps(result, default=str)
            except Exception as error:  # noqa: BLE001 - the model is told, and may try again
                content = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return "I could not finish that."
