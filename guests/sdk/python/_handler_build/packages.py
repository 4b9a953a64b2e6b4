"""Puts WASI libraries among installed packages: from wheels, from the cache, or newly compiled."""

import fcntl
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

from . import index, sdist, wheels
from .tools import SUFFIX, BuildError, MachineError, is_library, normal, once, tell

# They link other libraries, or need threads or the kernel. Compiling one takes up to minutes, and fails.
_NOT_PORTABLE = {
    *("pillow", "lxml", "cryptography", "cffi", "bcrypt", "pynacl", "psutil", "greenlet", "uvloop", "watchfiles"),
    *("hf-xet", "tokenizers", "safetensors", "grpcio", "onnxruntime", "torch", "pyarrow", "duckdb", "psycopg2-binary"),
}


def installed(folder: Path) -> dict[str, Distribution]:
    return {normal(found.metadata["Name"]): found for found in distributions(path=[str(folder)]) if found.metadata and "Name" in found.metadata}


def modules(package: Distribution) -> list[str]:
    native = [file for file in package.files or [] if file.suffix in (".so", ".pyd")]
    names = [[*file.parts[:-1], file.name.partition(".")[0]] for file in native]
    # The libraries that a wheel bundles, as in `numpy.libs`, are no modules.
    return [".".join(parts) for parts in names if not any("." in part or "-" in part for part in parts)]


def _roots(package: Distribution) -> list[str]:
    """Its top modules, which may lie in a namespace."""
    files = {file.parts for file in package.files or [] if file.suffix in (".py", ".so", ".pyd")}

    def root(parts: tuple[str, ...]) -> tuple[str, ...]:
        folders = (parts[:end] for end in range(1, len(parts)) if (*parts[:end], "__init__.py") in files)
        return next(folders, (*parts[:-1], parts[-1].partition(".")[0]))

    return sorted({".".join(root(parts)) for parts in files if all(part.isidentifier() for part in parts[:-1])})


def tidy(folder: Path) -> None:
    """Removes launchers, which hold paths of this machine, and what would lead componentize-py out of the folder."""
    shutil.rmtree(folder / "bin", ignore_errors=True)
    (folder / ".lock").unlink(missing_ok=True)
    for path in list(folder.rglob("*")):
        if path.is_symlink() or (path.name == "componentize-py.toml" and path.is_file()):
            path.unlink()


class Natives:
    """The installed packages that have extensions."""

    def __init__(
        self,
        cache: Path,
        packages: dict[str, Distribution],
        ready: dict[str, wheels.Wheel],
        asked: Sequence[str] = (),
        *,
        is_strangers: bool = False,
    ) -> None:
        """`asked` are those of `--compile`."""
        self._cache, self._packages, self._ready = cache, packages, ready
        self._asked, self._is_strangers = {normal(name) for name in asked}, is_strangers

    def _entry(self, kind: str, name: str) -> Path:
        return self._cache / kind / f"{name}-{self._packages[name].version}".replace("/", "_")

    def _is_trusted(self, name: str) -> bool:
        return not self._is_strangers or name in self._asked or index.PINNED.get(name) == self._packages[name].version

    def _is_built(self, name: str) -> bool:
        # A stranger may give a package the name of a private one, to be handed what was compiled for that.
        return self._is_trusted(name) and self._entry("built", name).is_dir()

    def _is_portable(self, name: str) -> bool:
        makers = re.search(r"^Generator: (meson|skbuild|scikit-build)", self._packages[name].read_text("WHEEL") or "", re.MULTILINE)
        return name == "numpy" or not (makers or name in _NOT_PORTABLE)

    def missing(self) -> list[str]:
        return [name for name, it in self._packages.items() if modules(it) and name not in self._ready and not self._is_built(name)]

    def describe(self) -> dict[str, Any]:
        """Those with no build for WASI, for the runtime's stand-ins."""

        def why(name: str) -> str:
            if self._is_portable(name) and not self._is_trusted(name):
                return f"whose native code is compiled outside the sandbox. If you trust it, build again with `--compile {name}`"
            if self._is_portable(name):
                return f"whose native code is not compiled. Try `--compile {name}`, give a WASI build of it with --wheels, or replace it"
            return "whose native code cannot load in WebAssembly. Give a WASI build of it with --wheels, or replace it"

        return {
            name: {"roots": _roots(it), "version": it.version, "why": why(name), "is_portable": self._is_portable(name)}
            for name in self.missing()
            for it in [self._packages[name]]
        }

    def compile(self, name: str) -> str | None:
        """None if it is now compiled. Otherwise why it failed, or nothing if it was not to be tried."""
        if not self._is_trusted(name) or not (self._is_portable(name) or name in self._asked):
            return ""
        version, failure = self._packages[name].version, self._entry("failed", name)
        users = ", ".join(_users(self._packages, name))
        subject = f"{name} {version}{f', which {users} needs,' if users else ''} could not be compiled"
        with open(self._cache / "lock", "w", encoding="utf-8") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if failure.is_file() and name not in self._asked:
                return f"{subject} in an earlier build (`--compile {name}` tries again): {failure.read_text(encoding='utf-8')}"
            try:
                once(self._entry("built", name), lambda into: self._compile(name, version, into))
            except (MachineError, OSError) as error:
                return f"{subject}: {error}"
            except BuildError as error:
                failure.parent.mkdir(exist_ok=True)
                failure.write_text(str(error), encoding="utf-8")
                return f"{subject}: {error}"
        return None

    def _compile(self, name: str, version: str, into: Path) -> None:
        tell(f"Compiling {name} {version} for WebAssembly (first use only; it may take minutes)")
        started, requirement, wanted = time.monotonic(), f"{name}=={version}", modules(self._packages[name])
        if self._is_strangers and name in index.PINNED:
            # Another wheel may have overwritten its list of files, and what is compiled here serves later builds.
            with tempfile.TemporaryDirectory() as scratch:
                index.wheel_of(requirement, Path(scratch, "wheel"))
                wanted = modules(installed(Path(scratch, "wheel"))[name])
        sdist.build(self._cache, requirement, wanted, into)
        tell(f"Compiled {name} in {time.monotonic() - started:.0f} s")

    def libraries(self) -> dict[str, bytes]:
        """What there is for these packages, by path."""
        found: dict[str, bytes] = {}
        for name in self._packages:
            if wheel := self._ready.get(name):
                found |= wheels.libraries(wheel)
            elif self._is_built(name):
                folder = self._entry("built", name)
                found |= {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob(f"*{SUFFIX}")}
        return found

    def place(self, source: Path, into: Path) -> Path:
        """A folder with the packages of `source` and their libraries. `source` is left as it is."""
        found = self.libraries()
        if not found and not self._is_strangers:
            return source
        shutil.copytree(source, into, ignore=shutil.ignore_patterns("__pycache__"), copy_function=_copy)
        for path, content in found.items():
            (into / path).parent.mkdir(parents=True, exist_ok=True)
            (into / path).write_bytes(content)
        return into


def _users(packages: dict[str, Distribution], name: str) -> list[str]:
    def needs(package: Distribution) -> bool:
        always = [line for line in package.requires or [] if "extra ==" not in line]
        return any(normal(re.split(r"[^\w.-]", line)[0]) == name for line in always)

    return sorted(user for user, package in packages.items() if needs(package))


def _copy(source: str, target: str) -> None:
    # Only the name of a library for another machine matters, and it may be huge.
    if is_library(source) and not source.endswith(SUFFIX):
        Path(target).touch()
    else:
        shutil.copyfile(source, target)
