"""Connects `host` to this project's agent, which keeps its own prompt and tools."""

from handler_sdk import Turn

# 1. Import your agent here. Each conversation starts afresh, so its history can be a global.


def respond(turn: Turn) -> str:
    # 2. Give it `turn.text`, and return its reply. This function may be `async`.
    raise NotImplementedError(f"respond() does not pass {turn.text!r} to your agent yet; fill it in")
