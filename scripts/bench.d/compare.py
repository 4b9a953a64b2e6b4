"""The page that compares 40 results, against that of 10."""

import json
import statistics
from functools import partial
from pathlib import Path

from harness import ROUNDS, Bench
from timing import Cost, cpu_ratios, in_turns, measure, show, show_ratio

FEW, MANY = 10, 40


def run(bench: Bench) -> None:
    bench.score("--handler", "random", "--corpus", bench.cases(bench.case_count or 1000), output="random.json")
    bench.score("--handler", "oracle", "--corpus", bench.cases(bench.case_count or 1000), output="oracle.json")
    results, best = (json.loads(Path(name).read_text()) for name in ("random.json", "oracle.json"))
    # Each handler gets more cases right than the one before, so that most pairs need every test of chance.
    for number in range(MANY):
        rows = results["suites"]["trust"]["cases"]
        rows[number::MANY] = best["suites"]["trust"]["cases"][number::MANY]
        results["handler"]["name"] = f"handler-{number}"
        Path(f"{number}.json").write_text(json.dumps(results))

    def compare(count: int) -> Cost:
        files = (f"{number}.json" for number in range(0, MANY, MANY // count))
        # The cut-off has the scores counted again from the rows.
        return measure(bench.host, "compare", *files, "--cutoff", "0.5", "--output", "page.html")

    few, many = in_turns([partial(compare, FEW), partial(compare, MANY)], bench.rounds or ROUNDS)
    show(f"comparing {MANY} results", statistics.median(cost.seconds for cost in many), "s")
    # A handler takes up to four tests, and fewer in a short ranking, where more of them coincide.
    show_ratio(f"{MANY} results / {FEW}, CPU", cpu_ratios(many, few), at_most=8, note="linear is 4, quadratic 16")
