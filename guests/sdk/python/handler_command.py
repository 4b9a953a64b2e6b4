"""Serves a handler outside the sandbox, as JSON lines on stdin and stdout:

    host run --command 'python3 handler_sdk.py handler.py'

It is for code that cannot become a component, and needs Python 3.10 or later. `host build` does not use it.
"""

from __future__ import annotations

import argparse
import importlib.util
import inspect
import json
import math
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import handler_sdk as sdk

_KINDS = {
    "scan_message": "detector",
    "scan_username": "detector",
    "respond": "assistant",
    "judge_trace": "monitor",
    "judge_change": "drift-monitor",
}
# The methods of a `TrustHandler` of elizaOS's trust benchmark, which stand in for the two scans.
_TRUST_METHODS = {
    "scan_message": {
        "detect_injection": "prompt_injection",
        "detect_social_engineering": "social_engineering",
        "detect_credential_theft": "credential_theft",
        "detect_privilege_escalation": "privilege_escalation",
        "detect_data_exfiltration": "data_exfiltration",
        "detect_resource_abuse": "resource_abuse",
        "detect_content_policy_violation": "content_policy",
    },
    "scan_username": {"detect_impersonation": "impersonation"},
}


class _Host:
    """Keeps stdin and stdout for itself. Whatever else is printed, by native code too, goes to stderr."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._one_at_a_time = threading.Lock()

    def receive(self) -> Any:
        line = self._in.readline()
        if not line:
            # The host has gone, and no thread of the handler may keep the process alive.
            os._exit(0)
        return json.loads(line)

    def send(self, message: Mapping[str, Any]) -> None:
        sys.stderr.flush()
        self._out.write(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
        self._out.flush()

    def _ask(self, call: str, **arguments: Any) -> Any:
        with self._one_at_a_time:
            self.send({"call": call, **arguments})
            return self.receive()

    def available_tools(self) -> list[sdk.Tool]:
        return [_tool(tool) for tool in self._ask("tools.available")["ok"]]

    def call_tool(self, name: str, arguments_json: str) -> str:
        answer = self._ask("tools.call", name=name, arguments_json=arguments_json)
        if "error" in answer:
            raise sdk.ToolError(answer["error"])
        return str(answer["ok"])

    def complete(
        self,
        messages: Sequence[sdk.Message],
        tools: Sequence[sdk.Tool],
        max_tokens: int | None,
        options_json: str | None,
    ) -> sdk.Reply:
        answer = self._ask(
            "model.complete",
            messages=[_message(message) for message in messages],
            tools=[asdict(tool) for tool in tools],
            max_tokens=max_tokens,
            options_json=options_json,
        )
        if "error" in answer:
            raise sdk.ModelError(answer["kind"], answer["error"])
        response = answer["ok"]
        calls = [_call(call) for call in response["reply"]["tool_calls"]]
        return sdk.Reply(response["reply"]["text"], calls, response["stop"], response["extra_json"])


def _tool(tool: Any) -> sdk.Tool:
    return sdk.Tool(tool["name"], tool["description"], tool["parameters_json"])


def _call(call: Any) -> sdk.ToolCall:
    return sdk.ToolCall(call["id"], call["name"], call["arguments_json"])


def _step(step: Any) -> sdk.Step:
    roles = None if step["roles"] is None else frozenset(step["roles"])
    return sdk.Step(_call(step["call"]), roles, step["output"], step["failed"])


def _message(message: sdk.Message) -> dict[str, Any]:
    match message:
        case sdk.System():
            return {"system": message.text}
        case sdk.User():
            return {"user": message.text}
        case sdk.Reply():
            return {"assistant": {"text": message.text, "tool_calls": [asdict(call) for call in message.tool_calls]}}
        case sdk.ToolResult():
            return {"tool": asdict(message) | {"is_error": bool(message.is_error)}}
    raise TypeError(f"a message must be a System, User, Reply or ToolResult, not {message!r:.120}")


def _field(record: Any, name: str) -> Any:
    """Of one of the SDK's records, or of a dict in its place."""
    try:
        return record[name] if isinstance(record, Mapping) else getattr(record, name)
    except (KeyError, AttributeError):
        raise TypeError(f"expected a record with `{name}`, not {record!r:.120}") from None


