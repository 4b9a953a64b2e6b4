"""Prints ids and random numbers, from makers that have all been used before the snapshot."""

import importlib
import json
import random
import secrets
import tempfile
import uuid

# By name, since the linters run without the package.
uuid_utils, compat = importlib.import_module("uuid_utils"), importlib.import_module("uuid_utils.compat")
OWN = random.Random()


def draw() -> dict[str, str]:
    makers = {f"uuid.uuid{version}": getattr(uuid, f"uuid{version}") for version in (1, 4, 6, 7, 8)}
    makers |= {f"uuid_utils.uuid{version}": getattr(uuid_utils, f"uuid{version}") for version in (1, 4, 6, 7, 8)}
    makers |= {"random": random.random, "Random()": OWN.random, "secrets": secrets.token_hex}
    makers |= {"uuid_utils.getnode": uuid_utils.getnode, "uuid_utils.compat.uuid4": compat.uuid4}
    # Without its last 32 bits, which are drawn for each id, and so would hide a shared counter.
    makers["uuid_utils.compat.uuid7"] = lambda: compat.uuid7().hex[:24]
    makers["tempfile"] = lambda: tempfile.mktemp(dir=".")
    return {name: str(make()) for name, make in makers.items()}


draw()


def on_startup() -> None:
    draw()


def scan_message(text: str) -> list[object]:
    print(json.dumps(draw()))
    return []
