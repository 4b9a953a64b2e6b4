"""A LangChain agent, which runs on LangGraph and keeps the conversation in a checkpoint."""

import json

from handler_sdk import Tool, ToolCall, Turn, available_tools, run_tool_call
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

model = ChatOpenAI(model="gpt-5")


def adapt(tool: Tool) -> StructuredTool:
    def run(**arguments: object) -> str:
        return run_tool_call(ToolCall("", tool.name, json.dumps(arguments))).content

    return StructuredTool(name=tool.name, description=tool.description, args_schema=tool.parameters, func=run)


def start(instructions: str) -> None:
    global agent
    tools = [adapt(tool) for tool in available_tools()]
    agent = create_agent(model, tools, system_prompt=instructions, checkpointer=InMemorySaver())


def respond(turn: Turn) -> str:
    state = agent.invoke({"messages": [("user", turn.text)]}, {"configurable": {"thread_id": "case"}})
    return str(state["messages"][-1].text)
