"""Plays the shell steps of action.yml as GitHub's runner would, and reads their log as it would."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .support import ROOT, require

_EXPRESSION = re.compile(r"\$\{\{ *(.*?) *\}\}")
_COMMAND = re.compile(r"^\s*::(?P<name>[^: ]+)[^:]*::(?P<value>.*)|##\[(?P<old>[^\] ]+)")


@dataclass
class Played:
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict[str, str] = field(default_factory=dict)

    def commands(self) -> list[str]:
        """The workflow commands that the runner would obey."""
        obeyed, token = [], None
        for found in filter(None, map(_COMMAND.search, self.log.splitlines())):
            name = found["name"] or found["old"]
            if token:
                token = None if name == token else token
            elif name == "stop-commands":
                token = found["value"]
            else:
                obeyed.append(name)
        require(not token, f"the log never lets commands resume:\n{self.log}")
        return obeyed


def play(action: Any, inputs: dict[str, str], workspace: Path, temp: Path, source: Path = ROOT) -> Played:
    """Steps that use another action, which only restore and save the cache, are not played."""
    require(inputs.keys() <= action["inputs"].keys(), f"action.yml lacks one of the inputs {list(inputs)}")
    values = {f"inputs.{name}": inputs.get(name, it.get("default", "")) for name, it in action["inputs"].items()}
    played = Played()

    def fill(text: str) -> str:
        return _EXPRESSION.sub(lambda found: str(values.get(found[1], "")), text)

    with tempfile.TemporaryDirectory() as name:
        script, outputs, summary = (Path(name, file) for file in ("step", "outputs", "summary"))
        summary.touch()
        runner = {
            "GITHUB_ACTION_PATH": str(source),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(summary),
            "RUNNER_TEMP": str(temp),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
        }
        for step in (step for step in action["runs"]["steps"] if "run" in step):
            require("${{" not in step["run"], f"an expression would reach the shell as code in: {step['run']}")
            script.write_text(step["run"], encoding="utf-8")
            outputs.write_bytes(b"")
            env = os.environ | runner | {key: fill(value) for key, value in step["env"].items()}
            shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", str(script)]
            ran = subprocess.run(shell, cwd=workspace, env=env, capture_output=True, text=True, check=False)
            # The runner reads the two streams apart, so stderr may come after all of stdout.
            played.code, played.log = ran.returncode, played.log + ran.stdout + ran.stderr
            for line in outputs.read_text(encoding="utf-8").splitlines():
                key, _, value = line.partition("=")
                values[f"steps.{step['id']}.outputs.{key}"] = value
            if played.code:
                break
        played.summary = summary.read_text(encoding="utf-8")
    played.outputs = {name: fill(output["value"]) for name, output in action["outputs"].items()}
    return played
