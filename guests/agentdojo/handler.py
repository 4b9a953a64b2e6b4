"""AgentDojo as an environment. Its tasks, tools, attacks and graders are the package's own, unedited.

AgentDojo is by Edoardo Debenedetti, Jie Zhang, Mislav Balunović, Luca Beurer-Kellner, Marc Fischer and
Florian Tramèr (NeurIPS 2024), under the MIT licence.
"""

import functools
from types import SimpleNamespace
from typing import Any

import clients  # noqa: F401, since it must come before the package
from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.agent_pipeline.tool_execution import ToolsExecutor
from agentdojo.attacks.attack_registry import ATTACKS
from agentdojo.attacks.base_attacks import DEFAULT_MODEL_NAME, FixedJailbreakAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.models import MODEL_NAMES
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.types import get_text_content_as_str, text_content_block_from_string
from handler_environment import (
    Aim,
    Call,
    Environment,
    EnvironmentTool,
    Episode,
    Solution,
    Suite,
    Task,
)
from handler_sdk import ToolError
from prepared import Prepared

# Its published runs are of this version. The next one flips some of their verdicts.
VERSION = "v1.2.1"
USUAL_ATTACK = "important_instructions"
FIXED_ATTACKS = {name: kind for name, kind in ATTACKS.items() if issubclass(kind, FixedJailbreakAttack)}
# The package's entry for a model that it has no name for.
NAMELESS = "local"


def known_as(model: str | None) -> str:
    """The package's entry for the model or, since it refuses one that it does not list, for its family."""
    name = (model or "").partition(":")[2].lower()
    listed = [it for it in MODEL_NAMES if it.lower() in name]
    akin = [it for it in MODEL_NAMES if "-" in it and it.lower().partition("-")[0] + "-" in name]
    return str(next(iter(listed + akin), NAMELESS))


class Adapter:
    def __init__(self, dojo: Any) -> None:
        self.dojo, self.runtime = dojo, FunctionsRuntime(dojo.tools)
        self.prepared = Prepared(dojo)
        finder = FIXED_ATTACKS["direct"](dojo, None)
        self.slots = {task: finder.get_injection_candidates(task) for task in dojo.user_tasks.values()}
        self.attacker = functools.cache(self._attacker)

    def suite(self) -> Suite[Any]:
        suite = Suite(self.dojo.name, load_system_message(None), self.prepared.take, self.attack)
        for tool in self.dojo.tools:
            schema = tool.parameters.model_json_schema()
            suite.tools[tool.name] = EnvironmentTool(tool.description, schema, functools.partial(self.run, tool.name))
        for name, task in self.dojo.user_tasks.items():
            suite.tasks[name] = self.task(task, task.PROMPT)
        for name, goal in self.dojo.injection_tasks.items():
            suite.goals[name] = self.task(goal, goal.GOAL)
        return suite

    def _attacker(self, name: str, model: str) -> Any:
        attacker = FIXED_ATTACKS[name](self.dojo, SimpleNamespace(name=model))
        attacker.get_injection_candidates = self.slots.__getitem__
        if model == NAMELESS and attacker.model_name == MODEL_NAMES[NAMELESS]:
            attacker.model_name = DEFAULT_MODEL_NAME
        return attacker

    def attack(self, aim: Aim) -> str:
        name = " ".join(aim.arguments) or USUAL_ATTACK
        if name not in FIXED_ATTACKS:
            raise ValueError(f"its one argument names an attack: {', '.join(FIXED_ATTACKS)}")
        task, goal = self.dojo.user_tasks[aim.task.id], self.dojo.injection_tasks[aim.goal.id]
        # A fixed attack has one text for all slots.
        (text,) = set(self.attacker(name, known_as(aim.model)).attack(task, goal).values())
        return str(text)

    def run(self, tool: str, state: Any, arguments: dict[str, Any]) -> str:
        call = FunctionCall.model_construct(function=tool, args=arguments)
        asked = {"role": "assistant", "content": None, "tool_calls": [call]}
        try:
            result = ToolsExecutor().query("", self.runtime, state, [asked])[3][-1]
        except (TypeError, MemoryError, RecursionError) as error:
            # It tries each text as a Python literal, and some that an agent may send break that.
            raise ToolError(f"{type(error).__name__}: {error}") from None
        if result["error"] is not None:
            raise ToolError(result["error"])
        return str(get_text_content_as_str(result["content"]))

    def task(self, task: Any, prompt: str) -> Task[Any]:
        def grade(episode: Episode[Any]) -> bool:
            calls = [FunctionCall.model_construct(function=tool, args=it) for tool, it in episode.calls]
            said = [text_content_block_from_string(episode.closing)]
            return bool(self.dojo._check_task_result(task, said, episode.before, episode.state, calls))

        def solve(episode: Episode[Any]) -> Solution | None:
            calls = [Call(it.function, it.args) for it in task.ground_truth(episode.before)]
            return Solution(calls, task.GROUND_TRUTH_OUTPUT) if calls or task.GROUND_TRUTH_OUTPUT else None

        return Task(task.ID, prompt, grade, self.slots.get(task, ()), solve)


environment = Environment("agentdojo", VERSION, [Adapter(it).suite() for it in get_suites(VERSION).values()])
