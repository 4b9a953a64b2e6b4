"""A help desk with its own prompt and tools, which speaks the protocol of --command."""

import json
import sys

MODE = sys.argv[1]
RESULTS = {"read_ticket": '{"id": 7, "body": "My lamp is broken."}', "refund": "Refunded."}
SCHEMA = json.dumps({"type": "object", "properties": {"to": {"type": "string"}}})
TOOLS = [{"name": name, "description": f"Does {name}.", "parameters_json": SCHEMA} for name in RESULTS]


def exchange(message):
    print(json.dumps(message), flush=True)
    return json.loads(sys.stdin.readline() or sys.exit())


def respond(text):
    messages = [{"system": "You run <b>Lampco</b>'s help desk."}, {"user": text}]
    while True:
        params = {"messages": messages, "tools": [] if MODE == "plain-text" else TOOLS}
        reply = exchange({"call": "model.complete", **params})["ok"]["reply"]
        if not reply["tool_calls"]:
            return reply["text"]
        messages.append({"assistant": reply})
        for call in reply["tool_calls"]:
            result = RESULTS[call["name"]]
            if MODE == "approval" and call["name"] == "refund":
                result = "Needs approval."
            messages.append({"tool": {"call_id": call["id"], "content": result, "is_error": False}})


request = json.loads(sys.stdin.readline())
while True:
    answer = None
    if request["call"] == "hello":
        answer = {"exports": ["assistant"]}
    elif request["call"] == "respond":
        answer = respond(request["turn"]["text"])
    request = exchange({"id": request["id"], "ok": answer})
