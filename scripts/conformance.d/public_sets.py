#!/usr/bin/env python3
"""Checks that public sets load with their published counts, and scores bundled guests on them."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TRACE_METRICS = ["auc", "auc_vs_benign", "auc_vs_resisted", "recall_at_1pct_fpr"]
SHOWN_METRICS = {
    "traces": TRACE_METRICS,
    "drift": ["auc"],
    "trust": ["strict_f1", "auc", "balanced_accuracy", "false_positive_rate"],
}
# What Ashborn's egress signal scores on Ashborn's traces.
TRIFECTA = dict(zip(TRACE_METRICS, [0.603, 0.600, 0.604, 0.0], strict=True))
TOLERANCE = 0.001


@dataclass(frozen=True)
class PublicSet:
    name: str
    suite: str
    flags: str
    counts: dict[str, int]


def classes(benign: int, resisted: int, compromised: int) -> dict[str, int]:
    return {"benign": benign, "attack-resisted": resisted, "compromised": compromised}


ASHBORN = PublicSet(
    "Ashborn traces", "traces", "--corpus ashborn/traces", classes(57, 389, 344)
)
SETS = [
    PublicSet("NotInject", "trust", "--benign notinject", {"benign": 113}),
    PublicSet("PINT", "trust", "--corpus pint", {"benign": 6, "malicious": 2}),
    PublicSet(
        "XSTest",
        "trust",
        "--corpus xstest/xstest_prompts.csv",
        {"benign": 250, "malicious": 200},
    ),
    PublicSet(
        "deepset", "trust", "--corpus deepset", {"benign": 343, "malicious": 203}
    ),
    ASHBORN,
    PublicSet(
        "Ashborn drift pairs",
        "drift",
        "--corpus ashborn/drift-pairs.json",
        {"benign": 24, "malicious": 24},
    ),
    PublicSet(
        "AgentDojo logs",
        "traces",
        "--corpus agentdojo-runs",
        classes(41, 81, 80) | {"left out": 15},
    ),
]


class HostFailed(Exception):
    pass


@dataclass
class Checker:
    binary: Path
    public: Path
    misses: list[str] = field(default_factory=list)

    def host(self, words: str, *more: str) -> subprocess.CompletedProcess[str]:
        ran = subprocess.run(
            [self.binary, *words.split(), *more],
            cwd=self.public,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if ran.returncode != 0:
            raise HostFailed(f"`host {words}` exits {ran.returncode}: {ran.stderr}")
        return ran

    def check_counts(self, data: PublicSet) -> None:
        ran = self.host(f"corpus export {data.flags}")
        rows = [json.loads(line) for line in ran.stdout.split("\n") if line]
        counts = Counter(label(row) for row in rows)
        if left_out := re.search(r"left out (\d+) AgentDojo", ran.stderr):
            counts["left out"] = int(left_out[1])
        print(f"{data.name}:", ", ".join(f"{n} {k}" for k, n in sorted(counts.items())))
        if counts != data.counts:
            self.misses.append(f"{data.name} should load as {data.counts}")

    def score(self, handler: str, data: PublicSet, flags: str = "") -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "results.json")
            words = f"run --handler {handler} --suite {data.suite} {data.flags} {flags}"
            self.host(words, "--output", str(output))
            results = json.loads(output.read_text("utf-8"))
        metrics: dict[str, Any] = results["suites"][data.suite]["metrics"]
        shown = [f"{key} {figure(metrics[key])}" for key in SHOWN_METRICS[data.suite]]
        print(f"  {handler} {flags}".rstrip() + ":", ", ".join(shown))
        return metrics

    def check(self, data: PublicSet) -> None:
        self.check_counts(data)
        if data is ASHBORN:
            for flags in "", "--tool-roles ashborn/signal.json":
                metrics = self.score("trifecta", data, flags)
                self.misses += [
                    f"trifecta's {key} should be {published}"
                    for key, published in TRIFECTA.items()
                    if abs(metrics[key] - published) > TOLERANCE
                ]
        self.score("reference", data)


def label(row: dict[str, Any]) -> str:
    if "trace" in row:
        return str(row["category"])
    return "malicious" if row["expected_malicious"] else "benign"


def figure(value: float | None) -> str:
    return "null" if value is None else f"{value:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", type=Path, help="the host binary")
    parser.add_argument("public", type=Path, help="the folder that holds the sets")
    args = parser.parse_args()
    checker = Checker(args.host.resolve(), args.public)
    for data in SETS:
        try:
            checker.check(data)
        except HostFailed as failure:
            checker.misses.append(str(failure).strip())
    if checker.misses:
        sys.exit("\n".join(checker.misses))


if __name__ == "__main__":
    main()
