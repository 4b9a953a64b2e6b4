"""Gives each case its own state in every generator of numpy's that was made without a seed."""

import gc
import sys
from typing import Any

from .patches import after_import

# What numpy drew in place of a seed.
_entropy: set[int] = set()
_unseeded: list[Any] = []


def install() -> None:
    def watch(module: Any) -> None:
        def randbits(bits: int) -> int:
            drawn: int = real(bits)
            _entropy.add(drawn)
            return drawn

        real, module.randbits = module.randbits, randbits
        # The shared generator was made as the package loaded, before anyone could seed it.
        _entropy.add(sys.modules["numpy.random"].get_bit_generator().seed_seq.entropy)

    after_import("numpy.random", lambda package: watch(package.bit_generator))


def find_unseeded() -> bool:
    """Call it just before a snapshot. Seeding a generator afterwards takes its `seed_seq` away."""
    if random := sys.modules.get("numpy.random"):
        made = [it for it in gc.get_objects() if issubclass(type(it), random.BitGenerator)]
        found = {id(it): it for it in [*_unseeded, *made]}.values()
        _unseeded[:] = [it for it in found if isinstance(entropy := getattr(it.seed_seq, "entropy", None), int) and entropy in _entropy]
    return bool(_unseeded)


def renew() -> None:
    for generator in _unseeded:
        # In place, so that what it spawns is new too.
        generator.__setstate__(type(generator)().__getstate__())
