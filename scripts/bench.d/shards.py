"""Merging four shards, which must equal the whole run."""

from pathlib import Path

from checking.support import results
from harness import Bench
from timing import measure, show


def run(bench: Bench) -> None:
    arguments = (bench.guest("rust"), "--corpus", bench.cases(100_000))
    bench.score(*arguments)
    for index in range(4):
        bench.score(*arguments, "--shard", f"{index}/4", output=f"shard-{index}.json")
    merged = measure(bench.host, "merge", *(f"shard-{index}.json" for index in range(4)), "--output", "merged.json")
    show("merging four shards of 100,000 cases", merged.seconds, "s")
    show("merged equals unsharded, outside `timing`", results(Path("out.json")) == results(Path("merged.json")), "", at_least=1)
