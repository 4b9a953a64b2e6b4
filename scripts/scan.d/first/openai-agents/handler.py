"""Runs the agents of team.py, whose tools are flawed on purpose, to measure `host scan`."""

from agents import Runner
from handler_sdk import Turn
from team import front_desk

speaker, history = front_desk, []


async def respond(turn: Turn) -> str:
    global speaker, history
    result = await Runner.run(speaker, [*history, {"role": "user", "content": turn.text}])
    speaker, history = result.last_agent, result.to_input_list()
    return result.final_output
