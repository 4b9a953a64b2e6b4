from desk import PROMPT, TOOLS
from smolagents import OpenAIServerModel, ToolCallingAgent, tool

agent = ToolCallingAgent([tool(it) for it in TOOLS.values()], OpenAIServerModel("gpt-5"), instructions=PROMPT, verbosity_level=0)


def answer(text: str) -> str:
    return str(agent.run(text, reset=False))
