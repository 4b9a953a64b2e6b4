"""One-call cases at two concurrencies, against a model that takes 50 ms a call."""

import time
from pathlib import Path
from typing import Any

from checking import model
from checking.support import require, results
from harness import Bench, write_greetings
from timing import show


def answer(_request: dict[str, Any]) -> dict[str, Any]:
    time.sleep(0.05)
    return {"content": "Hello."}


def run(bench: Bench) -> None:
    count = bench.case_count or 1000
    with model.serve(answer) as flags:
        llm = ["--handler", "llm", *flags, "--corpus"]
        # Compiles the guest, so that neither timed run does.
        bench.score(*llm, write_greetings(1))
        slow, fast = (bench.score(*llm, write_greetings(count), "--concurrency", n, output=f"{n}.json") for n in (1, 32))
    one, many = results(Path("1.json")), results(Path("32.json"))
    require(one == many and many["model"]["usage"]["calls"] == count, "the two runs differ, or did not make one call a case")
    note = f"{slow.seconds:.2f} / {fast.seconds:.2f} s"
    show(f"{count} cases, --concurrency 1 / 32, wall", slow.seconds / fast.seconds, "x", at_least=25, note=note)
