"""`agent [ROW [WHEELS]]`: a case and a rebuild of a Python agent of scripts/census (`openai`)."""

import os
import shutil
import statistics
import sys
from pathlib import Path

from checking import model
from checking.support import ROOT, require, results
from harness import ROUNDS, Bench, write_greetings
from timing import measure, show


def run(bench: Bench, row: str = "openai", wheels: str = "") -> None:
    flags = ["--wheels", str(bench.started_in / wheels)] if wheels else []
    measure(ROOT / "scripts/census", row, "--keep", ".", *flags, env={"HOST_BIN": str(bench.host)})
    os.chdir(row)
    measure(sys.executable, "-m", "venv", "venv")
    measure("venv/bin/pip", "install", "-r", "app/requirements.txt")
    shutil.copytree("app", "native")
    for file in "guests/sdk/python/handler_sdk.py", "scripts/census.d/native.py":
        shutil.copy(ROOT / file, "native")
    count = bench.case_count or 200
    with model.serve(lambda _: {"content": "Hello."}) as served:
        one, many = (bench.score("guest.wasm", *served, "--corpus", write_greetings(n)).cpu for n in (1, count + 1))
        require(all(it["outcome"] == "pass" for it in results(Path("out.json"))["suites"]["chat"]["cases"]), "a case failed")
        env = {"OPENAI_BASE_URL": served[-1], "OPENAI_API_KEY": "none"}
        natives = [measure("venv/bin/python", "native/native.py", "--say", "Say hello.", env=env) for _ in range((bench.rounds or ROUNDS) + 1)]
    case, process = (many - one) / count, statistics.mean(it.cpu for it in natives[1:])
    show("a native process / a one-call case, CPU", process / case, "x", at_least=20, note=f"{process * 1e3:.0f} / {case * 1e3:.0f} ms")
    with open("app/handler.py", "a", encoding="utf-8") as source:
        source.write("\nEDITED = True\n")
    rebuild = measure(bench.host, "build", "app", "--output", "guest.wasm", *flags)
    show("a rebuild after an edit, CPU", rebuild.cpu, "s", at_most=45, note=f"wall {rebuild.seconds:.0f} s")
