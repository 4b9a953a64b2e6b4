"""Where componentize-py mounts things, and which of them the author wrote."""

import sys
import traceback
from collections.abc import Iterator
from types import FrameType

# The folders of `--python-path`, in the order that `host build` gives them.
SDK = "/0"
PROJECT = "/1"
PACKAGES = "/2"
BYTECODE = "/3"
STDLIB = "/python"
TOOLCHAIN = ("/world", "/bundled")
# As the host sets it in every case.
HOME = "/home/agent"
# Those of a server that was installed among the packages.
own_files: set[str] = set()


def is_authors(path: str) -> bool:
    return path.startswith(PROJECT + "/") or path in own_files


def frames() -> Iterator[FrameType]:
    """From the caller outwards."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def place(path: str, line: int | None) -> str:
    return f"{path.removeprefix(PROJECT + '/').removeprefix(PACKAGES + '/')}:{line}"


def describe_place() -> str:
    """Where the code of a package, or of the author, has got to."""
    running = [(frame.f_code.co_filename, frame.f_lineno) for frame in frames()]
    inner = [place(*it) for it in running if it[0].startswith((PROJECT + "/", PACKAGES + "/"))]
    own = [place(*it) for it in running if is_authors(it[0])]
    return ", from ".join(dict.fromkeys(inner[:1] + own[:1])) or "the handler"


def authors_frames(error: BaseException) -> list[str]:
    """`file:line` for each of the author's frames that `error` passed, innermost first."""
    return [place(path, line) for path, line in _passed(error) if is_authors(path)]


def package_frame(error: BaseException) -> str | None:
    """`file:line` in the package that raised `error`, if one did."""
    path, line = next((it for it in _passed(error) if it[0].startswith((PROJECT + "/", PACKAGES + "/"))), ("", 0))
    return place(path, line) if path and not is_authors(path) else None


def _passed(error: BaseException) -> list[tuple[str, int]]:
    passed = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        passed.append((error.filename, error.lineno or 0))
    return passed[::-1]


def describe(error: BaseException) -> str:
    # A task group wraps even a single error.
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    where = [*filter(None, [package_frame(error)]), *authors_frames(error)[:5]]
    return f"{text} (at {', from '.join(where)})" if where else text


def show(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 120 else f"{text[:120]}…"
