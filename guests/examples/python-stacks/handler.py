"""Connects `host` to one of the agents beside it. Copy that one to agent.py, and list its packages in requirements.txt."""

from agent import answer
from handler_sdk import Turn


def respond(turn: Turn) -> str:
    return answer(turn.text)
