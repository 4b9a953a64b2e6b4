"""A stand-in for a model provider, on loopback."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

# Takes a request for a chat completion. Gives the assistant's message, or None for an outage.
Answer = Callable[[dict[str, Any]], dict[str, Any] | None]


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
            self.send_response(200 if message else 503)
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
