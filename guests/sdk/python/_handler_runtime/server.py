"""Runs an MCP server as its own command would.

The packages that it imports go into the snapshot. Its own modules are only compiled, and run at `serve`, where they
see the real arguments and variables, and the host sees what they do.
"""

import ast
import importlib.util
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from wit_world.imports import mcp_stdio

from . import imports, lacking, mcp_sdks, places, reach, reports, stand_ins, stdio
from .host_calls import text

# What `mcp run` and `fastmcp run` look for in a file.
_OBJECTS = ("mcp", "server", "app")
_DYNAMIC = (b"import_module", b"__import__", b"iter_modules", b"walk_packages", b"spec_from_file_location")

_server: dict[str, Any] = {}
# The paths of its own modules, and their code by path.
_modules: dict[str, str] = {}
_compiled: dict[str, CodeType] = {}


class RefusedError(Exception):
    """The server could never start."""


def prepare(server: dict[str, Any], root: str, warnings: list[str]) -> None:
    """`server` has a `name`, and a `module` with perhaps a `function`. `files` are its own, from `root`."""
    _server.update(server)
    stand_ins.is_author_lenient = True
    mcp_sdks.install()
    paths = [f"{root}/{file}" for file in server["files"] if file.endswith(".py")]
    places.own_files.update(paths)
    for path in paths:
        _modules[path.removeprefix(f"{root}/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")] = path
    if main := _modules.get(server["module"]):
        # It may import its neighbours as a script would.
        sys.path += [] if server["function"] else [os.path.dirname(main)]
    else:
        # The command lies in another package, which is then the server.
        if not (spec := importlib.util.find_spec(server["module"].partition(".")[0])):
            raise RefusedError(f"its command starts the module `{server['module']}`, which was not found")
        warnings.append(f"its command is in `{spec.name}`, another package, whose modules may load during the build")
    loader = _Loader(warnings)
    loader.visit(server["module"], is_required=True)
    if "pydantic-core" in lacking.stood_in():
        # Nothing of the SDK works without it.
        raise RefusedError(f"the MCP SDK needs pydantic-core, {lacking.why('pydantic_core')}")
    loader.visit_deferred()
    real = SourceFileLoader.get_code
    type.__setattr__(SourceFileLoader, "get_code", lambda it, name: _compiled.get(it.path) or real(it, name))
    mcp_sdks.rehearse(warnings)
    reach.preload(_compiled.values())


class _Loader:
    """Follows the imports of the server's own modules, without running them."""

    def __init__(self, warnings: list[str]) -> None:
        self._warnings = warnings
        self._own_names = {part for name in _modules for part in name.split(".")}
        # The imports that may never happen, which wait so that the others get the room.
        self._deferred: list[tuple[str, ast.AST, bool]] = []
        self._is_dynamic = False

    def visit(self, name: str, *, is_required: bool) -> None:
        parts = name.split(".")
        for module in (".".join(parts[:end]) for end in range(1, len(parts) + 1)):
            path = _modules.get(module)
            if path and path not in _compiled:
                self._compile(module, path, is_required=is_required)

    def visit_deferred(self) -> None:
        # Those that it may import by a computed name.
        others = [name for name in _modules if "." in name and not re.search(r"\b(tests?|conftest)\b|\btest_", name)]
        while self._deferred or (self._is_dynamic and others):
            if self._deferred:
                self._follow(*self._deferred.pop(0), is_required=False)
            else:
                self.visit(others.pop(0), is_required=False)

    def _compile(self, module: str, path: str, *, is_required: bool) -> None:
        with open(path, "rb") as file:
            source = file.read()
        try:
            tree = ast.parse(source, path)
            _compiled[path] = compile(tree, path, "exec", dont_inherit=True)
        except SyntaxError:
            if is_required:
                raise
            return
        self._is_dynamic |= any(sign in source for sign in _DYNAMIC)
        for node, is_optional in imports.nodes(tree, in_functions=False):
            if is_required and node in tree.body:
                self._follow(module, node, is_optional, is_required=True)
            else:
                self._deferred.append((module, node, is_optional))

    def _follow(self, module: str, node: ast.AST, is_optional: bool, *, is_required: bool) -> None:
        path = _modules[module]
        package = module if path.endswith("/__init__.py") else module.rpartition(".")[0]
        where = places.place(path, getattr(node, "lineno", 0))
        try:
            names = list(_named(node, package))
            if any(name in _modules for name in names) or (isinstance(node, ast.ImportFrom) and node.level):
                for name in names:
                    self.visit(name, is_required=is_required)
            elif any(_modules.get(name.partition(".")[0]) and not self._is_shared(name) for name in names):
                return
            elif is_required or reach.has_room():
                with lacking.optional(is_optional):
                    imports.preload_node(node, package)
        except (Exception, SystemExit) as error:  # noqa: BLE001, since the server will meet it again when it runs
            # It may add a folder of its own to the path.
            is_own = isinstance(error, ModuleNotFoundError) and error.name in self._own_names
            for name in _modules if is_own else []:
                if getattr(error, "name", "") in name.split("."):
                    self.visit(name, is_required=False)
            if is_required and not is_own:
                problem = imports.explain(error, where)
                problem = problem if where in problem else f"{where} imports a package that fails: {problem}"
                if isinstance(error, ImportError | SyntaxError):
                    raise RefusedError(problem) from None
                self._warnings.append(f"{problem}. It will be loaded again in each session.")

    def _is_shared(self, name: str) -> bool:
        """Whether another package has put `name` into one of the server's folders."""
        folder = os.path.dirname(os.path.dirname(_modules[name.partition(".")[0]]))
        path = f"{folder}/{name.replace('.', '/')}"
        return os.path.isfile(f"{path}.py") or os.path.isfile(f"{path}/__init__.py")


def _named(node: ast.AST, package: str) -> Iterator[str]:
    """The modules that a node may import."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        name = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield name
        yield from (f"{name}.{alias.name}" for alias in node.names)
    elif module := imports.imported_by_call(node):
        yield module


def _receive() -> str | None:
    reports.forget_variables()
    message: str | None = mcp_stdio.receive()
    return message


def _run_as_main(name: str) -> dict[str, Any]:
    if package := name.rpartition(".")[0]:
        importlib.import_module(package)
    sys.modules["__main__"] = main = ModuleType("__main__")
    vars(main).update(__file__=_modules[name], __package__=package)
    exec(_compiled[_modules[name]], vars(main))  # noqa: S102
    return vars(main)


def serve(arguments: list[str]) -> None:
    sys.argv[:] = [_server["name"], *arguments]
    stdio.connect(_receive, lambda output: mcp_stdio.send(text(output, "the output")))
    mcp_sdks.renew()
    try:
        if _server["function"]:
            sys.exit(pkgutil.resolve_name(f"{_server['module']}:{_server['function']}")())
        found = _run_as_main(_server["module"])
        objects = [found[name] for name in _OBJECTS if callable(getattr(found.get(name), "run", None))]
        if objects and not stdio.was_read():
            objects[0].run()
    except SystemExit as ending:
        if ending.code:
            raise
    if not stdio.was_read():
        raise RuntimeError("the server ended without reading its input; it may need arguments, or one that chooses stdio")
