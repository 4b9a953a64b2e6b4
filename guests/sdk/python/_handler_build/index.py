"""Gets packages for the guest's version of Python, with uv, from wherever pip is set to look."""

import ast
import functools
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .tools import PYTHON, BuildError, Words, normal, run

_PINS = Path(__file__).with_name("pins.txt").read_text(encoding="utf-8")
PINNED = dict(re.findall(r"^([\w-]+)==(\S+)$", _PINS, re.MULTILINE))
_PIP_LISTS = ["index-url", "extra-index-url", "find-links", "trusted-host", "cert"]


@functools.cache
def _pip_settings() -> list[str]:
    listed = run([sys.executable, "-I", "-m", "pip", "config", "list"])
    found = re.findall(r"^(global|install|:env:)\.([\w-]+)=(.*)$", listed, re.MULTILINE)
    found.sort(key=lambda setting: ["global", "install", ":env:"].index(setting[0]))
    settings: dict[str, str] = {name: ast.literal_eval(value) for _, name, value in found}
    flags = ["--no-index"] if settings.get("no-index", "").lower() in ("1", "true", "yes", "on") else []
    for name in _PIP_LISTS:
        # pip passes over a folder that is not there.
        values = [it for it in settings.get(name, "").split() if name != "find-links" or ":" in it or os.path.exists(it)]
        flags += [f"--{name}={value}" for value in values]
    if proxy := settings.get("proxy"):
        os.environ["ALL_PROXY"] = proxy
    return [*flags, "--index-strategy=unsafe-best-match"]


def _uv(step: str, *arguments: str | Path, cwd: Path, python: str | Path = sys.executable) -> None:
    """It is installed beside this interpreter."""
    common = ["--quiet", "--color=never", "--no-config", "--system-certs", "--no-python-downloads", *_pip_settings()]
    target: Words = ["--python", python, "--python-version", PYTHON]
    run([Path(sys.executable).with_name("uv"), "pip", step, *common, *target, *arguments], cwd=cwd)


def install(
    requirements: Path, constraints: str, into: Path, *, root: Path, trusted: Sequence[str] | None, is_whole: bool = False
) -> None:
    """Makes `into` hold just what the file `requirements` asks for. Its paths start from `root`.

    Only the packages in `trusted` may be built from source, unless that is None. If the file `is_whole`, no dependency is followed.
    """
    with tempfile.TemporaryDirectory() as scratch:
        lock, limits = Path(scratch, "lock.txt"), Path(scratch, "constraints.txt")
        # uv keeps the versions that it finds in its output file, where it can.
        lock.write_text(_PINS, encoding="utf-8")
        limits.write_text(constraints, encoding="utf-8")
        flags = [f"--constraints={limits.as_uri()}", *([] if trusted is None else ["--only-binary=:all:"])]
        flags += ["--no-deps"] if is_whole else []
        while True:
            try:
                _uv("compile", requirements, "--output-file", lock, *flags, cwd=root)
                break
            except BuildError as error:
                flags.append(f"--no-binary={_to_build(error, trusted, flags)}")
        chosen = re.findall(r"^[\w.-]+==\S+\n", lock.read_text(encoding="utf-8"), re.MULTILINE)
        limits.write_text(constraints + "".join(chosen), encoding="utf-8")
        # To uninstall would be to follow a list of files that the package wrote.
        shutil.rmtree(into, ignore_errors=True)
        # Copies, since the code that is loaded can write to its files, and a link would lead into uv's cache.
        _uv("install", "--requirements", requirements, "--link-mode=copy", "--target", into, *flags, cwd=root)


def _to_build(error: BuildError, trusted: Sequence[str] | None, flags: list[str]) -> str:
    """The package that has no wheel, if that was the error and it may be built."""
    found = re.search(r"Wheels are required for `([\w.-]+)`", str(error))
    if not found or trusted is None or f"--no-binary={(name := normal(found[1]))}" in flags:
        raise error
    if name not in map(normal, trusted):
        raise BuildError(
            f"{name} has no wheel for Python {PYTHON}, which it may not support. Making one runs its code outside the sandbox. "
            f"If you trust it, add `--compile {name}`"
        )
    return name


def wheel_of(requirement: str, into: Path) -> None:
    """Unpacks the package's wheel for this machine, without its dependencies."""
    _uv("install", "--no-deps", "--only-binary=:all:", "--link-mode=copy", "--target", into, requirement, cwd=into.parent)


def source_of(requirement: str, scratch: Path) -> Path:
    """The unpacked source distribution.

    No installer only downloads one: pip runs its build system, under this machine's Python, which may be too old for it.
    So uv is told to build it where there is no build system, and leaves the source in a cache of its own.
    """
    run([sys.executable, "-I", "-m", "venv", "--without-pip", scratch / "bare"])
    cache, failure = scratch / "cache", BuildError("it has no source distribution")
    flags: Words = ["--no-deps", "--no-binary=:all:", "--no-build-isolation", "--cache-dir", cache]
    try:
        _uv("install", *flags, requirement, cwd=scratch, python=scratch / "bare/bin/python")
    except BuildError as error:
        failure = error
    with suppress(ValueError):
        return min(cache.glob("sdists-*/**/PKG-INFO"), key=lambda path: len(path.parts)).parent
    raise failure
