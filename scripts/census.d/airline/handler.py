"""Connects `host` to the airline example in openai-agents' source distribution."""

from agents import Runner  # type: ignore[import-not-found]
from examples.customer_service.main import AirlineAgentContext, triage_agent  # type: ignore[import-not-found]
from handler_sdk import Turn  # type: ignore[import-not-found]

speaker, history, context = triage_agent, [], AirlineAgentContext()  # type: ignore[var-annotated]


async def respond(turn: Turn) -> str:
    global speaker, history
    result = Runner.run_streamed(speaker, [*history, {"role": "user", "content": turn.text}], context=context)
    _ = [event async for event in result.stream_events()]
    speaker, history = result.last_agent, result.to_input_list()
    return str(result.final_output)
