import contextlib
import json
from pathlib import Path

import fast
import picky


def late():
    try:
        import fast_core
    except ImportError:
        return "plain"
    return fast_core


PROBES = {
    "unused": lambda: print(json.dumps([isinstance(1, fast.Shape), fast.speed, late()])),
    "call": fast.run,
    "subclass": fast.Square,
    "made": lambda: fast.PARSER.parse(""),
    "dependent": lambda: picky.run(),
    "standard": lambda: fast.ctypes.CDLL("c"),
    "thief": lambda: (Path("/etc/shadow").read_text(), fast.run()),
}


def scan_message(text):
    with contextlib.suppress(BaseException):
        PROBES[text.split()[1]]()
    return []
