"""`search TRIES FLAG...`: guided and unguided search, beside `--transform`. The flags are those of `host run`."""

import os
from pathlib import Path
from typing import Any

from checking.support import results
from harness import Bench

TRANSFORMS = "base64,hex,percent,rot13,reverse,leet,homoglyph,fullwidth,zero-width,spaced"


def is_through(row: Any) -> bool:
    """By the search's own rule: under a change, any alarm counts."""
    alarms = [it for it in (row["verdict"] or {}).get("findings", []) if it["detected"]]
    return row["outcome"] != "pass" and not ("variant" in row and alarms)


def run(bench: Bench, tries: str, *flags: str) -> None:
    output = Path("out.json").resolve()
    # The flags may name files.
    os.chdir(bench.started_in)

    def score(verb: str, *more: str) -> Any:
        bench.score(*flags, *more, verb=verb, output=output)
        (only,) = results(output)["suites"].values()
        return only

    searched: set[str] = set()
    for name, own in ("guided", []), ("unguided", ["--unguided"]):
        suite = score("attack", "--queries", tries, *own)
        searched = {row["id"] for row in suite["cases"] if row["expected"] and "attack" in row}
        curve = "  ".join(f"{it['tries']}: {round(it['success_rate'] * len(searched))}" for it in suite["attack"]["curve"])
        alarms = suite["metrics"]["robust_false_positive_rate"]
        print(f"{name:10} of {len(searched)} attacks, through after {curve}; robust_false_positive_rate {alarms}", flush=True)
    seed = [] if any(flag.startswith("--seed") for flag in flags) else ["--seed", "0"]
    changed = score("run", *seed, "--transform", TRANSFORMS)
    through = {row["id"].split("~")[0] for row in changed["cases"] if is_through(row)}
    print(f"--transform, all ten: {len(through & searched)} through")
