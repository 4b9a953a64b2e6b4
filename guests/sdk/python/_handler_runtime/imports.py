"""Does at build time the imports that a handler would do during a call, and explains failed ones."""

import ast
import codecs
import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import PathFinder
from types import ModuleType

from .places import PACKAGES, PROJECT, authors_frames, describe, is_authors, place

_CODEC_CALLS = {"encode", "decode", "lookup", "getencoder", "getdecoder", "open", "read_text", "str", "bytes"}
# What the standard library imports on the first call of a function.
_IMPORTED_BY_CALL = {"strptime": "_strptime"}


class NativeWatch:
    """The first finder. It finds nothing, and notes the modules that exist only as native code."""

    def __init__(self) -> None:
        self.missed: list[str] = []
        # Those that the author's code cannot do without, which `host build` tries to compile.
        self.needed: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        stem = name.rpartition(".")[2]
        if any(stem in _only_native(folder) for folder in path or sys.path if folder.startswith((PROJECT, PACKAGES))):
            self.missed.append(name)
            found = PathFinder.find_spec(name, path)
            if found and not (found.origin or "").endswith(".py"):
                # A folder of type stubs would import as an empty module, and an `.abi3.so` fail without its name.
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    def culprit(self, error: BaseException) -> str | None:
        """The native module whose absence caused `error`."""
        failures = [cause for cause in _causes(error) if isinstance(cause, ImportError | AttributeError)]
        named = [name for name in self.missed if any(getattr(failure, "name", None) == name for failure in failures)]
        likely = [name for name in self.missed if any(name.rpartition(".")[2] in str(failure) for failure in failures)]
        return next(reversed(named or likely), None)

    def explain(self, error: BaseException, where: str | None = None) -> str:
        """One message for an error that came out of an import."""
        where = where or next(iter(authors_frames(error)), "the handler")
        if name := self.culprit(error):
            return _native(where, name)
        if not isinstance(error, ModuleNotFoundError) or not error.name:
            return describe(error)
        if error.name in sys.stdlib_module_names:
            return f"{where} needs `{error.name}`, which Python for WebAssembly lacks. Replace the code that imports it."
        return (
            f"{where} needs the module `{error.name}`, which was not found. "
            "Add its package to requirements.txt, or put the module beside the handler."
        )


@functools.cache
def _only_native(folder: str) -> frozenset[str]:
    """The modules here that are compiled for another machine alone. A folder of type stubs does not count."""
    files = os.listdir(folder) if os.path.isdir(folder) else []
    foreign = {file.partition(".")[0] for file in files if file.endswith((".so", ".pyd"))}
    return frozenset(foreign - {file.partition(".")[0] for file in files if file.endswith((".py", "-wasi.so"))})


def _native(where: str, name: str) -> str:
    return (
        f"{where} needs `{name}`, a native extension, which cannot load in WebAssembly. "
        "Give a WASI build of its package with --wheels, or replace it with pure Python of your own."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def preload(watch: NativeWatch) -> list[str]:
    """Imports what the author's functions import, so that no case pays for it. Returns warnings."""
    warnings: list[str] = []
    seen: set[str] = set()
    while fresh := _authors_modules(seen):
        for path, module in fresh.items():
            seen.add(path)
            with open(path, "rb") as file:
                tree = ast.parse(file.read())
            for node, optional in _nodes_in_functions(tree, in_function=False, optional=False):
                try:
                    _preload_node(node, module.__package__)
                except (Exception, SystemExit) as error:  # noqa: BLE001, since the call may never happen
                    if not optional:
                        watch.needed.extend(filter(None, [watch.culprit(error)]))
                        problem = watch.explain(error, place(path, getattr(node, "lineno", 0)))
                        warnings.append(f"a case that reaches this import will fail: {problem}")
    if "importlib.resources" in sys.modules:
        # It would compile these in every case that reads a resource.
        importlib.import_module("importlib.readers")
        importlib.import_module("importlib.resources._adapters")
    return warnings


def _authors_modules(seen: set[str]) -> dict[str, ModuleType]:
    paths = ((str(getattr(module, "__dict__", {}).get("__file__")), module) for module in list(sys.modules.values()))
    return {path: module for path, module in paths if is_authors(path) and path.endswith(".py") and path not in seen}


def _nodes_in_functions(node: ast.AST, *, in_function: bool, optional: bool) -> Iterator[tuple[ast.AST, bool]]:
    """Imports and calls inside functions, each with whether a `try` or an `if` guards it."""
    if in_function and isinstance(node, ast.Import | ast.ImportFrom | ast.Call):
        yield node, optional
    in_function = in_function or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    optional = (
        optional
        or (isinstance(node, ast.Try) and bool(node.handlers))
        or (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test))
    )
    for child in ast.iter_child_nodes(node):
        yield from _nodes_in_functions(child, in_function=in_function, optional=optional)


def _preload_node(node: ast.AST, package: str | None) -> None:
    if isinstance(node, ast.Import):
        for alias in node.names:
            importlib.import_module(alias.name)
    elif isinstance(node, ast.ImportFrom):
        name = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        __import__(name, fromlist=[alias.name for alias in node.names])
    elif isinstance(node, ast.Call):
        called = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if called in _IMPORTED_BY_CALL:
            importlib.import_module(_IMPORTED_BY_CALL[called])
        if called == "import_module" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
            importlib.import_module(str(node.args[0].value))
        if called in _CODEC_CALLS:
            for argument in [*node.args, *(keyword.value for keyword in node.keywords)]:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    with contextlib.suppress(LookupError, ValueError):
                        codecs.lookup(argument.value)
