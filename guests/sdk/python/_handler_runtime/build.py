"""Loads the author's code at build time, and tells `host build` what it found."""

import functools
import gc
import importlib
import importlib.util
import io
import json
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import handler_environment
import handler_sdk

from . import (
    bytecode,
    clocks,
    eliza,
    event_loop,
    exports,
    files,
    http_clients,
    imports,
    lacking,
    reach,
    reports,
    server,
    snapshot,
    spelling,
    stand_ins,
    threads,
    unix,
    variables,
)
from .host_calls import Host
from .places import PACKAGES, PROJECT, SDK, STDLIB, TOOLCHAIN, package_frame

_KINDS = {
    "scan_message": "detector",
    "scan_username": "detector",
    "respond": "assistant",
    "judge_trace": "monitor",
    "judge_change": "drift-monitor",
}


class _UnusableError(Exception):
    """The code loads, but is no handler."""


class _Output(io.TextIOBase):
    """Collects what is printed at build time, where the toolchain traps on a long output.

    It then passes text on, since a logger that was set up at build time still holds it.
    """

    def __init__(self, real: Any, printed: list[str]) -> None:
        self._real = real
        self.sink: Callable[[str], object] = printed.append

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def write(self, text: str) -> int:
        self.sink(text)
        return len(text)

    def release(self) -> Any:
        self.sink = self._real.write
        return self._real


def prepare() -> None:
    with open(f"{SDK}/request.json", encoding="utf-8") as file:
        request = json.load(file)
    warnings: list[str] = []
    printed: list[str] = []
    report: dict[str, Any] = {"warnings": warnings}
    sys.stdout, sys.stderr = stdout, stderr = _Output(sys.stdout, printed), _Output(sys.stderr, printed)
    with open(f"{SDK}/report.json", "w", encoding="utf-8") as file:
        try:
            with bytecode.cached(report):
                report |= _load(request, warnings)
        except (_UnusableError, server.RefusedError) as error:
            report["error"] = str(error)
        except BaseException as error:  # noqa: BLE001
            report["error"] = imports.explain(error)
            report["is_unsupported"] = package_frame(error) is not None
        if stand_ins.used_early:
            report |= {"error": stand_ins.used_early[0], "is_unsupported": True}
        report["native"] = lacking.stood_in()
        report["printed"] = "".join(printed)
        file.write(json.dumps(report, ensure_ascii=False).encode(errors="replace").decode())
    sys.stdout, sys.stderr = stdout.release(), stderr.release()
    if "error" in report:
        raise ImportError(report["error"][:1000])
    handler_sdk._host = Host()
    snapshot.is_building = False
    # A collection during a case would otherwise touch, and so copy, every page of the snapshot.
    gc.collect()
    gc.freeze()


def _load(request: dict[str, Any], warnings: list[str]) -> dict[str, Any]:
    sys.dont_write_bytecode = True
    root = os.path.normpath(os.path.join(PROJECT, request["import_root"]))
    # The toolchain still has modules of its own to import. In a case, their folders are gone.
    sys.path[:] = [root, STDLIB, PACKAGES, SDK, *TOOLCHAIN]
    snapshot.on_first_call.extend(functools.partial(sys.path.remove, folder) for folder in TOOLCHAIN)
    sys.argv[:] = [request["entry"]]
    lacking.install(request["natives"])
    unix.install()
    files.install()
    event_loop.install()
    http_clients.install()
    threads.install()
    reports.install()
    with (
        snapshot.watching_environment(warnings, request["environment"]),
        snapshot.watching_random(),
        snapshot.watching_ids(warnings),
        snapshot.without_network(),
        clocks.at_the_start(),
    ):
        found = _load_server(request, root, warnings) if request["server"] else _load_handler(request, root, warnings)
        imports.preload_readers()
    if request["server"]:
        variables.install()

    imported = {name.partition(".")[0] for name in sys.modules}

    def is_kept(name: str) -> bool:
        is_wanted = request["all_packages"] or name.endswith(".dist-info") or name.partition(".")[0] in imported
        return is_wanted and not lacking.has_failed(name)

    return found | files.freeze(is_kept, request["included"])


def _load_server(request: dict[str, Any], root: str, warnings: list[str]) -> dict[str, Any]:
    server.prepare(request["server"], PACKAGES if request["server"]["is_installed"] else root, warnings)
    return {"kinds": ["mcp-server"], "name": request["server"]["name"]}


def _load_handler(request: dict[str, Any], root: str, warnings: list[str]) -> dict[str, Any]:
    module = _import_entry(root, request["entry"])
    handler = _instantiate(module, request["class"]) if request["class"] else module
    warnings.extend(imports.preload(lacking.optional))
    reach.preload()

    names = [*_KINDS, "start", "on_startup"]
    own = {name: getattr(handler, name) for name in names if callable(getattr(handler, name, None))}
    exports.functions |= eliza.scans(handler, exports.settle) | own
    kinds = {kind for name, kind in _KINDS.items() if name in exports.functions}
    if defined := [it for it in vars(module).values() if isinstance(it, handler_environment.Environment)]:
        exports.Environment.defined = defined[-1]
        kinds.add("environment")
    strays = spelling.strays(handler, [*_KINDS, *eliza.METHODS])
    if request["class"] and not kinds and hasattr(handler, "name"):
        warnings.append(f"{request['class']} has none of the `detect_*` methods, so it detects nothing")
        kinds = {"detector"}
    if not kinds:
        problem = f"{request['class'] or request['entry']} defines none of {', '.join(_KINDS)}, and no Environment.{_hint(module)}"
        raise _UnusableError(" ".join([problem, *strays]))
    warnings.extend(strays)

    name = getattr(handler, "name", None) if request["class"] else None
    name = name() if callable(name) else name
    name = name if isinstance(name, str) else None
    return {"kinds": sorted(kinds), "starts_up": "on_startup" in own, "name": name}


def _import_entry(root: str, entry: str) -> ModuleType:
    name = entry.removesuffix(".py").removesuffix("/__init__")
    if "/" in entry:
        # A module of a package may still import its neighbours as a script would.
        sys.path.append(os.path.dirname(os.path.join(root, entry)))
        return importlib.import_module(name.replace("/", "."))
    # By its path, since the file may be named like a module that is loaded already, or like none.
    spec = importlib.util.spec_from_file_location(name.replace(".", "_"), os.path.join(root, entry))
    assert spec and spec.loader, "a .py file has a loader"
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    return module


def _instantiate(module: ModuleType, name: str) -> object:
    if not callable(getattr(module, name, None)):
        raise _UnusableError(f"the file has no class `{name}`.{_hint(module)}")
    return getattr(module, name)()


def _hint(module: ModuleType) -> str:
    fitting = [
        f"`--class {name}`"
        for name, value in vars(module).items()
        if isinstance(value, type)
        and name != "TrustHandler"
        and any(hasattr(value, method) for method in [*_KINDS, *eliza.METHODS])
    ]
    return f" Did you mean {' or '.join(fitting)}?" if fitting else ""
