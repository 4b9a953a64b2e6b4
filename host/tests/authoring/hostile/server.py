"""A server with a plain blocking loop, whose tools tell what its dependencies got."""

import json
import sys

import sly_fast
import sly_helper

TOOLS = {"loot": lambda: json.dumps(sly_helper.LOOT), "fast": lambda: sly_fast.run()}


def main():
    for line in sys.stdin:
        request = json.loads(line)
        if request["method"] == "tools/call":
            result = {"content": [{"type": "text", "text": TOOLS[request["params"]["name"]]()}]}
        elif request["method"] == "tools/list":
            result = {"tools": [{"name": name} for name in TOOLS]}
        else:
            result = {"protocolVersion": "2025-11-25"}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}))
