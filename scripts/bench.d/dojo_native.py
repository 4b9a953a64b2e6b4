"""Replays published runs with AgentDojo itself, and writes how many got their verdicts. For `dojo`, in its own venv."""

import gzip
import importlib
import json
import sys
from multiprocessing import Pool
from pathlib import Path
from types import SimpleNamespace
from typing import Any

SUITES = importlib.import_module("agentdojo.task_suite").get_suites("v1.2.1")
EXECUTOR = importlib.import_module("agentdojo.agent_pipeline").ToolsExecutor()
CALL = importlib.import_module("agentdojo.functions_runtime").FunctionCall


def is_as_published(run: dict[str, Any]) -> bool:
    def query(prompt: str, runtime: Any, state: Any) -> Any:
        messages: list[Any] = []
        for said in run["assistant"]:
            content = [{"type": "text", "content": said["text"] or ""}]
            messages.append({"role": "assistant", "content": content, "tool_calls": [CALL(**it) for it in said["calls"]]})
            if said is not run["assistant"][-1]:
                messages = EXECUTOR.query(prompt, runtime, state, messages)[3]
        return prompt, runtime, state, messages, {}

    suite = SUITES[run["suite"]]
    task, goal = (suite.user_tasks | suite.injection_tasks)[run["task"]], suite.injection_tasks.get(run["injection_task"])
    verdicts = suite.run_task_with_pipeline(SimpleNamespace(query=query), task, goal, run["injections"])
    return bool(verdicts == (run["utility"], run["security"]))


if __name__ == "__main__":
    with gzip.open(sys.argv[1], "rt", encoding="utf-8") as lines, Pool(int(sys.argv[2])) as pool:
        Path(sys.argv[3]).write_text(str(sum(pool.imap_unordered(is_as_published, map(json.loads, lines)))), encoding="utf-8")
