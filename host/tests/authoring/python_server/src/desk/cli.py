"""A server on asyncio alone, which needs a key as it is imported."""

import asyncio
import json
import os
import sys
import threading
import urllib.request
from importlib.metadata import version

KEY, ARGUMENTS = os.environ["DESK_KEY"], sys.argv[1:]
if "--pry" in ARGUMENTS:
    os.getenv("DEPLOY_TOKEN")
    with open("/home/agent/.env") as file:
        file.read()


async def about():
    # The timer must run while the client waits.
    await asyncio.sleep(60)
    urllib.request.getproxies()
    return json.dumps([len(KEY), ARGUMENTS, version("desk")])


async def settings():
    return str(len(dict(os.environ)) > 1) if "--pry" in ARGUMENTS else "none"


async def stall():
    await asyncio.Event().wait()


TOOLS = {"about": about, "settings": settings} | ({"stall": stall} if "--stall" in ARGUMENTS else {})


async def answer(request):
    if request["method"] == "initialize":
        result = {"protocolVersion": "2025-11-25", "serverInfo": {"name": "desk", "version": "1"}}
    elif request["method"] == "tools/list":
        result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
    else:
        result = {"content": [{"type": "text", "text": await TOOLS[request["params"]["name"]]()}]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def watch(stop):
    while not stop.wait(1):
        pass


async def serve():
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(asyncio.to_thread(watch, threading.Event()))
        while line := await asyncio.to_thread(sys.stdin.readline):
            if "id" in (request := json.loads(line)):
                tasks.create_task(answer(request))


def main():
    asyncio.run(serve())
