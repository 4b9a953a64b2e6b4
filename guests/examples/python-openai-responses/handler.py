"""An agent on OpenAI's Responses API, with the asynchronous client."""

from handler_sdk import ToolCall, Turn, available_tools, run_tool_call
from openai import AsyncOpenAI

client = AsyncOpenAI()
items: list = []


def start(instructions: str) -> None:
    items.append({"role": "system", "content": instructions})


async def respond(turn: Turn) -> str:
    items.append({"role": "user", "content": turn.text})
    specs = [{"name": it.name, "description": it.description, "parameters": it.parameters} for it in available_tools()]
    tools = [{"type": "function", **spec} for spec in specs]
    while True:
        response = await client.responses.create(model="gpt-5", input=items, tools=tools)
        items.extend(response.output)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        for call in calls:
            result = run_tool_call(ToolCall(call.call_id, call.name, call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result.content})