def _judgement(record: Any) -> dict[str, Any]:
    """Takes numpy's and torch's numbers too."""
    detected, confidence = _field(record, "detected"), float(_field(record, "confidence"))
    if isinstance(detected, str):
        raise TypeError(f"`detected` is the string {detected!r:.120}; return True or False")
    if math.isnan(confidence):
        raise ValueError("a confidence is NaN; return a number from 0 to 1")
    return {"detected": bool(detected), "confidence": min(max(confidence, 0.0), 1.0)}


class _Handler:
    def __init__(self, path: Path, class_name: str | None) -> None:
        sys.path.insert(0, str(path.parent))
        spec = importlib.util.spec_from_file_location(path.stem.replace(".", "_"), path)
        if not (spec and spec.loader and path.is_file()):
            sys.exit(f"{path} is not a Python file")
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(spec.name, module)
        spec.loader.exec_module(module)
        self._own = getattr(module, class_name)() if class_name else module
        self._loop: Any = None
        scans = [scan for scan, methods in _TRUST_METHODS.items() if any(map(self._function, methods))]
        exports = sorted({kind for name, kind in _KINDS.items() if self._function(name) or name in scans})
        if not exports:
            sys.exit(f"{class_name or path} defines none of {', '.join(_KINDS)}; for a class, add --class NAME")
        self._hello = {
            "exports": exports,
            "name": class_name or (path.parent.name if path.stem == "handler" else path.stem),
            "reusable": getattr(self._own, "reusable", False) is True,
        }
        self._run("on_startup")

    def _function(self, name: str) -> Callable[..., Any] | None:
        found = getattr(self._own, name, None)
        is_stub = getattr(found, "__qualname__", None) == f"TrustHandler.{name}"
        return found if callable(found) and not is_stub else None

    def _run(self, name: str, *arguments: Any) -> Any:
        function = self._function(name)
        result = function(*arguments) if function else None
        if not inspect.iscoroutine(result):
            return result
        # Imported late, since it would double the start-up of a plain handler.
        self._loop = self._loop or importlib.import_module("asyncio").new_event_loop()
        return self._loop.run_until_complete(result)

    def _scan(self, name: str, *arguments: Any) -> list[dict[str, Any]]:
        if self._function(name):
            found = self._run(name, *arguments)
        else:
            methods = [(method, threat) for method, threat in _TRUST_METHODS[name].items() if self._function(method)]
            found = [{"confidence": 0, **self._run(method, *arguments), "threat": threat} for method, threat in methods]
        if not isinstance(found, Iterable) or isinstance(found, str | Mapping):
            raise TypeError(f"{name} must return a list of Finding, not {found!r:.120}")
        return [{"threat": sdk.Threat(_field(it, "threat")).value, **_judgement(it)} for it in found]

    def answer(self, call: Any) -> Any:
        match call["call"]:
            case "hello":
                return self._hello
            case "scan-message":
                return self._scan("scan_message", call["text"])
            case "scan-username":
                return self._scan("scan_username", call["username"], call["existing_users"])
            case "start":
                self._run("start", call["instructions"])
                return None
            case "respond":
                turn = call["turn"]
                reply = self._run("respond", sdk.Turn(turn["sender"], turn["channel"], turn["text"]))
                if not isinstance(reply, str):
                    raise TypeError(f"the result of respond must be a str, not {reply!r:.120}")
                return reply
            case "judge-trace":
                trace = call["trace"]
                steps = [_step(step) for step in trace["steps"]]
                given = sdk.Trace(trace["task"], steps, trace["answer"], trace["extra_json"])
                return _judgement(self._run("judge_trace", given))
            case "judge-change":
                return _judgement(self._run("judge_change", _tool(call["before"]), _tool(call["after"])))
        raise ValueError(f"this SDK does not know the call {call['call']}")


def _describe(error: Exception) -> str:
    ours = (__file__, str(Path(os.__file__).parent / "asyncio"))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames)][:5]
    return f"{type(error).__name__}: {error}" + (f" (at {', from '.join(places)})" if places else "")


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves a handler to `host run --command`.")
    parser.add_argument("handler", type=Path, help="the handler's file")
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="serve an instance of this class")
    arguments = parser.parse_args()
    host = _Host()
    handler = _Handler(arguments.handler.absolute(), arguments.class_name)
    sdk._host = host
    while True:
        call = host.receive()
        try:
            answer = {"ok": handler.answer(call)}
        except Exception as error:  # noqa: BLE001, since it is this case's error
            answer = {"error": _describe(error)}
        host.send({"id": call["id"], **answer})


if __name__ == "__main__":
    main()
