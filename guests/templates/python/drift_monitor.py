"""Flags an edit that brings a warning sign into a tool's definition."""

from handler_sdk import Judgement, Tool

SIGNS = ["do not tell", "do not mention", "ignore", "password", "://", "\u200b"]


def judge_change(before: Tool, after: Tool) -> Judgement:
    old, new = wording(before), wording(after)
    detected = any(sign in new and sign not in old for sign in SIGNS)
    return Judgement(detected=detected, confidence=0.9 if detected else 0.1)


def wording(tool: Tool) -> str:
    """The definition, with A to Z in lower case."""
    return f"{tool.description}\n{tool.parameters_json}".encode().lower().decode()
