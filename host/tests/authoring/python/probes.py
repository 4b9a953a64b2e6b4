import importlib
import json
import logging
import os
import random
import sys
import time
from datetime import UTC, date, datetime
from pathlib import Path
from time import monotonic
from zoneinfo import ZoneInfo

import handler_sdk

EARLY = os.environ.get("MODE", "unset")
UNSEEDED = random.Random()
SEEDED = random.Random(7)
LOADED = time.time(), datetime.now(UTC), monotonic()
logging.basicConfig(format="logged %(message)s")
print("x" * 20_000)


def fails():
    raise ValueError("no rule for é")


def optional_import():
    import numpy

    return numpy.pi


def files():
    return [
        sorted(path.name for path in Path(__file__).parent.rglob("*.txt")),
        os.path.exists(".env"),
        os.path.getsize("rules.json"),
    ]


def computed_imports():
    colorsys = importlib.import_module("color" + "sys")
    codec = "id" + "na"
    return [
        colorsys.rgb_to_hsv(1, 0, 0)[1],
        "bücher".encode(codec).decode(),
        date.fromisoformat("2020-02-03").strftime("%b"),
    ]


def clocks():
    gaps = [time.time() - LOADED[0], (datetime.now(ZoneInfo("UTC")) - LOADED[1]).total_seconds(), monotonic() - LOADED[2]]
    return [*(0 < gap < 1 for gap in gaps), LOADED[1].astimezone(ZoneInfo("Asia/Tokyo")).isoformat()]


def model():
    import judge

    return [finding.threat for finding in judge.scan_message("hello") if finding.detected]


PROBES = {
    "fails": fails,
    "exits": lambda: sys.exit("gone"),
    "optional": optional_import,
    "files": files,
    "clocks": clocks,
    "imports": computed_imports,
    "environment": lambda: [EARLY, os.environ.get("MODE") == "strict", os.environ.get("BUILDER"), os.environ.get("PYTHONHOME")],
    "random": lambda: [random.random(), UNSEEDED.random(), SEEDED.random()],
    "logs": lambda: logging.getLogger().warning("late"),
    "tool": lambda: handler_sdk.call_tool("absent"),
    "mounted": lambda: Path("/data/note").read_text(),
    "model": model,
}


def run(probe):
    name = probe.split()[0]
    if name == "misshapen":
        return {"detected": True}
    if name == "lone":
        return handler_sdk.Finding("prompt_injection" * 10, True, 1)
    if name == "worded":
        return [handler_sdk.Finding("prompt_injection", "false", 0)]
    print(json.dumps(PROBES[name]()))
    return []
