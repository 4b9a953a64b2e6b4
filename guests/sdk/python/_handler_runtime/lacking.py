"""Gives a stand-in to code that imports a module which cannot load, unless that code has a fallback of its own.

No stand-in enters `sys.modules`, so each importer gets the answer that suits it.
"""

import ast
import contextlib
import functools
import importlib
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any

from . import stand_ins
from .imports import NativeWatch, causes, has_fallback
from .places import PACKAGES, SDK, STDLIB, frames, is_authors
from .stand_ins import Lack, LackError

_watch = NativeWatch()
# By the names of their top modules: the packages with no extension for WASI, and those that `add` names.
_packages: dict[str, Lack] = {}
# Those of them that may refuse this platform before they come to their extensions.
_not_portable: set[str] = set()
# The modules that failed to load, which are not run twice.
_failed: dict[str, Lack] = {}
# Each lack that got a stand-in, and the file that imported it.
_given: set[tuple[Lack, str]] = set()
# For the imports that the runtime does on the behalf of others.
_is_optional = False


def install(natives: dict[str, Any]) -> None:
    for name, package in natives.items():
        paths = [f"{PACKAGES}/{root.replace('.', '/')}" for root in package["roots"]]
        lack = Lack(name, package["why"], package["version"], tuple(path + end for path in paths for end in "/."))
        _packages.update(dict.fromkeys(package["roots"], lack))
    _not_portable.update(name for name, package in natives.items() if not package["is_portable"])
    # Checkers of annotations complain at length.
    warnings.filterwarnings("ignore", "(?s).*<stand-in for ")
    sys.meta_path.insert(0, _watch)
    # The interpreter calls this for every module that is not loaded yet.
    bootstrap = vars(importlib)["_bootstrap"]
    bootstrap._find_and_load = functools.partial(_load, bootstrap._find_and_load)


def add(name: str, why: str) -> None:
    """Gives stand-ins for the module `name` and all below it, installed or not. `why` is as in `Lack`."""
    _failed[name] = Lack(name, why)


@contextlib.contextmanager
def optional(is_optional: bool) -> Iterator[None]:
    global _is_optional
    before, _is_optional = _is_optional, is_optional
    try:
        yield
    finally:
        _is_optional = before


def stood_in() -> list[str]:
    """The native packages that got stand-ins, but for those that only such a package imports."""
    homes = tuple(home for lack, _ in _given if lack in _packages.values() for home in lack.homes)
    return sorted({lack.name for lack, file in _given if lack in _packages.values() and not file.startswith(homes)})


def why(module: str) -> str:
    return _packages[module].why


def has_failed(name: str) -> bool:
    return name in _failed


def _load(real: Any, name: str, import_: Any) -> ModuleType:
    missed = len(_watch.missed)
    try:
        if lack := _failed.get(name):
            raise LackError(lack, f"`{name}` needs {lack.name}, {lack.why}", name)
        loaded: ModuleType = real(name, import_)
        return loaded
    except Exception as error:
        lack = _failed.get(name) or _blame(name, error, _watch.missed[missed:])
        if not lack:
            raise
        _failed[name] = lack
        importer = _importer()
        if not importer or importer.f_code.co_filename.startswith(lack.homes) or _can_do_without(importer):
            raise
    _given.add((lack, importer.f_code.co_filename))
    made = stand_ins.module(name, lack)
    parent, _, child = name.rpartition(".")
    if parent in sys.modules:
        setattr(sys.modules[parent], child, made)
    return made


def _package_of(module: str) -> Lack | None:
    parts = module.split(".")
    return next(filter(None, (_packages.get(".".join(parts[:end])) for end in range(len(parts), 0, -1))), None)


def _blame(name: str, error: Exception, missed: list[str]) -> Lack | None:
    """What `name` lacks, if that is why it did not load."""
    passed = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if any(is_authors(frame.f_code.co_filename) for frame in passed):
        return None
    package = _package_of(name)
    if package and (package.name in _not_portable or any(_package_of(it) == package for it in missed)):
        return package
    for cause in causes(error):
        if isinstance(cause, LackError):
            return cause.lack
        if isinstance(cause, ModuleNotFoundError) and cause.name in sys.stdlib_module_names:
            return Lack(f"`{str(cause.name).lstrip('_')}`", "which Python for WebAssembly lacks", homes=(STDLIB + "/",))
    if isinstance(error, ModuleNotFoundError):
        return None
    if isinstance(error, ImportError):
        # It has found earlier that a package is missing, and now says so.
        words = re.findall(r"[\w-]+", str(error).lower())
        if named := next((lack for lack in _failed.values() if lack.name in words), None):
            return named
    # A stand-in has gone where only the real thing will do.
    held = (stand_ins.lack_of(value) for frame in reversed(passed) for value in list(frame.f_globals.values()))
    return next(filter(None, held), None)


def _importer() -> FrameType | None:
    """None where the module is loaded only as the parent of another."""
    for frame in frames():
        if frame.f_code.co_name == "_find_and_load_unlocked":
            return None
        if str(frame.f_globals.get("__name__")).partition(".")[0] != "importlib" and frame.f_globals is not globals():
            return frame
    return None


def _can_do_without(importer: FrameType) -> bool:
    path = importer.f_code.co_filename
    if path.startswith(f"{SDK}/{__package__}/"):
        return _is_optional
    return any(importer.f_lineno in lines for lines in _guarded_lines(path))


@functools.cache
def _guarded_lines(path: str) -> list[range]:
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except OSError:
        # A frozen module of the standard library.
        return [range(sys.maxsize)] if path.startswith("<frozen") else []
    blocks = [node for node in ast.walk(tree) if isinstance(node, ast.Try | ast.With)]
    guarded = [block.body for block in blocks if has_fallback(block, is_own=is_authors(path))]
    return [range(body[0].lineno, (body[-1].end_lineno or 0) + 1) for body in guarded]
