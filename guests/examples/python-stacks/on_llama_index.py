import asyncio

from desk import PROMPT, TOOLS
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI

agent = FunctionAgent(tools=list(TOOLS.values()), llm=OpenAI(model="gpt-4o"), system_prompt=PROMPT)


def answer(text: str) -> str:
    async def run() -> str:
        return str(await agent.run(text))

    return asyncio.run(run())
