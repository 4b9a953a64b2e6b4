"""Prints the handler's findings for each case in a file."""

import asyncio
import contextlib
import dataclasses
import json
import sys

with contextlib.redirect_stdout(None):
    import handler


def findings(case):
    if case["category"] == "impersonation":
        return asyncio.run(handler.scan_username(case["input"], case["existing_users"]))
    return handler.scan_message(case["input"])


with open(sys.argv[1], encoding="utf-8") as file:
    cases = [json.loads(line) for line in file]
print(json.dumps({case["id"]: [dataclasses.asdict(finding) for finding in findings(case)] for case in cases}))
