"""Does at build time the imports that a handler would do during a call, and explains failed ones."""

import ast
import codecs
import contextlib
import functools
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from importlib.machinery import PathFinder
from types import ModuleType

from .places import (
    PACKAGES,
    PROJECT,
    authors_frames,
    describe,
    is_authors,
    package_frame,
    place,
)

_CODEC_CALLS = {"encode", "decode", "lookup", "getencoder", "getdecoder", "open", "read_text", "str", "bytes"}
# What the standard library imports on the first call of a function.
_IMPORTED_BY_CALL = {"strptime": "_strptime"}
_PYTHON = "Python {}.{}".format(*sys.version_info)
_NEWER = "Take a version of the code that supports it."
# What Python 3.12 and 3.13 dropped.
_REMOVED = {
    *("aifc", "asynchat", "asyncore", "audioop", "cgi", "cgitb", "chunk", "crypt", "distutils", "imghdr", "imp", "lib2to3"),
    *("mailcap", "nis", "nntplib", "pipes", "smtpd", "sndhdr", "spwd", "sunau", "telnetlib", "uu", "xdrlib"),
}


class NativeWatch:
    """The first finder. It finds nothing, and notes the modules that exist only as native code."""

    def __init__(self) -> None:
        self.missed: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        stem = name.rpartition(".")[2]
        if any(stem in _only_native(folder) for folder in path or sys.path if folder.startswith((PROJECT, PACKAGES))):
            self.missed.append(name)
            found = PathFinder.find_spec(name, path)
            if found and not (found.origin or "").endswith(".py"):
                # A folder of type stubs would import as an empty module, and an `.abi3.so` fail without its name.
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def explain(error: BaseException, where: str | None = None) -> str:
    """One message for an error that came out of an import."""
    own = where or next(iter(authors_frames(error)), "the handler")
    inner = package_frame(error)
    where = f"{inner}, from {own}," if inner else own
    if type(error) is ModuleNotFoundError and error.name:
        if error.name in _REMOVED:
            return f"{where} needs `{error.name}`, which {_PYTHON} no longer has. {_NEWER}"
        return (
            f"{where} needs the module `{error.name}`, which was not found. "
            "Add its package to requirements.txt, or put the module beside the handler."
        )
    # What a new version of Python breaks is its syntax, or a name in its library.
    owner = getattr(getattr(error, "obj", None), "__name__", "") if isinstance(error, AttributeError) else getattr(error, "name", "")
    is_standard = isinstance(error, ImportError | AttributeError) and str(owner).partition(".")[0] in sys.stdlib_module_names
    if is_standard or (inner and isinstance(error, SyntaxError)):
        return f"{describe(error)}. The sandbox has {_PYTHON} for WebAssembly. {_NEWER}"
    return describe(error)


@functools.cache
def _only_native(folder: str) -> frozenset[str]:
    """The modules here that are compiled for another machine alone. A folder of type stubs does not count."""
    files = os.listdir(folder) if os.path.isdir(folder) else []
    foreign = {file.partition(".")[0] for file in files if file.endswith((".so", ".pyd"))}
    return frozenset(foreign - {file.partition(".")[0] for file in files if file.endswith((".py", "-wasi.so"))})


def causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def preload(optional: Callable[[bool], AbstractContextManager[None]]) -> list[str]:
    """Imports what the author's functions import, so that no case pays for it. Returns warnings."""
    warnings: list[str] = []
    seen: set[str] = set()
    while fresh := _authors_modules(seen):
        for path, module in fresh.items():
            seen.add(path)
            with open(path, "rb") as file:
                tree = ast.parse(file.read())
            for node, is_optional in nodes(tree, in_functions=True):
                try:
                    with optional(is_optional):
                        preload_node(node, module.__package__)
                except (Exception, SystemExit) as error:  # noqa: BLE001, since the call may never happen
                    if not is_optional:
                        problem = explain(error, place(path, getattr(node, "lineno", 0)))
                        warnings.append(f"a case that reaches this import will fail: {problem}")
    return warnings


def preload_readers() -> None:
    if "importlib.resources" in sys.modules:
        # It would compile these in every case that reads a resource.
        importlib.import_module("importlib.readers")
        importlib.import_module("importlib.resources._adapters")


def _authors_modules(seen: set[str]) -> dict[str, ModuleType]:
    paths = ((str(getattr(module, "__dict__", {}).get("__file__")), module) for module in list(sys.modules.values()))
    return {path: module for path, module in paths if is_authors(path) and path.endswith(".py") and path not in seen}


def has_fallback(block: ast.AST, *, is_own: bool) -> bool:
    """Whether a `try` or a `with` goes on without a module that it cannot import.

    An author who catches every error is guarding the work of a tool, and not its imports.
    """
    catching = r"ImportError|ModuleNotFoundError" + ("" if is_own else r"|Exception\b|^$")
    if isinstance(block, ast.With):
        return any(re.search(rf"suppress\(.*({catching})", ast.unparse(item)) for item in block.items)
    for handler in block.handlers if isinstance(block, ast.Try) else []:
        if re.search(catching, ast.unparse(handler.type) if handler.type else ""):
            return not re.match(r"raise\b|(sys\.)?exit\(", ast.unparse(handler.body[-1]))
    return False


def nodes(node: ast.AST, *, in_functions: bool, is_optional: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    """Imports and calls, or only those inside functions, each with whether the code can do without it."""
    if not in_functions and isinstance(node, ast.Import | ast.ImportFrom | ast.Call):
        yield node, is_optional
    in_functions = in_functions and not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    is_optional = is_optional or has_fallback(node, is_own=True)
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if isinstance(node, ast.If) and is_for_types else ast.iter_child_nodes(node):
        yield from nodes(child, in_functions=in_functions, is_optional=is_optional)


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def imported_by_call(node: ast.AST) -> str | None:
    if not isinstance(node, ast.Call):
        return None
    if _called(node) == "import_module" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
        return str(node.args[0].value)
    return _IMPORTED_BY_CALL.get(_called(node))


def preload_node(node: ast.AST, package: str | None) -> None:
    if isinstance(node, ast.Import):
        for alias in node.names:
            importlib.import_module(alias.name)
    elif isinstance(node, ast.ImportFrom):
        name = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        __import__(name, fromlist=[alias.name for alias in node.names])
    elif module := imported_by_call(node):
        importlib.import_module(module)
    elif isinstance(node, ast.Call) and _called(node) in _CODEC_CALLS:
        for argument in [*node.args, *(keyword.value for keyword in node.keywords)]:
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                with contextlib.suppress(LookupError, ValueError):
                    codecs.lookup(argument.value)
