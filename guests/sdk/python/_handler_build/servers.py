"""Reads an installed MCP server's metadata and source. It imports nothing of it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import packages
from .tools import BuildError, normal

# What version 2 of the SDK dropped, and what it brought.
_OLD_SDK = re.compile(rb"mcp\.server\.fastmcp|from mcp\.server import .*FastMCP|\bMcpError\b|\.(list_tools|call_tool)\(\)\s*(\n\s*(async )?def|\()")
_NEW_SDK = re.compile(rb"mcp\.server\.mcpserver|from mcp\.server import .*MCPServer|on_list_tools")


def find(folder: Path, name: str) -> dict[str, Any]:
    """How the package's command starts it."""
    installed = packages.installed(folder)
    if not (package := installed.get(normal(name))):
        raise BuildError("its wheel holds no package of that name")
    files = [str(file) for file in package.files or [] if file.suffix == ".py" and not {"..", "/"} & {*file.parts}]
    if not {"mcp", "fastmcp"} & installed.keys() and not _has(re.compile(rb"tools/list"), (folder / it for it in files)):
        raise BuildError("it is no MCP server: it needs neither `mcp` nor `fastmcp`, and its code never mentions `tools/list`")
    commands = {it.name: it.value for it in package.entry_points if it.group == "console_scripts"}
    mains = [file.removesuffix(".py").replace("/", ".") for file in files if file.endswith("/__main__.py")]
    targets = commands or {module: module for module in mains}
    if not targets:
        raise BuildError("it is no MCP server that can be started: it has neither a command nor a `__main__` module")
    module, _, function = targets[_choose(list(targets), name)].partition("[")[0].replace(" ", "").partition(":")
    return {"name": package.metadata["Name"], "module": module, "function": function, "files": files, "is_installed": True}


def _choose(commands: list[str], package: str) -> str:
    named = [it for it in commands if normal(it.removesuffix(".__main__")) == normal(package)]
    narrowed = [[it for it in commands if all(word in it for word in words)] for words in (["mcp", "serve"], ["mcp"], ["serve"])]
    for candidates in (named, commands, *narrowed):
        if len(candidates) == 1:
            return candidates[0]
    raise BuildError(
        f"any of its commands could be the server: {', '.join(commands[:8])}. "
        "Build a server.py that calls the right one, with the package in requirements.txt"
    )


def needs_old_sdk(folder: Path, code: Iterable[Path]) -> bool:
    """Many servers ask for `mcp>=1`, and so get a version under which they no longer start."""
    sdk, code = packages.installed(folder).get("mcp"), list(code)
    return bool(sdk and not sdk.version.startswith(("0.", "1.")) and _has(_OLD_SDK, code) and not _has(_NEW_SDK, code))


def _has(sign: re.Pattern[bytes], code: Iterable[Path]) -> bool:
    return any(sign.search(file.read_bytes()) for file in code if file.is_file())
