"""Keeps the bytecode of packages from one build to the next.

That saves memory as well as time: compiling a large module takes tens of MiB, which the snapshot would have to hold.
"""

import contextlib
import importlib.util
import marshal
import os
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .places import BYTECODE, PACKAGES, STDLIB


@contextlib.contextmanager
def cached(report: dict[str, Any]) -> Iterator[None]:
    """Notes in `report` whether the next build will have less to compile."""
    real = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, **options: Any) -> CodeType:
        if options or not isinstance(data, bytes) or not str(path).startswith((PACKAGES + "/", STDLIB + "/")):
            return real(loader, data, path, **options)
        entry = f"{BYTECODE}/{importlib.util.source_hash(os.fsencode(path) + data).hex()}"
        with contextlib.suppress(FileNotFoundError, EOFError, ValueError, TypeError), open(entry, "rb") as file:
            if isinstance(kept := marshal.loads(file.read()), CodeType):
                return kept
        code = real(loader, data, path)
        try:
            _write(entry, marshal.dumps(code))
            report["cached_more"] = True
        except OSError as error:
            report["warnings"].append(f"bytecode cannot be cached, so the next build is as slow: {error.strerror}")
        return code

    type.__setattr__(SourceFileLoader, "source_to_code", source_to_code)
    try:
        yield
    finally:
        type.__delattr__(SourceFileLoader, "source_to_code")


def _write(path: str, content: bytes) -> None:
    """Whole or not at all, since other builds read the folder."""
    partial = f"{path}.{os.urandom(8).hex()}"
    with open(partial, "wb") as file:
        file.write(content)
    os.replace(partial, path)
