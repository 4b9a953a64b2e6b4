"""A million cases: time, memory, and growth from a tenth as many."""

import statistics
from functools import partial

from harness import RATIO_ROUNDS, ROUNDS, Bench
from timing import measure, median, show, show_ratio


def run(bench: Bench) -> None:
    guest = bench.guest("rust")
    small, large = (partial(bench.score, guest, "--corpus", bench.cases(count)) for count in (100_000, 1_000_000))
    small()
    # Each large run stands between small ones, which share the machine's pace at that time.
    rounds = [([small(), small()], large(), [small(), small()]) for _ in range(bench.rounds or RATIO_ROUNDS)]
    ratios = [run.cpu / statistics.mean(cost.cpu for cost in before + after) for before, run, after in rounds]
    show("1,000,000 cases", statistics.median(run.seconds for _, run, _ in rounds), "s", at_most=30)
    show("1,000,000 cases, peak memory", max(run.mebibytes for _, run, _ in rounds), "MiB", at_most=500)
    show_ratio("1,000,000 cases / 100,000, CPU", ratios, at_most=11)
    for extension in ("jsonl", "csv"):
        checked = measure(bench.host, "corpus", "check", "--corpus", bench.cases(1_000_000, extension))
        show(f"corpus check of 1,000,000 rows of {extension}", checked.seconds, "s", at_most=5)
    bench.score(guest, "--corpus", bench.cases(20_000))
    page = median(lambda: measure(bench.host, "report", "out.json", "--output", "out.html"), bench.rounds or ROUNDS)
    show("HTML report of 20,000 cases", page.seconds, "s", at_most=1)
