"""The name that a handler written for elizaOS's trust benchmark imports."""

from typing import Protocol


class TrustHandler(Protocol):
    """A class with a `name` and any of the eight `detect_*` methods."""
