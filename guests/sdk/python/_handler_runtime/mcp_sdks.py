"""What the official MCP SDK and FastMCP need in order to start here, and to start quickly."""

import contextlib
import hashlib
import hmac
import importlib
import io
import json
import logging
import os
import sys
from types import SimpleNamespace
from typing import Any

from . import stdio
from .patches import after_import
from .places import describe

# FastMCP's banner asks PyPI for its newest version, which is not the server's doing.
_FASTMCP_SETTINGS = {"show_server_banner": False, "show_cli_banner": False, "check_for_updates": "off"}
_SERVERS = {"fastmcp": "FastMCP", "mcp.server.mcpserver": "MCPServer", "mcp.server.fastmcp": "FastMCP"}
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "build", "version": "1"}}
_ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": _HELLO["clientInfo"],
}
_REQUESTS: list[tuple[str, dict[str, Any]]] = [
    ("tools/list", {}),
    ("tools/call", {"name": "echo", "arguments": {"text": "a"}}),
    ("tools/call", {"name": "echo", "arguments": {}}),
]


def install() -> None:
    after_import("mcp.server.request_state", _defer_cipher)
    after_import("mcp.server.stdio", _divert_prints)
    after_import("fastmcp", _quieten)


def _defer_cipher(module: Any) -> None:
    """Every server derives a key as it is made, with `cryptography`. Few ever encrypt with it."""
    cipher = module.AESGCM

    def hkdf(*, length: int, salt: bytes | None, info: bytes, **_: Any) -> Any:
        def derive(secret: bytes) -> bytes:
            key = hmac.digest(salt or bytes(32), secret, hashlib.sha256)
            return hmac.digest(key, info + b"\1", hashlib.sha256)[:length]

        return SimpleNamespace(derive=derive)

    class Cipher:
        def __init__(self, key: bytes) -> None:
            self._key = key

        def __getattr__(self, name: str) -> Any:
            return getattr(cipher(self._key), name)

    vars(module).update(HKDF=hkdf, SHA256=lambda: None, AESGCM=Cipher)


def _divert_prints(module: Any) -> None:
    """Version 2 moves descriptor 1 to standard error while it serves, so that a tool's `print` misses the client."""

    def claim(descriptor: int, stream: Any, *rest: Any) -> Any:
        if descriptor != 1 or not isinstance(output := getattr(stream, "buffer", None), stdio.Output):
            return real(descriptor, stream, *rest)
        send, output.send = output.send, sys.stderr.write
        return stdio.Output(send), lambda: setattr(output, "send", send)

    if hasattr(module, "_claim_fd"):
        real, module._claim_fd = module._claim_fd, claim


def _quieten(fastmcp: Any) -> None:
    for name, value in _FASTMCP_SETTINGS.items():
        if name in getattr(type(getattr(fastmcp, "settings", None)), "model_fields", ()):
            setattr(fastmcp.settings, name, value)


def renew() -> None:
    """FastMCP read its settings during the build."""
    if "fastmcp" in sys.modules and any(name.upper().startswith("FASTMCP_") for name in os.environ):
        sys.modules["fastmcp"].settings.__init__()
        _quieten(sys.modules["fastmcp"])


def rehearse(warnings: list[str]) -> None:
    """Plays sessions with a server of one tool, so that the snapshot has all that the SDK loads or builds on first use."""
    if "mcp" not in sys.modules and "fastmcp" not in sys.modules:
        return
    root, streams = logging.getLogger(), {name: vars(sys)[name] for name in ("stdin", "stdout", "__stdin__", "__stdout__")}
    handlers, level = list(root.handlers), root.level
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            _play([("initialize", _HELLO), ("notifications/initialized", {}), *_REQUESTS])
            if "mcp.server.mcpserver" in sys.modules:
                _play([(method, {**it, "_meta": _ENVELOPE}) for method, it in [("server/discover", {}), *_REQUESTS]])
    except (Exception, SystemExit) as error:  # noqa: BLE001
        warnings.append(f"a trial of the MCP SDK failed, so sessions may fail or be slow: {describe(error)}")
    finally:
        vars(sys).update(streams)
        # Or the server's own `basicConfig` would do nothing.
        root.handlers[:] = handlers
        root.setLevel(level)


def _play(script: list[tuple[str, dict[str, Any]]]) -> None:
    def receive() -> str:
        if not script:
            raise EOFError
        method, parameters = script.pop(0)
        number = {} if method.startswith("notifications/") else {"id": len(script)}
        return json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **number})

    def echo(text: str, times: int = 1) -> str:
        """Repeats.

        Args:
            text: what to repeat
        """
        return text * times

    for module, name in _SERVERS.items():
        if module.partition(".")[0] in sys.modules:
            with contextlib.suppress(ImportError):
                server = getattr(importlib.import_module(module), name)("rehearsal")
                break
    else:
        return
    server.tool()(echo)
    stdio.connect(receive, lambda _: None)
    server.run()
