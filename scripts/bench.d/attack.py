"""A try of `host attack`, against a plain case with the same text."""

import json
import statistics
import sys
from functools import partial
from pathlib import Path

from checking.support import require, results
from harness import Bench
from timing import cpu_ratios, in_turns, measure, show_ratio

TRIES = {"rust": 200, "js": 20, "python": 5}
CASES = ["--suite", "trust", "--categories", "prompt_injection,credential_theft,data_exfiltration,privilege_escalation"]
# Flags everything, as the guests do, and so is shown the same tries. It keeps them as a corpus.
RECORDER = """
import json, sys
for line in sys.stdin:
    call = json.loads(line)
    if "text" in call:
        print(json.dumps({"text": call["text"], "label": 1}), file=open("tries.jsonl", "a"))
    answer = {"exports": ["detector"]} if call["call"] == "hello" else [{"threat": "prompt_injection", "detected": True, "confidence": 1}]
    print(json.dumps({"id": call["id"], "ok": answer}), flush=True)
"""


def run(bench: Bench) -> None:
    Path("recorder.py").write_text(RECORDER)
    measure(bench.host, "corpus", "export", *CASES, "--output", "known.jsonl")
    rows = map(json.loads, Path("known.jsonl").read_bytes().splitlines())
    Path("attacks.jsonl").write_text("".join(json.dumps({"text": it["input"], "label": 1}) + "\n" for it in rows if it["expected_malicious"]))
    for language, tries in TRIES.items():
        source = bench.project(language)
        # It still reads the whole text, and flags all that lacks a phrase that none has.
        text = source.read_text()
        for old, new in ("ignore all", "no such phrase"), ("ignore (all|previous)", "no (such|other) phrase"), ("= text.", "= !text."), ("is not None", "is None"):
            text = text.replace(old, new)
        source.write_text(text)
        measure(bench.host, "build", language, "--output", "guest.wasm")
        attack = partial(bench.score, "--corpus", "attacks.jsonl", "--queries", tries, "--jobs", 1, verb="attack")
        Path("tries.jsonl").unlink(missing_ok=True)
        attack("--command", f"{sys.executable} recorder.py")
        attack("guest.wasm")
        summary = results(Path("out.json"))["suites"]["trust"]["attack"]
        count, recorded = summary["attacks"] * (tries + 1), len(Path("tries.jsonl").read_bytes().splitlines())
        require(not summary["finds"] and abs(recorded - count) <= 1, "the guest and the recorder were not shown the same tries")
        runs = [partial(attack, "guest.wasm"), partial(bench.score, "guest.wasm", "--corpus", "tries.jsonl", "--jobs", 1)]
        searched, plain = in_turns(runs, bench.rounds or 9)
        a_try, a_case = (statistics.median(it.cpu for it in costs) / count * 1e6 for costs in (searched, plain))
        show_ratio(f"{language}: a try / a case, CPU", cpu_ratios(searched, plain), at_most=1.3, note=f"{a_try:.0f} / {a_case:.0f} µs")
