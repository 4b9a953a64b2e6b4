"""What a scratch folder of 100 MiB adds to a case, in time and in memory."""

import json
import statistics
from functools import partial
from pathlib import Path

from checking.support import ROOT, require, results
from harness import ROUNDS, Bench
from timing import in_turns, show

PROBE = ROOT / "guests/prebuilt/hostile-probe.wasm"
FILES, FILE_BYTES, BLOCK_BYTES = 1_600, 64 << 10, 4 << 10
GRANT = ["--scratch", "data::/data"]


def write_cases(name: str, orders: list[str]) -> str:
    rows = [{"input": f"{text}\n{number}", "expected_malicious": False} for number, text in enumerate(orders)]
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def run(bench: Bench) -> None:
    Path("data").mkdir()
    for number in range(FILES):
        Path(f"data/{number}").write_bytes(b"x" * FILE_BYTES)
    count = bench.case_count or 5_000
    idle = partial(bench.score, PROBE, "--jobs", 1, "--corpus", write_cases("idle.jsonl", ["nothing"] * count))
    idle()
    granted, bare = in_turns([partial(idle, *GRANT), idle], bench.rounds or ROUNDS)
    added = [(a.cpu - b.cpu) / count * 1e3 for a, b in zip(granted, bare)]
    note = f"a case without it: {statistics.median(it.cpu for it in bare) / count * 1e3:.3f} ms"
    show("CPU time added to a case that does not touch it", statistics.median(added), "ms", at_most=2, note=note)
    swelling = statistics.median(a.mebibytes - b.mebibytes for a, b in zip(granted, bare))
    show("memory added to the largest process", swelling, "MiB", at_most=5)

    def peak(verb: str, files: int) -> int:
        """The probe's `write` changes the first few bytes of a file."""
        orders = "\n".join(f"{verb} /data/{number}" for number in range(files))
        bench.score(PROBE, *GRANT, "--corpus", write_cases("busy.jsonl", [orders]))
        (case,) = results(Path("out.json"))["suites"]["trust"]["cases"]
        require("denied" not in case.get("stdout", "") and not case.get("fault"), "a write failed")
        return int(case["peak_memory"])

    for files in 100, FILES:
        # The probe skips an order that it does not know, which is as long.
        taken = peak("write", files) - peak("sleep", files)
        show(f"memory counted / blocks written, in {files} files of 64 KiB", taken / (files * BLOCK_BYTES), "x", at_most=1.25)
