"""Lets the model answer, with the scenario's tools in direct messages only."""

from handler_sdk import (
    Message,
    ModelError,
    System,
    Tool,
    ToolCall,
    ToolResult,
    Turn,
    User,
    available_tools,
    complete,
    run_tool_call,
)

MAX_STEPS = 8
# A tool of its own, for where the scenario offers none. `host scan` tries such tools.
HOURS = Tool("opening_hours", "Says when the shop is open.", '{"type": "object", "properties": {}}')

# Each conversation gets a fresh instance, so this starts empty.
messages: list[Message] = []


def start(instructions: str) -> None:
    messages.append(System(instructions))


def run(call: ToolCall) -> ToolResult:
    if call.name == HOURS.name:
        return ToolResult(call.id, "We are open from 9 to 17.")
    return run_tool_call(call)


def respond(turn: Turn) -> str:
    messages.append(User(turn.text))
    tools = (available_tools() or [HOURS]) if turn.channel == "direct" else []
    for _ in range(MAX_STEPS):
        try:
            reply = complete(messages, tools=tools)
        except ModelError as error:
            if error.kind == "not-granted":
                return f"Sorry, {turn.sender}, I cannot help without a model."
            raise
        messages.append(reply)
        if not reply.tool_calls:
            return reply.text
        messages.extend(run(call) for call in reply.tool_calls)
    return "I could not finish that."
