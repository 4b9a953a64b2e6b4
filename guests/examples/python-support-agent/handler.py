"""Connects `host` to agent.py, which knows nothing of it. cases.yaml says how to run it."""

from agent import answer
from handler_sdk import Turn


async def respond(turn: Turn) -> str:
    return await answer(turn.text)
