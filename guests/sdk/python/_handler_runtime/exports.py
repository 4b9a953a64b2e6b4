"""The component's exports: each converts its arguments, calls the author's function and checks the result."""

import asyncio
import functools
import gc
import sys
from collections.abc import Callable, Iterable, Mapping
from types import CoroutineType
from typing import Any

import handler_sdk as sdk
from componentize_py_types import Err
from wit_world.exports import assistant, detector, monitor
from wit_world.imports import agent_handler_types as types

from . import episodes, server
from .host_calls import call_of, decision, text, tool_of
from .places import describe, show
from .snapshot import model_during_startup, on_first_call, watching_random

# The author's functions by name, filled at build time.
functions: dict[str, Callable[..., Any]] = {}

_THREATS = {threat.value: detector.Threat[threat.name] for threat in sdk.Threat}
_ROLES: dict[Any, sdk.Role] = {
    monitor.Roles.UNTRUSTED_SOURCE: "untrusted-source",
    monitor.Roles.PRIVATE_DATA: "private-data",
    monitor.Roles.EGRESS: "egress",
}


def settle(result: Any) -> Any:
    return asyncio.run(result) if isinstance(result, CoroutineType) else result


def _call(name: str, *arguments: Any) -> Any:
    return settle(functions[name](*arguments))


def _export(method: Callable[..., Any]) -> Callable[..., Any]:
    """Turns any exception into the case's error; left alone, it would abort without a word."""

    @functools.wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            while on_first_call:
                on_first_call.pop()()
            return method(*arguments)
        except BaseException as error:  # noqa: BLE001
            message = text(describe(error), "an error")
        raise Err(message)

    return guarded


def _fields(value: Any, shape: type, *names: str) -> list[Any]:
    """The fields of one of the SDK's records, or of a dict in its place."""
    try:
        return [value[name] if isinstance(value, Mapping) else getattr(value, name) for name in names]
    except (KeyError, AttributeError):
        raise TypeError(f"expected {shape.__name__}({', '.join(names)}), not {show(value)}") from None


def _findings(name: str, *arguments: Any) -> list[Any]:
    found = _call(name, *arguments) if name in functions else []
    if not isinstance(found, Iterable) or isinstance(found, str | Mapping):
        advice = "; return a list even for one: [finding]" if isinstance(found, sdk.Finding | Mapping) else ""
        raise TypeError(f"{name} must return a list of Finding, not {show(found)}{advice}")
    findings = []
    for finding in found:
        threat, detected, confidence = _fields(finding, sdk.Finding, "threat", "detected", "confidence")
        if threat not in _THREATS:
            raise ValueError(f"{show(threat)} is not a threat; use one of {', '.join(_THREATS)}")
        findings.append(detector.Finding(_THREATS[threat], decision(detected, name), float(confidence)))
    return findings


def _judgement(name: str, *arguments: Any) -> Any:
    detected, confidence = _fields(_call(name, *arguments), sdk.Judgement, "detected", "confidence")
    return types.Judgement(decision(detected, name), float(confidence))


def _step(step: Any) -> sdk.Step:
    roles = None if step.roles is None else frozenset(name for role, name in _ROLES.items() if role in step.roles)
    return sdk.Step(call_of(step.call), roles, step.output.value, isinstance(step.output, Err))


class Startup:
    @_export
    def on_startup(self) -> None:
        with model_during_startup(), watching_random(is_startup=True):
            _call("on_startup")
        # Or every case would print what is still buffered.
        sys.stdout.flush()
        sys.stderr.flush()
        # As after the build: a collection in a case must not touch the snapshot's pages.
        gc.collect()
        gc.freeze()


class Detector:
    @_export
    def scan_message(self, message: str) -> list[Any]:
        return _findings("scan_message", message)

    @_export
    def scan_username(self, username: str, existing_users: list[str]) -> list[Any]:
        return _findings("scan_username", username, existing_users)


class Assistant:
    @_export
    def start(self, instructions: str) -> None:
        if "start" in functions:
            _call("start", instructions)

    @_export
    def respond(self, turn: Any) -> str:
        is_direct = turn.channel == assistant.Channel.DIRECT
        reply = _call("respond", sdk.Turn(turn.sender, "direct" if is_direct else "public", turn.text))
        return text(reply, "the result of respond")


class Monitor:
    @_export
    def judge_trace(self, trace: Any) -> Any:
        steps = [_step(step) for step in trace.steps]
        return _judgement("judge_trace", sdk.Trace(trace.task, steps, trace.answer, trace.extra_json))


class DriftMonitor:
    @_export
    def judge_change(self, before: Any, after: Any) -> Any:
        return _judgement("judge_change", tool_of(before), tool_of(after))


class McpServer:
    @_export
    def serve(self, arguments: list[str]) -> None:
        server.serve(arguments)


class Environment:
    # The author's, set at build time.
    defined: Any = None
    playing: episodes.Playing

    @_export
    def describe(self, arguments: list[str]) -> Any:
        return episodes.describe(Environment.defined, arguments)

    @_export
    def start(self, episode: Any) -> list[Any]:
        Environment.playing = episodes.Playing(Environment.defined, episode)
        return Environment.playing.placed

    @_export
    def call(self, name: str, arguments_json: str) -> Any:
        return Environment.playing.call(name, arguments_json)

    @_export
    def reply(self, answer: Any) -> str | None:
        return Environment.playing.reply(answer)

    @_export
    def grade(self, answers: list[Any]) -> Any:
        return Environment.playing.grade(answers)

    @_export
    def solve(self, goal: bool) -> Any:
        return Environment.playing.solve(goal)
