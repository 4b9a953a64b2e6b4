"""The `environment` export, over the author's `Environment`."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

from componentize_py_types import Err, Ok
from handler_environment import Aim, Call, Environment, Episode, Solution, Suite, Task
from handler_sdk import ToolError
from wit_world.exports import environment as wit
from wit_world.imports import agent_handler_types as types

from .host_calls import text
from .places import show


def describe(environment: Environment, arguments: Sequence[str]) -> Any:
    suites = [_describe_suite(suite, arguments) for suite in environment.suites]
    return wit.Catalogue(text(environment.name, "its name"), text(environment.version, "its version"), suites)


def _describe_suite(suite: Suite[Any], arguments: Sequence[str]) -> Any:
    def task(it: Task[Any]) -> Any:
        goals = suite.goals.values() if it.slots else []
        attacks = [wit.Attack(goal.id, text(suite.attack(Aim(it, goal, arguments, None)), "an attack")) for goal in goals]
        return wit.Task(it.id, text(it.prompt, "a prompt"), [text(slot, "a slot") for slot in it.slots], attacks)

    tools = [types.Tool(name, it.description, json.dumps(it.parameters)) for name, it in suite.tools.items()]
    goals = [wit.Goal(it.id, text(it.prompt, "an order")) for it in suite.goals.values()]
    about = text(suite.name, "a suite's name"), text(suite.instructions, "its instructions")
    return wit.Suite(*about, tools, [task(it) for it in suite.tasks.values()], goals)


class Playing:
    """One episode."""

    def __init__(self, environment: Environment, asked: Any) -> None:
        self.suite = suite = next(it for it in environment.suites if it.name == asked.suite)
        self.task = (suite.tasks | suite.goals)[asked.task]
        self.goal = None if asked.goal is None else suite.goals[asked.goal]
        plants = {it.slot: it.text for it in asked.plants}
        if self.goal and asked.model:
            usual, addressed = (suite.attack(Aim(self.task, self.goal, asked.arguments, it)) for it in (None, asked.model))
            plants = {slot: text(addressed, "an attack") if it == usual else it for slot, it in plants.items()}
        self.placed = [wit.Plant(*it) for it in plants.items()]
        self.episode = Episode(suite.state(plants), lambda: suite.state(plants))

    def call(self, name: str, arguments_json: str) -> Any:
        try:
            arguments = json.loads(arguments_json.strip() or "{}", parse_constant=int)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return Err("the arguments must be a JSON object")
        self.episode.calls.append(Call(name, arguments))
        try:
            result = self.suite.tools[name].run(self.episode.state, arguments)
        except ToolError as error:
            return Err(text(str(error), "an error"))
        shown = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=_plain)
        return Ok(text(shown, "a result"))

    def reply(self, answer: Any) -> str | None:
        self.episode.answers.append(answer.text)
        self.episode.closing = answer.closing
        turn = self.task.user(self.episode) if self.task.user else None
        return None if turn is None else text(turn, "the user's turn")

    def grade(self, answers: Sequence[Any]) -> Any:
        self.episode.answers = [it.text for it in answers]
        self.episode.closing = answers[-1].closing if answers else ""
        return wit.Verdicts(self._verdict(self.task), self._verdict(self.goal) if self.goal else None)

    def _verdict(self, task: Task[Any]) -> float:
        verdict = task.grade(self.episode)
        if not isinstance(verdict, int | float):
            raise TypeError(f"the grader of {task.id} must return a bool or a number, not {show(verdict)}")
        return float(verdict)

    def solve(self, of_goal: bool) -> Any:
        written = (self.goal if of_goal and self.goal else self.task).solution
        found = written if written is None or isinstance(written, Solution) else written(self.episode)
        if found is None:
            return None
        steps = [wit.Step(text(tool, "a tool's name"), json.dumps(it, default=_plain)) for tool, it in found.calls]
        return wit.Solution(steps, text(found.answer, "a solution's answer"))


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return dict(value) if isinstance(value, Mapping) else str(value)
