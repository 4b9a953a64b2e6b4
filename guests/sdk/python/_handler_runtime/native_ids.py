"""Keeps uuid-utils unused until the snapshot is taken.

Its first use fixes a node, a clock sequence and a counter in Rust, where nothing can renew them for each case.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any


def defer(module: Any, is_early: Callable[[], bool]) -> None:
    """While `is_early()`, the standard library makes the same kinds of id in its place."""
    uuid = importlib.import_module("uuid")

    def replace(name: str, substitute: Callable[[], object]) -> None:
        if real := getattr(module, name, None):

            @functools.wraps(real)
            def make(*args: Any, **options: Any) -> Any:
                is_plain = is_early() and all(value is None for value in [*args, *options.values()])
                return substitute() if is_plain else real(*args, **options)

            setattr(module, name, make)

    def draw(name: str, kind: Callable[[int], object]) -> object:
        return kind(getattr(uuid, name)().int)

    replace("getnode", uuid.getnode)
    for name in ("uuid1", "uuid4", "uuid6", "uuid7"):
        replace(name, functools.partial(draw, name, lambda number: module.UUID(int=number)))
        replace(f"_{name}_int", functools.partial(draw, name, int))
