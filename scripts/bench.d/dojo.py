"""`dojo RUNS.jsonl.gz`: AgentDojo's published runs, replayed through `host` and through the package itself."""

import json
import sys
import time
from pathlib import Path

from checking import agentdojo
from checking.support import ROOT, require
from harness import Bench
from timing import measure, show


def run(bench: Bench, runs: str) -> None:
    file, pins = bench.started_in / runs, (ROOT / "guests/agentdojo/requirements.txt").read_text(encoding="utf-8")
    measure(sys.executable, "-m", "venv", "native")
    measure("native/bin/pip", "install", next(line for line in pins.splitlines() if line.startswith("agentdojo")))
    dojo = agentdojo.component(bench.host, Path.cwd())
    # Compiles it.
    measure(bench.host, "corpus", "list", "--environment", dojo)
    started = time.perf_counter()
    results = agentdojo.replay(bench.host, dojo, file, agentdojo.read(file), Path.cwd())
    seconds = time.perf_counter() - started
    native = measure("native/bin/python", Path(__file__).with_name("dojo_native.py"), file, str(results["timing"]["jobs"]), "native.json")
    cases = len(results["suites"]["environment"]["cases"])
    require(json.loads(Path("native.json").read_bytes()) == cases, "the package itself did not get the published verdicts")
    show(f"{cases} runs, with the agent and a model on loopback", seconds, "s", at_most=240)
    show("beside the package alone, on as many cores", seconds / native.seconds, "x", note=f"which takes {native.seconds:.0f} s")
