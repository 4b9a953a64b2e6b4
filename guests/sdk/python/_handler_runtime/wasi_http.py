"""One HTTP exchange through the host."""

import contextlib
import errno
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from componentize_py_types import Err, Ok
from wit_world.imports import outgoing_handler, streams
from wit_world.imports import wasi_http_types as types

from . import snapshot

Headers = list[tuple[bytes, bytes]]

_METHODS = {
    name.upper(): getattr(types, f"Method_{name}")()
    for name in ("Get", "Head", "Post", "Put", "Delete", "Connect", "Options", "Trace", "Patch")
}
_DEFAULT_PORTS = {"http": 80, "https": 443}
# They describe a connection, and there is none.
_FRAMING = {b"host", b"connection", b"keep-alive", b"transfer-encoding", b"content-length"}
# The host traps past its own cap on the headers of one request.
_MAX_HEADER_BYTES = 8 << 10
_HEADER_OVERHEAD = 80
_WRITE_BYTES = 4096
_READ_BYTES = 1 << 20


@dataclass
class Response:
    status: int
    headers: Headers
    body: bytes


def exchange(method: str, scheme: str, host: str, port: int | None, target: str, headers: Headers, body: bytes) -> Response:
    """Raises `ConnectionError` where the host gives no answer."""
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS.get(scheme)):
        authority += f":{port}"
    url = f"{scheme}://{authority}"
    if snapshot.is_building:
        raise ConnectionRefusedError(errno.ECONNREFUSED, f"{url} cannot be reached during the build; call it in a function")
    if sum(len(name) + len(value) + _HEADER_OVERHEAD for name, value in headers) > _MAX_HEADER_BYTES:
        # The attempt still reaches the host, which needs none of them to judge it.
        headers = [(name, value) for name, value in headers if name.lower() == b"content-type" and len(value) < 256]
    try:
        with _send(_request(method, scheme, authority, target, headers), body) as answer:
            return _receive(answer)
    except Err as failure:
        reason = failure.value
    if isinstance(reason, types.ErrorCode_HttpRequestDenied):
        raise ConnectionRefusedError(errno.ECONNREFUSED, f"the sandbox denied the request to {url}")
    raise ConnectionError(f"the request to {url} failed: {'it is malformed' if reason is None else reason}")


def _request(method: str, scheme: str, authority: str, target: str, headers: Headers) -> Any:
    fields = types.Fields()
    for name, value in _without_framing(headers):
        # A header that the host keeps for itself, such as `upgrade`.
        with contextlib.suppress(Err):
            fields.append(name.decode("latin-1"), value)
    request = types.OutgoingRequest(fields)
    request.set_method(_METHODS.get(method) or types.Method_Other(method))
    request.set_scheme({"http": types.Scheme_Http(), "https": types.Scheme_Https()}.get(scheme, types.Scheme_Other(scheme)))
    request.set_authority(authority)
    request.set_path_with_query(target)
    return request


def _send(request: Any, content: bytes) -> Any:
    body = request.body()
    answer = outgoing_handler.handle(request, None)
    # If the host stops reading, its answer says why.
    with contextlib.suppress(Err):
        with body.write() as stream:
            for start in range(0, len(content), _WRITE_BYTES):
                stream.blocking_write_and_flush(content[start : start + _WRITE_BYTES])
        types.OutgoingBody.finish(body, None)
    return answer


def _receive(answer: Any) -> Response:
    while (outcome := answer.get()) is None:
        with answer.subscribe() as ready:
            ready.block()
    if not isinstance(outcome.value, Ok):
        raise Err(getattr(outcome.value, "value", None))
    with outcome.value.value as response:
        with response.headers() as fields:
            headers = _without_framing((name.encode(), value) for name, value in fields.entries())
        with response.consume() as body, body.stream() as stream:
            content = _read_all(stream)
        return Response(response.status(), [*headers, (b"content-length", b"%d" % len(content))], content)


def _read_all(stream: Any) -> bytes:
    parts = []
    try:
        while True:
            parts.append(stream.blocking_read(_READ_BYTES))
    except Err as end:
        if not isinstance(end.value, streams.StreamError_Closed):
            raise ConnectionResetError(errno.ECONNRESET, "the answer broke off") from None
    return b"".join(parts)


def _without_framing(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _FRAMING]
