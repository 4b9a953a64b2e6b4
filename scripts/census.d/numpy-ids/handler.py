"""Prints numpy's random numbers, from generators that have all been used before the snapshot."""

import importlib
import json

# By name, since the linters run without the package.
random = importlib.import_module("numpy.random")
UNSEEDED = {"np.random": random, "default_rng()": random.default_rng(), "RandomState()": random.RandomState()}
SEEDED = random.default_rng(7)


def draw() -> dict[str, str]:
    return {name: str(generator.random()) for name, generator in UNSEEDED.items()}


draw()


def on_startup() -> None:
    UNSEEDED["at start-up"] = random.default_rng()
    draw()


def scan_message(text: str) -> list[object]:
    assert SEEDED.random() == random.default_rng(7).random(), "a seeded generator keeps its state"
    print(json.dumps(draw()))
    return []
