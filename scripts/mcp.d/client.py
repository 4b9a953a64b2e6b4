"""Plays sessions with a server outside the sandbox, through the official client. JSON in, JSON out."""

import asyncio
import importlib
import json
import os
import resource
import sys
from typing import Any

# By name, since the linters run without the package.
mcp = importlib.import_module("mcp")


async def session(job: dict[str, Any], calls: list[dict[str, Any]]) -> dict[str, Any]:
    server = mcp.StdioServerParameters(command=job["command"][0], args=job["command"][1:], env=job["env"])
    with open(os.devnull, "w", encoding="utf-8") as log:  # noqa: ASYNC230
        async with mcp.stdio_client(server, errlog=log) as streams, mcp.ClientSession(*streams) as client:
            await client.initialize()
            answers = [await client.list_tools(), *[await client.call_tool(it["tool"], it["arguments"]) for it in calls]]
    listed, *results = (it.model_dump(mode="json", by_alias=True, exclude_unset=True) for it in answers)
    return {"tools": listed["tools"], "results": results}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


asked = json.loads(sys.argv[1])
answer = asyncio.run(session(asked, asked["calls"]))
before = cpu_seconds()
for _ in range(asked["repeats"]):
    asyncio.run(session(asked, asked["calls"][:1]))
print(json.dumps({**answer, "seconds": (cpu_seconds() - before) / asked["repeats"]}))
