"""What `host build` wraps around a Python handler.

componentize-py imports this package once, at build time, and snapshots the interpreter.
"""

from . import build
from .exports import (
    Assistant,
    Detector,
    DriftMonitor,
    Environment,
    McpServer,
    Monitor,
    Startup,
)

__all__ = ["Assistant", "Detector", "DriftMonitor", "Environment", "McpServer", "Monitor", "Startup"]

build.prepare()
