"""Sends the requests of HTTP clients through the host.

Nearly every client rests on `http.client` (urllib, urllib3, requests) or on httpcore (httpx and the vendors' SDKs).
"""

import io
import sys
from typing import Any

from . import no_tls
from .patches import after_import
from .wasi_http import Headers, exchange


class _Wire:
    """The socket of an `http.client` connection. It collects a request, and then holds the answer."""

    def __init__(self, scheme: str, connection: Any) -> None:
        self._place = scheme, connection._tunnel_host or connection.host, connection._tunnel_port or connection.port
        self._sent, self._answer = bytearray(), b""

    def sendall(self, data: bytes) -> None:
        self._sent += data
        head, blank, rest = self._sent.partition(b"\r\n\r\n")
        if not blank:
            return
        first, *lines = bytes(head).split(b"\r\n")
        headers = [(name, value.strip()) for name, _, value in (line.partition(b":") for line in lines)]
        body = _whole_body(headers, bytes(rest))
        if body is None:
            return
        self._sent.clear()
        method, target, _ = first.decode("latin-1").split(" ")
        response = exchange(method, *self._place, target, headers, body)
        reason = sys.modules["http.client"].responses.get(response.status, "")
        lines = [f"HTTP/1.1 {response.status} {reason}".encode(), *(b": ".join(pair) for pair in response.headers)]
        self._answer = b"\r\n".join([*lines, b"", response.body])

    def makefile(self, *_: Any, **__: Any) -> io.BufferedReader:
        answer, self._answer = self._answer, b""
        return io.BufferedReader(io.BytesIO(answer))

    def close(self, *_: Any) -> None:
        """There is nothing to close, to time or to tune."""

    settimeout = setsockopt = shutdown = close


def _whole_body(headers: Headers, sent: bytes) -> bytes | None:
    """None while some of it is still to come."""
    framing = {name.lower(): value.lower() for name, value in headers}
    if framing.get(b"transfer-encoding") != b"chunked":
        return sent if len(sent) >= int(framing.get(b"content-length", 0)) else None
    chunks, stream = [], io.BytesIO(sent)
    while (line := stream.readline()).endswith(b"\n"):
        size = int(line.partition(b";")[0], 16)
        chunks.append(stream.read(size))
        if stream.read(2) != b"\r\n":
            break
        if size == 0:
            return b"".join(chunks)
    return None


def _connect_through_host(module: Any) -> None:
    def connector(scheme: str) -> Any:
        def connect(self: Any) -> None:
            self.sock, self.is_verified = _Wire(scheme, self), True

        return connect

    module.HTTPConnection.connect = connector("http")
    module.HTTPSConnection.connect = connector("https")


def _patch_urllib3(module: Any) -> None:
    _connect_through_host(module)
    # It would ask the operating system about the socket before using one again.
    module.HTTPConnection.is_connected = property(lambda self: self.sock is not None)


def _patch_httpcore(core: Any) -> None:
    def send(request: Any, body: bytes) -> Any:
        url = request.url
        scheme, host, target = (part.decode("latin-1") for part in (url.scheme, url.host, url.target))
        if scheme not in ("http", "https"):
            raise core.UnsupportedProtocol(f"the URL must start with http:// or https://, not {scheme!r}")
        try:
            response = exchange(request.method.decode(), scheme, host, url.port, target, request.headers, body)
        except ConnectionError as error:
            raise core.ConnectError(str(error)) from error
        return core.Response(response.status, headers=response.headers, content=response.body)

    def handle_request(_: Any, request: Any) -> Any:
        return send(request, b"".join(request.stream))

    async def handle_async_request(_: Any, request: Any) -> Any:
        return send(request, b"".join([part async for part in request.stream]))

    core.ConnectionPool.handle_request = handle_request
    core.AsyncConnectionPool.handle_async_request = handle_async_request


def install() -> None:
    sys.modules["_ssl"] = no_tls
    after_import("http.client", _connect_through_host)
    after_import("urllib3.connection", _patch_urllib3)
    for name in ("httpcore", "httpcore2"):
        after_import(name, _patch_httpcore)
