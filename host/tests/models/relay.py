"""A command that posts each request of requests.json to the host, and keeps the responses."""

import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path


def post(path, body):
    url = os.environ["ANTHROPIC_BASE_URL"] + path
    request = urllib.request.Request(url, json.dumps(body).encode(), {"x-api-key": os.environ["ANTHROPIC_API_KEY"]})
    try:
        response = urllib.request.urlopen(request)
    except urllib.error.HTTPError as error:
        response = error
    content = response.read().decode("latin-1")
    is_json = response.headers["content-type"] == "application/json"
    return {"status": response.status, "body": json.loads(content) if is_json else content}


for line in sys.stdin:
    call = json.loads(line)
    if call["call"] == "respond":
        responses = [post(*request) for request in json.loads(Path("requests.json").read_text())]
        Path("responses.json").write_text(json.dumps(responses))
    print(json.dumps({"id": call["id"], "ok": {"exports": ["assistant"]} if call["call"] == "hello" else "fine"}), flush=True)
