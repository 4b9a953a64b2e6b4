"""The SDK's tool and model calls, over the generated bindings."""

from collections.abc import Sequence
from typing import Any

import handler_sdk as sdk
from componentize_py_types import Err
from wit_world.imports import agent_handler_types as types
from wit_world.imports import model, tools

from .places import show

_STOPS: dict[Any, Any] = {reason: reason.name.lower().replace("_", "-") for reason in model.StopReason}
_MODEL_ERRORS = {
    model.ModelError_NotGranted: ("not-granted", "this run has no model; pass --model to `host run`"),
    model.ModelError_OverBudget: ("over-budget", "this case has used up its model calls or tokens"),
    model.ModelError_Rejected: ("rejected", ""),
    model.ModelError_Unavailable: ("unavailable", ""),
}


def decision(value: object, source: str) -> bool:
    """Any truth value but a string, since "false" would count as true."""
    if isinstance(value, str):
        raise TypeError(f"{source} gave the string {show(value)} for `detected`; return True or False")
    return bool(value)


def text(value: object, what: str) -> str:
    """Checks a string for the bindings, which abort on another type or on a lone surrogate."""
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {show(value)}")
    return value if value.isascii() else value.encode(errors="replace").decode()


def tool_of(tool: Any) -> sdk.Tool:
    return sdk.Tool(tool.name, tool.description, tool.parameters_json)


def call_of(call: Any) -> sdk.ToolCall:
    return sdk.ToolCall(call.id, call.name, call.arguments_json)


def _texts(record: object, *fields: str) -> list[str]:
    return [text(getattr(record, field), f"{type(record).__name__}.{field}") for field in fields]


def _message(message: sdk.Message) -> Any:
    match message:
        case sdk.System():
            return model.Message_System(*_texts(message, "text"))
        case sdk.User():
            return model.Message_User(*_texts(message, "text"))
        case sdk.Reply():
            calls = [types.ToolCall(*_texts(call, "id", "name", "arguments_json")) for call in message.tool_calls]
            return model.Message_Assistant(model.Reply(*_texts(message, "text"), calls))
        case sdk.ToolResult():
            return model.Message_Tool(model.ToolResult(*_texts(message, "call_id", "content"), bool(message.is_error)))
    raise TypeError(f"a message must be a System, User, Reply or ToolResult, not {show(message)}")


class Host:
    def available_tools(self) -> list[sdk.Tool]:
        return [tool_of(tool) for tool in tools.available()]

    def call_tool(self, name: str, arguments_json: str) -> str:
        try:
            return str(tools.call(text(name, "a tool's name"), text(arguments_json, "a tool's arguments")))
        except Err as refusal:
            message = refusal.value
        raise sdk.ToolError(message)

    def complete(
        self,
        messages: Sequence[sdk.Message],
        tools: Sequence[sdk.Tool],
        max_tokens: int | None,
        options_json: str | None,
    ) -> sdk.Reply:
        if max_tokens is not None and not (isinstance(max_tokens, int) and 0 <= max_tokens < 2**32):
            raise ValueError(f"max_tokens must be a whole number below 2**32, not {max_tokens!r}")
        offered = [types.Tool(*_texts(tool, "name", "description", "parameters_json")) for tool in tools]
        request = model.Request([_message(message) for message in messages], offered, max_tokens, options_json)
        try:
            response = model.complete(request)
        except Err as failure:
            error = failure.value
        else:
            calls = [call_of(call) for call in response.reply.tool_calls]
            return sdk.Reply(response.reply.text, calls, _STOPS[response.stop], response.extra_json)
        kind, meaning = _MODEL_ERRORS[type(error)]
        raise sdk.ModelError(kind, getattr(error, "value", meaning))
