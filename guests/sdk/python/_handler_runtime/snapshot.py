"""Watches for values that module-level code would freeze into the snapshot."""

import contextlib
import os
import random
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from .places import is_authors, place

# What each instance does before its first call.
on_first_call: list[Callable[[], object]] = []


@contextlib.contextmanager
def watching_environment(warnings: list[str]) -> Iterator[None]:
    """Warns of each variable that the author reads before `--env` can have set it."""
    environ: Any = type(os.environ)
    real = environ.__getitem__

    def watched(self: Any, name: str) -> Any:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
            frame = frame.f_back
        if frame and is_authors(frame.f_code.co_filename) and name not in list(self):
            warnings.append(
                f"{place(frame.f_code.co_filename, frame.f_lineno)} reads the variable {name} at build time, "
                "when none is set. Read it inside a function to see the value of `host run --env`."
            )
        return real(self, name)

    os.environ.clear()
    environ.__getitem__ = watched
    try:
        yield
    finally:
        environ.__getitem__ = real


@contextlib.contextmanager
def watching_random() -> Iterator[None]:
    """Makes unseeded generators draw a seed per case, and lets seeded ones keep theirs."""
    seeded: dict[random.Random, bool] = {}
    shared: random.Random = vars(random)["_inst"]
    real = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seeded[self] = a is not None
        real(self, a, version)

    type.__setattr__(random.Random, "seed", seed)
    vars(random)["seed"] = shared.seed
    try:
        yield
    finally:
        type.__setattr__(random.Random, "seed", real)
        vars(random)["seed"] = shared.seed
    # The toolchain reseeds the shared generator in each instance.
    if seeded.pop(shared, False):
        state = shared.getstate()
        on_first_call.append(lambda: shared.setstate(state))
    on_first_call.extend(generator.seed for generator, has_seed in seeded.items() if not has_seed)
