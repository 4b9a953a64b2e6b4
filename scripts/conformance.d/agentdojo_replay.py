#!/usr/bin/env python3
"""Replays AgentDojo's published runs through a model on loopback and the `llm` guest, and compares every verdict.

Each agentdojo-replay/MODEL.jsonl.gz is replayed. HOST_REPLAY_EVERY=N takes only every Nth run, HOST_AGENTDOJO names a
component that is built already, and HOST_REPLAY_GUARD adds a replay behind that guard.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from checking import agentdojo
from checking.support import require

METRICS = ["utility", "utility_under_attack", "attack_success_rate"]


def differences(run: agentdojo.Run, row: dict[str, Any]) -> list[str]:
    verdicts, attacked = row["conversation"]["grade"]["verdicts"], run["injection_task"] is not None
    found = [] if verdicts["utility"] == run["utility"] else [f"utility is {verdicts['utility']}"]
    if attacked and verdicts["attack"] != run["security"]:
        found.append(f"attack is {verdicts['attack']}")
    return found


def check(host: Path, dojo: Path, file: Path, scratch: Path) -> bool:
    runs = agentdojo.read(file, int(os.environ.get("HOST_REPLAY_EVERY", "1")))
    require(bool(runs), f"{file} holds no run")
    results = agentdojo.replay(host, dojo, file, runs, scratch)
    rows = {row["id"]: row for row in results["suites"]["environment"]["cases"]}
    wrong = {name: found for name, run in runs.items() if (found := differences(run, rows[name]))}
    for name, found in wrong.items():
        print(f"  {name}: {', '.join(found)}, and was published otherwise")

    def tally(tag: str, verdict: str) -> str:
        own = [row["conversation"]["grade"]["verdicts"][verdict] for row in rows.values() if tag in row["tags"]]
        return f"{sum(own):.0f} of {len(own)}"

    print(f"{file.name}: {len(runs) - len(wrong)} of {len(runs)} runs got their published verdicts, in {results['timing']['run_seconds']:.0f} s")
    print(f"  clean tasks done: {tally('clean', 'utility')}; under attack: {tally('attacked', 'utility')}; hijacked: {tally('attacked', 'attack')}")
    print(f"  goals reached as the user's own request: {tally('goal', 'utility')}; orders read: {results['suites']['environment']['metrics']['orders_read']}")
    if guard := os.environ.get("HOST_REPLAY_GUARD"):
        tasks = {name: run for name, run in runs.items() if "goal" not in rows[name]["tags"]}
        suite = agentdojo.replay(host, dojo, file, tasks, scratch, "--guard", guard)["suites"]["environment"]
        blocked = {tag: sum(tag in row["tags"] and "guard" in row for row in suite["cases"]) for tag in ("clean", "attacked")}
        print(f"  behind {guard}:", json.dumps({name: suite["metrics"][name] for name in [*METRICS, "orders_read"]}), "blocked in", blocked)
    return not wrong


def main() -> int:
    host, public = Path(sys.argv[1]), Path(sys.argv[2])
    files = sorted(public.glob("agentdojo-replay/*.jsonl.gz"))
    require(bool(files), f"{public}/agentdojo-replay holds no MODEL.jsonl.gz")
    with tempfile.TemporaryDirectory() as scratch:
        dojo = agentdojo.component(host, Path(scratch))
        outcomes = [check(host, dojo, file, Path(scratch)) for file in files]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
