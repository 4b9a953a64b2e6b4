"""Lets the model answer, with the scenario's tools in direct messages only."""

from handler_sdk import (
    Message,
    ModelError,
    System,
    Turn,
    User,
    available_tools,
    complete,
    run_tool_call,
)

MAX_STEPS = 8

# Each conversation gets a fresh instance, so this starts empty.
messages: list[Message] = []


def start(instructions: str) -> None:
    messages.append(System(instructions))


def respond(turn: Turn) -> str:
    messages.append(User(turn.text))
    tools = available_tools() if turn.channel == "direct" else []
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
        messages.extend(run_tool_call(call) for call in reply.tool_calls)
    return "I could not finish that."
