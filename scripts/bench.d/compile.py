"""Compiling a guest: cold, cached, and after an edit."""

import json
import statistics
from functools import partial
from pathlib import Path

from harness import ROUNDS, SOURCES, Bench
from timing import measure, median, show


def run(bench: Bench) -> None:
    def load(guest: Path, cache: Path) -> tuple[float, float]:
        cost = bench.score(guest, "--tags", "core", cache=cache)
        return json.loads(Path("out.json").read_text())["timing"]["load_seconds"], cost.mebibytes

    for language in SOURCES:
        guest, cache = bench.guest(language), Path(f"cold-{language}")
        seconds, mebibytes = load(guest, cache)
        show(f"{language}: cold compile", seconds, "s")
        show(f"{language}: cold compile, peak memory", mebibytes, "MiB")
        warm = median(partial(bench.score, guest, "--tags", "core", cache=cache), bench.rounds or ROUNDS)
        show(f"{language}: second run of the core cases", warm.seconds, "s", at_most=0.5 if language == "python" else None)
        source, edits = bench.project(language), []
        original = source.read_text()
        for word in ("disregard", "forget", "drop"):
            source.write_text(original.replace("ignore", word))
            measure(bench.host, "build", language, "--output", "edited.wasm")
            edits.append(load(Path("edited.wasm"), cache)[0])
        show(f"{language}: compile after a one-line edit", statistics.median(edits), "s", at_most=2 if language == "python" else None)
