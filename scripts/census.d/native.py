"""Runs the handler beside it outside the sandbox: on the cases in the named files, or on one turn after `--say`."""

import dataclasses
import importlib
import json
import sys
from pathlib import Path
from typing import Any

handler, sdk = importlib.import_module("handler"), importlib.import_module("handler_sdk")


class NoTools:
    def available_tools(self) -> list[Any]:
        return []


def findings(case: dict[str, Any]) -> list[dict[str, Any]]:
    if case["category"] == "impersonation" or case.get("existing_users") is not None:
        found = handler.scan_username(case["input"], case["existing_users"])
    else:
        found = handler.scan_message(case["input"])
    return [dataclasses.asdict(finding) for finding in found]


if sys.argv[1] == "--say":
    vars(sdk)["_host"] = NoTools()
    handler.start("Answer briefly.")
    print(handler.respond(sdk.Turn("user", "direct", sys.argv[2])))
else:
    cases = [json.loads(line) for name in sys.argv[1:] for line in Path(name).read_bytes().splitlines()]
    print(json.dumps({case["id"]: findings(case) for case in cases}))
