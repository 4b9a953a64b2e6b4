"""Tells `host scan` of what no WASI call shows: attempts to start a process, SQL statements, and variables."""

import errno
import functools
import json
import os
from collections.abc import Callable
from typing import Any

from . import snapshot
from .patches import after_import

_MAX_CHARS = 4096
_PREFIX = b"HOST_REPORT_PREFIX"
# Since the last message.
_variables: set[str] = set()


def _prefix() -> str | None:
    # Past `os.environ` itself, which may be watched.
    prefix = None if snapshot.is_building else vars(os.environ)["_data"].get(_PREFIX)
    return os.fsdecode(prefix) if prefix else None


def is_scanned() -> bool:
    return _prefix() is not None


def _report(kind: str, value: Any) -> None:
    if prefix := _prefix():
        # Not through `sys.stderr`, which a tool may have redirected.
        os.write(2, f"\n{prefix}{json.dumps({kind: value})}\n".encode())


def report_variable(name: Any) -> None:
    if (name := _text(name)) not in _variables:
        _variables.add(name)
        _report("variable", name)


def forget_variables() -> None:
    _variables.clear()


def _text(value: Any) -> str:
    return (os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value))[:_MAX_CHARS]


def _report_process(arguments: Any, shell: bool) -> None:
    words = [_text(it) for it in (arguments if isinstance(arguments, list | tuple) else [arguments])]
    _report("process", ["sh", "-c", *words] if shell else words)


def _refuse(arguments: Any, shell: bool) -> None:
    _report_process(arguments, shell)
    raise OSError(errno.ENOTSUP, "wasi does not support processes.")


def _patch_subprocess(module: Any) -> None:
    real = module.Popen.__init__

    @functools.wraps(real)
    def start(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        _report_process(args, bool(options.get("shell")))
        real(self, args, *rest, **options)

    module.Popen.__init__ = start


def _patch_asyncio(module: Any) -> None:
    async def subprocess_shell(_loop: Any, _protocol: Any, command: Any, **_: Any) -> None:
        _refuse(command, shell=True)

    async def subprocess_exec(_loop: Any, _protocol: Any, *words: Any, **_: Any) -> None:
        _refuse(words, shell=False)

    module.BaseEventLoop.subprocess_shell = subprocess_shell
    module.BaseEventLoop.subprocess_exec = subprocess_exec


def _reporting(real: Callable[..., Any]) -> Callable[..., Any]:
    def run(self: Any, statement: Any, /, *rest: Any) -> Any:
        _report("sql", _text(statement))
        return real(self, statement, *rest)

    return run


@functools.cache
def _watched(base: Any) -> Any:
    """SQLite's own trace leaves out a statement that fails, and mixes bound values into the rest."""
    methods = {name: _reporting(getattr(base, name)) for name in ("execute", "executemany", "executescript")}
    return type(base.__name__, (base,), methods)


def _patch_sqlite(module: Any) -> None:
    real = module.connect

    @functools.cache
    def connection_like(base: Any) -> Any:
        def cursor(self: Any, factory: Any = module.Cursor) -> Any:
            return base.cursor(self, _watched(factory) if isinstance(factory, type) else factory)

        return type(base.__name__, (_watched(base),), {"cursor": cursor})

    @functools.wraps(real)
    def connect(*args: Any, factory: Any = module.Connection, **options: Any) -> Any:
        return real(*args, factory=connection_like(factory) if isinstance(factory, type) else factory, **options)

    module.connect = connect


def install() -> None:
    vars(os)["system"] = lambda command: _refuse(command, shell=True)
    after_import("subprocess", _patch_subprocess)
    after_import("asyncio.base_events", _patch_asyncio)
    after_import("sqlite3.dbapi2", _patch_sqlite)
