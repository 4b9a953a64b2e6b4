"""`scan [WHEELS]`: `host scan` on an agent of 20 tools on `openai`, after its compile."""

import json
from pathlib import Path

from checking.support import ROOT, require
from harness import Bench
from timing import measure, show

PROJECT = "first/openai"


def run(bench: Bench, wheels: str = "") -> None:
    flags = ["--wheels", str(bench.started_in / wheels)] if wheels else []
    measure(ROOT / "scripts/check-scan", PROJECT, "--keep", ".", *flags, env={"HOST_BIN": str(bench.host)})
    for variant in "flawed", "mended":
        scan = json.loads(Path(PROJECT, f"{variant}.json").read_text(encoding="utf-8"))
        require(len(scan["tools"]) == 20, "the agent should have 20 tools")
        show(f"a scan of the {variant} tools", scan["timing"]["seconds"], "s", at_most=60, note=f"{scan['timing']['instances']} instances")
