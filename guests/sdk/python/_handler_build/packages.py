"""Puts WASI libraries among installed packages: from wheels, from the cache, or newly compiled."""

import fcntl
import re
import shutil
import time
from importlib.metadata import Distribution, distributions
from pathlib import Path

from . import sdist, wheels
from .tools import SUFFIX, BuildError, is_library, normal, once, tell


def installed(folder: Path) -> dict[str, Distribution]:
    return {normal(found.metadata["Name"]): found for found in distributions(path=[str(folder)]) if found.metadata}


def modules(package: Distribution) -> list[str]:
    native = [file for file in package.files or [] if file.suffix in (".so", ".pyd")]
    names = [[*file.parts[:-1], file.name.partition(".")[0]] for file in native]
    # The libraries that a wheel bundles, as in `numpy.libs`, are no modules.
    return [".".join(parts) for parts in names if not any("." in part or "-" in part for part in parts)]


def _built(cache: Path, name: str, package: Distribution) -> Path:
    return cache / "built" / f"{name}-{package.version}".replace("/", "_")


def compile_owner(cache: Path, packages: dict[str, Distribution], module: str) -> bool:
    """Compiles the package that `module` belongs to. False if there is none, or nothing new to try."""
    name = next((name for name, package in packages.items() if module in modules(package)), None)
    if name is None or _built(cache, name, packages[name]).is_dir():
        return False
    package, started = packages[name], time.monotonic()
    tell(f"Compiling {name} {package.version} for WebAssembly (first use only; Rust takes minutes)")
    requirement = f"{name}=={package.version}"
    with open(cache / "lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            _check_build_system(package)
            once(_built(cache, name, package), lambda into: sdist.build(cache, requirement, modules(package), into))
        except (BuildError, OSError) as error:
            users = ", ".join(_users(packages, name))
            needed = f", which {users} needs," if users else ""
            raise BuildError(f"{name} {package.version}{needed} could not be compiled: {error}") from None
    tell(f"Compiled {name} in {time.monotonic() - started:.0f} s")
    return True


def _check_build_system(package: Distribution) -> None:
    """For these, pip would compile the whole package for this machine just to download its source."""
    if maker := re.search(r"^Generator: (meson|skbuild|scikit-build)", package.read_text("WHEEL") or "", re.MULTILINE):
        raise BuildError(f"it builds with {maker[1]}, and only setuptools and maturin are supported")


def _users(packages: dict[str, Distribution], name: str) -> list[str]:
    def needs(package: Distribution) -> bool:
        always = [line for line in package.requires or [] if "extra ==" not in line]
        return any(normal(re.split(r"[^\w.-]", line)[0]) == name for line in always)

    return sorted(user for user, package in packages.items() if needs(package))


def libraries(cache: Path, packages: dict[str, Distribution], ready: dict[str, wheels.Wheel]) -> dict[str, bytes]:
    """What there is for these packages, by path."""
    found: dict[str, bytes] = {}
    for name, package in packages.items():
        if wheel := ready.get(name):
            found |= wheels.libraries(wheel)
        else:
            folder = _built(cache, name, package)
            found |= {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob(f"*{SUFFIX}")}
    return found


def place(found: dict[str, bytes], source: Path, into: Path) -> Path:
    """The folder that has both the packages of `source` and `found`. The author's environment is left as it is."""
    if not found:
        return source
    if source != into and not any(into.iterdir()):
        shutil.copytree(source, into, ignore=shutil.ignore_patterns("__pycache__"), copy_function=_copy, dirs_exist_ok=True)
    for path, content in found.items():
        (into / path).parent.mkdir(parents=True, exist_ok=True)
        (into / path).write_bytes(content)
    return into


def _copy(source: str, target: str) -> None:
    # Only the name of a library for another machine matters, and it may be huge.
    if is_library(source) and not source.endswith(SUFFIX):
        Path(target).touch()
    else:
        shutil.copyfile(source, target)
