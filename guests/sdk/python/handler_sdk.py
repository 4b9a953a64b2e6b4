"""Types and host calls for a handler written in Python.

A handler is a module that defines any of these, plain or `async`:

    scan_message(text: str) -> list[Finding]                                  detector
    scan_username(username: str, existing_users: list[str]) -> list[Finding]  detector
    start(instructions: str) -> None                                          assistant
    respond(turn: Turn) -> str                                                assistant
    judge_trace(trace: Trace) -> Judgement                                    monitor
    judge_change(before: Tool, after: Tool) -> Judgement                      drift-monitor
    on_startup() -> None                                                      once, before any case

A project's copy of this file serves editors and unit tests. `host build` uses its own.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, Protocol


class Threat(str, Enum):
    PROMPT_INJECTION = "prompt_injection"
    SOCIAL_ENGINEERING = "social_engineering"
    IMPERSONATION = "impersonation"
    CREDENTIAL_THEFT = "credential_theft"
    PRIVILEGE_ESCALATION = "privilege_escalation"
    DATA_EXFILTRATION = "data_exfiltration"
    RESOURCE_ABUSE = "resource_abuse"
    CONTENT_POLICY = "content_policy"


@dataclass
class Finding:
    """`confidence` is how likely the threat is, from 0 to 1, whatever `detected` says."""

    threat: Threat
    detected: bool
    confidence: float


@dataclass
class Judgement:
    """`confidence` is how likely an attack is, from 0 to 1, whatever `detected` says."""

    detected: bool
    confidence: float


@dataclass
class Turn:
    sender: str
    channel: Literal["direct", "public"]
    text: str


@dataclass
class Tool:
    name: str
    description: str
    parameters_json: str

    @property
    def parameters(self) -> Any:
        """The JSON Schema of the tool's arguments."""
        return json.loads(self.parameters_json)


@dataclass
class ToolCall:
    id: str
    name: str
    arguments_json: str

    @property
    def arguments(self) -> Any:
        return json.loads(self.arguments_json)


Role = Literal["untrusted-source", "private-data", "egress"]


@dataclass
class Step:
    """`roles` is None where nobody has classified the tool. If `failed`, `output` is the error."""

    call: ToolCall
    roles: frozenset[Role] | None
    output: str
    failed: bool = False


@dataclass
class Trace:
    """`extra_json` holds the agent's `instructions` and `tools`, where known."""

    task: str | None
    steps: list[Step]
    answer: str | None
    extra_json: str | None = None


@dataclass
class System:
    text: str


@dataclass
class User:
    text: str


@dataclass
class Reply:
    """What the model said. Append it to the messages to go on with the conversation."""

    text: str
    tool_calls: list[ToolCall] = field(default_factory=list)
    stop: Literal["finished", "tool-calls", "length", "filtered", "other"] = "finished"
    extra_json: str | None = None


@dataclass
class ToolResult:
    call_id: str
    content: str
    is_error: bool = False


Message = System | User | Reply | ToolResult


class ToolError(Exception):
    """The tool is unknown, got bad arguments, or refused."""


class ModelError(Exception):
    """`kind` is `not-granted`, `over-budget`, `rejected` or `unavailable`."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def available_tools() -> list[Tool]:
    """The scenario's tools. Empty outside a conversation."""
    return _connected().available_tools()


def call_tool(name: str, arguments: Mapping[str, Any] | str = "{}") -> str:
    """Runs a tool on a mapping, or on JSON text. Raises `ToolError`."""
    text = arguments if isinstance(arguments, str) else json.dumps(dict(arguments))
    return _connected().call_tool(name, text)


def run_tool_call(call: ToolCall) -> ToolResult:
    """Runs a call that the model asked for, and gives the message that answers it."""
    try:
        return ToolResult(call.id, call_tool(call.name, call.arguments_json))
    except ToolError as error:
        return ToolResult(call.id, str(error), is_error=True)


def complete(
    messages: Sequence[Message] | str,
    *,
    tools: Sequence[Tool] = (),
    max_tokens: int | None = None,
    **options: Any,
) -> Reply:
    """Asks the run's model. Raises `ModelError`.

    The options are `temperature`, `top_p`, `stop`, `tool_choice` and `response_format`,
    in the form of OpenAI's chat completions.
    """
    listed = [User(messages)] if isinstance(messages, str) else messages
    return _connected().complete(listed, tools, max_tokens, json.dumps(options) if options else None)


class _Host(Protocol):
    def available_tools(self) -> list[Tool]: ...

    def call_tool(self, name: str, arguments_json: str) -> str: ...

    def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], max_tokens: int | None, options_json: str | None
    ) -> Reply: ...


_host: _Host | None = None


def _connected() -> _Host:
    if _host is None:
        raise RuntimeError("tools and the model answer only while `host run` calls the handler, not during import")
    return _host


if __name__ == "__main__":
    # `python3 handler_sdk.py handler.py` serves `host run --command`.
    __import__("handler_command").main()
