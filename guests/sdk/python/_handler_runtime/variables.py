"""Tells `host scan` which variables a server reads. The host cannot see that, since it hands over all of them at once."""

import os
from types import FrameType
from typing import Any

from . import reports
from .places import PACKAGES, frames, is_authors

# They read on the behalf of whoever calls them.
_GO_BETWEENS = {"os", "collections.abc", "_collections_abc", "posixpath", "copy", "string", "pprint", __name__}
# Their look-ups are the same for every server.
_ORDINARY = {
    *("mcp", "mcp_types", "fastmcp", "anyio", "opentelemetry", "rich", "pygments", "beartype", "platformdirs"),
    *("pydantic", "pydantic_settings", "dotenv"),
    *("httpx", "httpx2", "httpcore", "httpcore2", "requests", "urllib3", "aiohttp", "truststore", "starlette", "uvicorn"),
}
# The instruction that last began to walk the environment. It goes on to ask for every name, as in `dict(os.environ)`.
_walker: tuple[Any, int] | None = None


def _reader() -> tuple[FrameType | None, bool]:
    """The code that reads, unless it is ordinary, and whether it does so through a view or a copy."""
    is_walking = False
    for frame in frames():
        module, path = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if module in _GO_BETWEENS:
            is_walking |= frame.f_code.co_name in ("__iter__", "copy", "update", "__or__", "__ror__")
            continue
        is_package = path.startswith(PACKAGES + "/") and module.partition(".")[0] not in _ORDINARY
        return frame if is_package or is_authors(path) or path == "<string>" else None, is_walking
    return None, False


def install() -> None:
    environ: Any = type(os.environ)
    get, walk, show = environ.__getitem__, environ.__iter__, environ.__repr__

    def by_name(self: Any, name: Any) -> Any:
        if reports.is_scanned():
            reader, is_walking = _reader()
            if reader and not is_walking and _walker != (reader.f_code, reader.f_lasti):
                reports.report_variable(name)
        return get(self, name)

    def note_walk() -> None:
        global _walker
        if reports.is_scanned() and (reader := _reader()[0]):
            _walker = reader.f_code, reader.f_lasti
            reports.report_variable("*")

    def walked(self: Any) -> Any:
        note_walk()
        return walk(self)

    def shown(self: Any) -> Any:
        note_walk()
        return show(self)

    environ.__getitem__, environ.__iter__, environ.__repr__ = by_name, walked, shown
