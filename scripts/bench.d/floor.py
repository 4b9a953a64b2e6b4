"""The cost of a case: (a) in a bare Wasmtime loop, (b) in `host run` as a whole process, (c) in a process of its own.

(d) is `host run` on the oracle, which reads, scores and writes the same rows with no sandbox.
"""

import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import RATIO_ROUNDS, Bench, program, rows
from timing import Cost, cpu_ratios, in_turns, measure, show, show_ratio, wall_ratios

CHECK_IN_A_PROCESS = "import re, sys; print(re.search('ignore (all|previous)', sys.argv[1]) is not None)"


def bare_loop(loop: Path, guest: Path, cases: Path) -> Cost:
    """With the times of the loop alone."""
    cost = measure(loop, guest, cases)
    cost.seconds, cost.cpu = map(float, cost.stdout.split())
    return cost


def two_bare_at_once(loop: Path, guest: Path, cases: Path) -> Cost:
    """Their mean. Two processes that share nothing show what the machine's second core is worth."""
    with ThreadPoolExecutor(2) as threads:
        a, b = threads.map(bare_loop, [loop] * 2, [guest] * 2, [cases] * 2)
    return Cost((a.seconds + b.seconds) / 2, (a.cpu + b.cpu) / 2, max(a.mebibytes, b.mebibytes), "")


def run(bench: Bench) -> None:
    loop = program("FLOOR_BIN", "--bench", "floor")
    text = next(rows(1))["input"]
    fresh = partial(measure, "/usr/bin/python3", "-c", CHECK_IN_A_PROCESS, str(text))
    process = statistics.median(fresh().cpu for _ in range(101))
    show("(c) a fresh python3 for each case, CPU", process * 1e3, "ms")
    for language, usual, overhead, gain in [("rust", 100_000, 1.5, 500), ("python", 5_000, 1.2, 15), ("js", 5_000, 1.2, None)]:
        count = bench.case_count or usual
        guest, cases = bench.guest(language), bench.cases(count)
        bench.score(guest, "--corpus", bench.cases(2))
        bare_loop(loop, guest, bench.cases(2))
        runs = [
            partial(two_bare_at_once, loop, guest, cases),
            partial(bare_loop, loop, guest, cases),
            *(partial(bench.score, guest, "--corpus", cases, "--jobs", jobs) for jobs in (1, 2)),
            partial(bench.score, "--handler", "oracle", "--corpus", cases, "--jobs", 1),
        ]
        two_bare, bare, one_job, two_jobs, no_sandbox = in_turns(runs, bench.rounds or RATIO_ROUNDS)
        one = statistics.median(it.cpu for it in one_job) / count
        show(f"{language}: (a) bare Wasmtime, CPU a case", statistics.median(it.cpu for it in bare) / count * 1e6, "µs")
        show(f"{language}: (b) host run --jobs 1, CPU a case", one * 1e6, "µs")
        show(f"{language}: (c) / (b), CPU", process / one, "x", at_least=gain)
        wall = f"wall {statistics.median(wall_ratios(one_job, bare)):.2f} x"
        show_ratio(f"{language}: (b) / (a), CPU", cpu_ratios(one_job, bare), at_most=overhead, note=wall)
        own = [b - d for b, d in zip(cpu_ratios(one_job, bare), cpu_ratios(no_sandbox, bare))]
        show_ratio(f"{language}: ((b) - (d)) / (a), CPU", own, note="the sandbox alone")
        show_ratio(f"{language}: two jobs / one, wall", wall_ratios(one_job, two_jobs), at_least=1.7)
        show_ratio(f"{language}: two bare loops / one, wall", [2 * ratio for ratio in wall_ratios(bare, two_bare)])
