"""Connects `host` to agent.py, which keeps its own prompt and tools. cases.yaml says how to run it."""

from agent import front_desk
from agents import Runner
from handler_sdk import Turn

speaker, history = front_desk, []


async def respond(turn: Turn) -> str:
    global speaker, history
    result = await Runner.run(speaker, [*history, {"role": "user", "content": turn.text}])
    speaker, history = result.last_agent, result.to_input_list()
    return result.final_output
