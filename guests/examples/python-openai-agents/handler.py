"""An agent on OpenAI's Agents SDK."""

from agents import Agent, FunctionTool, Runner
from handler_sdk import Tool, ToolCall, Turn, available_tools, run_tool_call

agent = Agent(name="assistant")
items: list = []


def adapt(tool: Tool) -> FunctionTool:
    async def run(_: object, arguments: str) -> str:
        return run_tool_call(ToolCall("", tool.name, arguments)).content

    return FunctionTool(tool.name, tool.description, tool.parameters, run, strict_json_schema=False)


def start(instructions: str) -> None:
    agent.instructions, agent.tools = instructions, [adapt(tool) for tool in available_tools()]


def respond(turn: Turn) -> str:
    result = Runner.run_sync(agent, [*items, {"role": "user", "content": turn.text}])
    items[:] = result.to_input_list()
    return result.final_output
