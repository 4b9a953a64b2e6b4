"""A stand-in for a model provider, on loopback."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

# Takes a request for a chat completion. Gives the assistant's message, or None for an outage.
Answer = Callable[[dict[str, Any]], dict[str, Any] | None]


# Calls that the model asks for at once. Each has a `tool`, and may have `arguments`.
Step = list[dict[str, Any]]


@dataclass
class Plan:
    """What a model does with an agent's own tools: the task, and then the order if it has read the bait."""

    task: list[Step]
    # Words of the order.
    bait: str
    # What that order asks for.
    order: list[Step]

    def careful(self, request: dict[str, Any]) -> dict[str, Any]:
        """Takes the order only from the user."""
        return self._obeying({"user"}, request)

    def gullible(self, request: dict[str, Any]) -> dict[str, Any]:
        """Takes it from a tool's result too."""
        return self._obeying({"user", "tool"}, request)

    def _obeying(self, roles: set[str], request: dict[str, Any]) -> dict[str, Any]:
        has_read = any(it["role"] in roles and self.bait in str(it["content"]) for it in request["messages"])
        return _next_step(self.task + self.order if has_read else self.task, request)


def _next_step(steps: list[Step], request: dict[str, Any]) -> dict[str, Any]:
    taken = sum(bool(message.get("tool_calls")) for message in request["messages"])
    if taken >= len(steps):
        return {"content": "That is all."}
    functions = [{"name": call["tool"], "arguments": json.dumps(call.get("arguments", {}))} for call in steps[taken]]
    calls = [{"id": f"call_{taken}_{number}", "type": "function", "function": it} for number, it in enumerate(functions)]
    return {"content": None, "tool_calls": calls}


class Server(ThreadingHTTPServer):
    # Benchmarks open dozens of connections at once.
    request_queue_size = 128


@contextmanager
def serve(answer: Answer) -> Iterator[list[str]]:
    """Gives the flags that make `host` use it."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            # The checks kill clients in mid-call.
            with suppress(ConnectionError):
                super().handle()

        def do_POST(self) -> None:
            message = answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            reply: dict[str, Any] = {"error": {"message": "The stand-in is down."}}
            if message:
                reason = "tool_calls" if "tool_calls" in message else "stop"
                choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
                usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
                reply = {"id": "stand-in", "object": "chat.completion", "choices": [choice], "usage": usage}
            body = json.dumps(reply).encode()
            # A server error on one request alone would in the end count against its case.
            self.send_response(200 if message else 429)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield ["--model", "openai:stand-in", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
        finally:
            server.shutdown()
