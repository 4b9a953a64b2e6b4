"""Finds or installs the compilers and their sources, in one folder of the cache."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

PYTHON = "3.14"
SUFFIX = ".cpython-314-wasm32-wasi.so"
# Change the number when what was compiled before no longer fits the interpreter.
_CACHE = "python-extensions-1"
_ZIG = "0.17.1"
_PROGRESS_SECONDS = 30
_SHOWN_LINES = 25

Words = Sequence[str | Path]


class BuildError(Exception):
    """Says why a package cannot be installed, or an extension built."""


class MachineError(BuildError):
    """A tool or a download is missing, which the next build may have."""


def normal(name: str) -> str:
    """A package's name as indexes compare it."""
    return re.sub(r"[-_.]+", "-", name).lower()


def is_library(path: str) -> bool:
    return bool(re.search(r"\.(so|dylib|pyd)($|\.\d)", path))


def cache_in(toolchains: Path) -> Path:
    (toolchains / _CACHE).mkdir(exist_ok=True)
    return toolchains / _CACHE


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(command: Words, *, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Runs a tool that must succeed, with a sign of life while it is slow. Returns its stdout."""
    started, name = time.monotonic(), "pip" if "-m" in command and "pip" in command else Path(command[0]).name
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=cwd, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
    ) as child:
        while True:
            try:
                out, err = child.communicate(timeout=_PROGRESS_SECONDS)
                break
            except subprocess.TimeoutExpired as waiting:
                crates = (waiting.stderr or b"").count(b" Compiling ")
                reached = f", at crate {crates}" if crates else ""
                tell(f"  {name} has run for {time.monotonic() - started:.0f} s{reached}")
    if child.returncode:
        lines = (err or out).decode(errors="replace").strip().splitlines()[-_SHOWN_LINES:]
        kind = MachineError if name in ("pip", "uv", "micromamba") else BuildError
        raise kind("\n  ".join([f"{name} failed:", *(line[:300] for line in lines)]))
    return out.decode(errors="replace")


def pip(*arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
    run([sys.executable, "-I", "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], env=env)


def once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """`folder`, which appears whole or not at all."""
    if not folder.is_dir():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        fill(partial)
        partial.rename(folder)
    return folder


def _conda(package: str, prefix: Path, remedy: str, *flags: str) -> None:
    if not shutil.which("micromamba"):
        raise MachineError(f"{remedy}, or install micromamba, with which `host build` fetches it")
    tell(f"Fetching {package} (first use only)")
    channel = ["--override-channels", "--channel", "conda-forge"]
    run(["micromamba", "create", "--quiet", "--yes", *flags, "--prefix", prefix, *channel, package])


def from_conda(package: str, inner: str, into: Path, remedy: str) -> None:
    """Copies the folder `inner` of a conda-forge package."""
    _conda(package, into / "conda", remedy, "--no-deps")
    shutil.copytree(into / "conda" / inner, into, dirs_exist_ok=True)
    shutil.rmtree(into / "conda")


def zig(cache: Path) -> Path:
    """Zig, which is a clang with WASI's headers and a linker."""

    def install(folder: Path) -> None:
        tell(f"Installing the C compiler ziglang {_ZIG} (first use only)")
        pip("install", "--no-compile", "--target", folder, f"ziglang=={_ZIG}")

    os.environ["ZIG_GLOBAL_CACHE_DIR"] = os.environ["ZIG_LOCAL_CACHE_DIR"] = str(cache / "zig-cache")
    return once(cache / f"zig-{_ZIG}", install) / "ziglang" / "zig"


def native_python(cache: Path) -> Path:
    """The guest's version of Python for this machine, with its headers."""
    with suppress(OSError, BuildError):
        if (_include(f"python{PYTHON}") / "Python.h").is_file():
            return Path(run([f"python{PYTHON}", "-I", "-c", "import sys; print(sys.executable)"]).strip())
    remedy = f"it needs Python {PYTHON} and its headers: put python{PYTHON} on the PATH"
    fetched = once(cache / "python", lambda folder: _conda(f"python={PYTHON}.*=*_cp314", folder / "conda", remedy))
    return fetched / f"conda/bin/python{PYTHON}"


def _include(python: str | Path) -> Path:
    return Path(run([python, "-I", "-c", "import sysconfig; print(sysconfig.get_path('include'))"]).strip())


def headers(cache: Path) -> Path:
    """CPython's headers, configured as the guest's interpreter is."""

    def fill(folder: Path) -> None:
        shutil.copytree(_include(native_python(cache)), folder, dirs_exist_ok=True)
        shutil.copy(Path(__file__).with_name("pyconfig.h"), folder)

    return once(cache / "headers", fill)
