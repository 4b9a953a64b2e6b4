"""A pydantic-ai agent."""

import json

import pydantic_ai
from handler_sdk import Tool, ToolCall, Turn, available_tools, run_tool_call

agent = pydantic_ai.Agent("openai:gpt-5")
options: dict = {}


def adapt(tool: Tool) -> pydantic_ai.Tool:
    def run(**arguments: object) -> str:
        return run_tool_call(ToolCall("", tool.name, json.dumps(arguments))).content

    return pydantic_ai.Tool.from_schema(run, tool.name, tool.description, tool.parameters)


def start(instructions: str) -> None:
    tools = pydantic_ai.FunctionToolset([adapt(tool) for tool in available_tools()])
    options.update(instructions=instructions, toolsets=[tools])


def respond(turn: Turn) -> str:
    result = agent.run_sync(turn.text, **options)
    options["message_history"] = result.all_messages()
    return result.output
