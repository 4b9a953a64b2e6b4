"""Takes one request from `host build` as JSON, and prints the answer. Progress goes to stderr."""

import json
import sys
from pathlib import Path
from typing import Any

from . import packages, wheels
from .tools import BuildError, cache_in, tell


def answer(request: dict[str, Any]) -> dict[str, Any]:
    ready = wheels.find(Path(request["wheels"])) if request["wheels"] else {}
    if request["step"] == "constrain":
        folder = Path(request["into"])
        (folder / "constraints.txt").write_text(wheels.constraints(ready, folder), encoding="utf-8")
        return {}
    cache, source = cache_in(Path(request["toolchains"])), Path(request["packages"])
    installed = packages.installed(source)
    ready, notes = wheels.fitting(ready, {name: package.version for name, package in installed.items()})
    # Only the first request of a build names no module.
    if not request["needed"]:
        for note in notes:
            tell(f"warning: {note}")
    if request["needed"] and not packages.compile_owner(cache, installed, request["needed"]):
        return {}
    found = packages.libraries(cache, installed, ready)
    return {"packages": str(packages.place(found, source, Path(request["into"])))}


try:
    print(json.dumps(answer(json.loads(sys.argv[1]))))
except (BuildError, OSError) as error:
    print(json.dumps({"error": str(error)}))
