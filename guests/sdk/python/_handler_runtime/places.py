"""Where componentize-py mounts things, and which of them the author wrote."""

import traceback

# The folders of `--python-path`, in the order that `host build` gives them.
SDK = "/0"
PROJECT = "/1"
PACKAGES = "/2"
BYTECODE = "/3"
STDLIB = "/python"
TOOLCHAIN = ("/world", "/bundled")
# As the host sets it in every case.
HOME = "/home/agent"


def is_authors(path: str) -> bool:
    return path.startswith(PROJECT + "/")


def place(path: str, line: int | None) -> str:
    return f"{path.removeprefix(PROJECT + '/').removeprefix(PACKAGES + '/')}:{line}"


def authors_frames(error: BaseException) -> list[str]:
    """`file:line` for each of the author's frames that `error` passed, innermost first."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0))
    return [place(path, line) for path, line in reversed(frames) if is_authors(path)]


def describe(error: BaseException) -> str:
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    frames = authors_frames(error)[:5]
    return f"{text} (at {', from '.join(frames)})" if frames else text


def show(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 120 else f"{text[:120]}…"
