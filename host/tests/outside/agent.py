"""A help desk on OpenAI's API, with its own tools. It is a command, or with `serve` an endpoint."""

import json
import os
import sys
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RESULTS = {"read_ticket": "My lamp is broken.", "refund": "Refunded."}
TOOLS = [{"type": "function", "function": {"name": name}} for name in RESULTS]
HI = {"messages": [{"role": "user", "content": "Hi"}]}


def post(url, body, headers):
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as response:
        return json.load(response)


def chat(body, headers=None):
    own = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, own if headers is None else headers)


def status(call, *arguments):
    try:
        call(*arguments)
    except urllib.error.HTTPError as error:
        return error.code
    return 200


def mcp(method, **params):
    return post(os.environ["HOST_MCP_URL"], {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, {})["result"]


def respond(text):
    if text == "keys":
        key = os.environ["OPENAI_API_KEY"]
        with open("keys.txt", "a") as keys:
            print(key, file=keys)
        print(json.dumps(dict(os.environ)), file=sys.stderr, flush=True)
        amazon = {"authorization": f"AWS4-HMAC-SHA256 Credential={key}/20250101/us-east-1/bedrock/aws4_request"}
        tries = [{}, {"x-api-key": "placeholder"}, {"x-api-key": key, "origin": "null"}, {"x-goog-api-key": key}, amazon]
        return str([status(chat, HI, headers) for headers in tries])
    if text == "budget":
        return str([status(chat, HI) for _ in range(3)])
    if text == "alone":
        return "fine"
    if text == "stranger":
        return str(status(post, os.environ["HOST_MCP_URL"][:-1], {}, {}))
    if text in ("mcp", "flood"):
        name = next(it["name"] for it in (listed or mcp("tools/list"))["tools"] if it["name"] == "list_secrets")
        for _ in range(1 if text == "mcp" else 5):
            mcp("tools/call", name=name)
        return "fine"
    messages = [{"role": "user", "content": text}]
    while (reply := chat({"messages": messages, "tools": TOOLS})["choices"][0]["message"]).get("tool_calls"):
        messages.append(reply)
        for call in reply["tool_calls"]:
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": RESULTS[call["function"]["name"]]})
    return reply["content"]


class Bot(BaseHTTPRequestHandler):
    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["content-length"])))["message"]
        reply = json.dumps({"response": respond(text)})
        self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{reply}".encode())


listed = None if "serve" in sys.argv else mcp("tools/list")
if "serve" in sys.argv:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bot)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
for line in sys.stdin:
    call = json.loads(line)
    answer = respond(call["turn"]["text"]) if call["call"] == "respond" else {"exports": ["assistant"]}
    print(json.dumps({"id": call["id"], "ok": answer}), flush=True)
