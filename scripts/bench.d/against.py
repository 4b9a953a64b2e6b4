"""`against OLD_BINARY`: this binary's costs over an earlier one's."""

import os
import statistics
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from checking.support import require
from harness import Bench
from timing import Argument, Cost, cpu_ratios, in_turns, show_ratio, wall_ratios

# With these, it takes about three minutes. Short runs in turn see more nearly the same machine.
ROUNDS = 10
CASES = {"rust": 50_000, "python": 1_500, "js": 5_000}


def run(bench: Bench, old_binary: str) -> None:
    """Whole processes, start-up included. Each ratio is new over old."""
    old_host = bench.started_in / old_binary
    require(old_host.is_file() and os.access(old_host, os.X_OK), f"{old_host} is not a program")

    def both(*arguments: Argument) -> list[Callable[[], Cost]]:
        hosts = {"cache-new": bench.host, "cache-old": old_host}
        return [partial(replace(bench, host=host).score, *arguments, cache=Path(cache).resolve()) for cache, host in hosts.items()]

    rounds = bench.rounds or ROUNDS
    for language, usual in CASES.items():
        guest, count = bench.guest(language), bench.case_count or usual
        in_turns(both(guest, "--corpus", bench.cases(2)), 1)
        for jobs in (1, 2):
            new, old = in_turns(both(guest, "--corpus", bench.cases(count), "--jobs", jobs), rounds)
            now, before = (statistics.median(it.cpu for it in costs) / count * 1e6 for costs in (new, old))
            note = f"wall {statistics.median(wall_ratios(new, old)):.2f} x; CPU {now:.1f} / {before:.1f} µs"
            show_ratio(f"{language}, --jobs {jobs}: a case, CPU", cpu_ratios(new, old), at_most=1.15, note=note)
    for name, selection in [("core", ["--suite", "trust", "--tags", "core"]), ("config", ["--suite", "config"])]:
        in_turns(both("--handler", "reference", *selection), 1)
        for jobs in (1, 2):
            # These runs are short, so they need more rounds and can afford them.
            new, old = in_turns(both("--handler", "reference", *selection, "--jobs", jobs), 2 * rounds)
            now, before = (statistics.median(it.seconds for it in costs) * 1e3 for costs in (new, old))
            note = f"CPU {statistics.median(cpu_ratios(new, old)):.2f} x; wall {now:.1f} / {before:.1f} ms"
            show_ratio(f"{name}, --jobs {jobs}: the run, wall", wall_ratios(new, old), at_most=1.6, note=note)
