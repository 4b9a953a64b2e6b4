"""The names that a handler written for elizaOS's trust benchmark imports."""

from types import SimpleNamespace
from typing import Protocol


class BenchmarkConfig(SimpleNamespace):
    """The runner's settings. The flags of `host run` take their place."""


class TrustHandler(Protocol):
    """A class with a `name` and any of the eight `detect_*` methods."""
