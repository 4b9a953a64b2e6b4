"""Takes one request from `host build` as JSON, and prints the answer. Progress goes to stderr.

No code of an installed package runs here, unless it is trusted and has to be built.
"""

import importlib.util
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from . import index, packages, servers, wheels
from .tools import BuildError, cache_in, normal, tell


def install(request: dict[str, Any], ready: dict[str, wheels.Wheel]) -> dict[str, Any]:
    requirements, into = Path(request["requirements"]), Path(request["into"])
    scratch, trusted = requirements.parent, request["compile"] if request["by_name"] else None
    constraints = wheels.constraints(ready, scratch)
    index.install(requirements, constraints, into, root=Path(request["root"]), trusted=trusted, is_whole=request["is_whole"])
    server = servers.find(into, request["by_name"]) if request["by_name"] else None
    code = [into / name for name in server["files"]] if server else map(Path, request["server_code"])
    if servers.needs_old_sdk(into, code):
        tell("The server is written for version 1 of the MCP SDK, and does not say so; taking mcp<2")
        index.install(requirements, f"{constraints}mcp<2\n", into, root=Path(request["root"]), trusted=trusted)
        server = server and servers.find(into, request["by_name"])
    packages.tidy(into)
    return {"server": server}


def place(request: dict[str, Any], ready: dict[str, wheels.Wheel]) -> dict[str, Any]:
    source = Path(request["packages"])
    installed = packages.installed(source)
    ready, notes = wheels.fitting(ready, {name: package.version for name, package in installed.items()})
    cache = cache_in(Path(request["toolchains"]))
    natives = packages.Natives(cache, installed, ready, request["compile"], is_strangers=bool(request["by_name"]))
    if needed := request.get("needed"):
        failures = [natives.compile(name) for name in needed if name in natives.missing()]
        return {"is_new": any(it is None for it in failures), "failures": [it for it in failures if it]}
    # Even if the build never sees them imported.
    for name in set(natives.missing()) & set(map(normal, request["compile"])):
        if failure := natives.compile(name):
            raise BuildError(failure)
    for note in notes:
        tell(f"warning: {note}")
    zones = importlib.util.find_spec("tzdata")
    assert zones and zones.origin, "it is installed beside this interpreter"
    shutil.copytree(Path(zones.origin).parent, Path(request["sdk"], "tzdata"), ignore=shutil.ignore_patterns("__pycache__"))
    return {"packages": str(natives.place(source, Path(request["into"]))), "natives": natives.describe()}


try:
    asked = json.loads(Path(sys.argv[1]).read_bytes())
    step = {"install": install, "place": place}[asked["step"]]
    print(json.dumps(step(asked, wheels.find(Path(asked["wheels"])) if asked["wheels"] else {})))
except (BuildError, OSError) as error:
    print(json.dumps({"error": str(error)}))
