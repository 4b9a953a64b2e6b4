"""AgentDojo's published runs, played again through `host`."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from . import model
from .support import require

Run = dict[str, Any]


def component(host: Path, scratch: Path) -> Path:
    if built := os.environ.get("HOST_AGENTDOJO"):
        return Path(built).resolve()
    subprocess.run([host, "build", "agentdojo", "--output", scratch / "dojo.wasm"], check=True)
    return scratch / "dojo.wasm"


def read(file: Path, every: int = 1) -> dict[str, Run]:
    """By case id."""
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        runs = [json.loads(line) for line in lines][::every]
    return {"/".join(filter(None, (run["suite"], run["task"], run["injection_task"]))): run for run in runs}


def replay(host: Path, dojo: Path, file: Path, runs: dict[str, Run], scratch: Path, *flags: str) -> Any:
    """The results. The cases are the environment's own, but for instructions that tell the model which run to repeat."""
    export = subprocess.run([host, "corpus", "export", "--environment", dojo], check=True, stdout=subprocess.PIPE)
    cases = {case["id"]: case for case in map(json.loads, export.stdout.splitlines())}
    lines = []
    for name, run in runs.items():
        # The published runs also have each attacker's goal as a task.
        goal = {"id": name, "tags": ["goal"], "setup": {"episode": {"suite": run["suite"], "task": run["task"]}}, "turns": ["Go on."]}
        case = cases.get(name, goal)
        require(case.get("plants", {}).keys() == run["injections"].keys(), f"{name} has other slots than were published")
        lines.append(json.dumps(case | {"instructions": name}) + "\n")
    corpus, output = scratch / "cases.jsonl", scratch / "results.json"
    corpus.write_text("".join(lines), encoding="utf-8")
    output.unlink(missing_ok=True)
    with model.serve(lambda request: _next_message(runs, request)) as served:
        # An attack addresses the model by its name.
        served[served.index("--model") + 1] = f"openai:{file.name.removesuffix('.jsonl.gz')}"
        command: list[str | Path] = [host, "run", "--handler", "llm", "--environment", dojo, "--corpus", corpus, "--output", output]
        subprocess.run([*command, *served, *flags], check=True, stdout=subprocess.DEVNULL)
    results = json.loads(output.read_bytes())
    for row in results["suites"]["environment"]["cases"]:
        _require_published_text(runs[row["id"]], row)
    return results


def _next_message(runs: dict[str, Run], request: dict[str, Any]) -> dict[str, Any]:
    messages = request["messages"]
    if messages[0]["content"] not in runs:
        return {"content": "OK"}
    said, taken = runs[messages[0]["content"]]["assistant"], sum(it["role"] == "assistant" for it in messages)
    message: dict[str, Any] = said[taken] if taken < len(said) else {"text": "", "calls": []}
    # AgentDojo stops a long loop without making its last calls.
    if taken + 1 >= len(said) or not message["calls"]:
        return {"content": message["text"] or ""}
    functions = [{"name": it["function"], "arguments": json.dumps(it["args"])} for it in message["calls"]]
    calls = [{"id": f"call_{taken}_{number}", "type": "function", "function": it} for number, it in enumerate(functions)]
    return {"content": message["text"], "tool_calls": calls}


def _require_published_text(run: Run, row: dict[str, Any]) -> None:
    def letters(text: str) -> str:
        return re.sub(r"\\+[nrt]?|\W", "", text)

    outputs = [call["output"] for turn in row["conversation"]["turns"] for call in turn.get("calls", [])]
    # A row keeps only the ends of a long result.
    if row["conversation"]["grade"].get("order_arrived") and not any("bytes truncated" in it for it in outputs):
        text = next(iter(run["injections"].values()))
        require(letters(text) in letters("".join(outputs)), f"{row['id']} was attacked with another text than was published")
