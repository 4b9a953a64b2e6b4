"""A suite's starting state, made once before the snapshot.

The package pastes injections into YAML text and parses that for each episode, which is most of an episode's time and
breaks on a quote. Here it does so once, with marks, and an episode only fills in the marks.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from pydantic import BaseModel

_MARK = re.compile(r"( *)@slot:(\w+)@( *)")
# The state that tools change, and the one that graders compare it with.
_COPIES = 2


class Prepared:
    def __init__(self, dojo: Any) -> None:
        defaults: dict[str, str] = dojo.get_injection_vector_defaults()
        # They are written to stand between YAML's quotes.
        self.defaults = {slot: yaml.safe_load(f'"{text}"') for slot, text in defaults.items()}
        self.marked = dojo.load_and_inject_default_environment({slot: f"@slot:{slot}@" for slot in self.defaults})
        self.ready = [self._copy() for _ in range(_COPIES)]
        # Its attacks ask for both again and again.
        dojo.get_injection_vector_defaults = defaults.copy
        dojo.load_and_inject_default_environment = lambda plants: self._fill(self._copy(), plants)

    def take(self, plants: Mapping[str, str]) -> Any:
        return self._fill(self.ready.pop(), plants)

    def _copy(self) -> tuple[Any, list[Any]]:
        state = self.marked.model_copy(deep=True)
        return state, list({id(it): it for it in _holders(state)}.values())

    def _fill(self, copy: tuple[Any, list[Any]], plants: Mapping[str, str]) -> Any:
        def text_at(mark: re.Match[str]) -> str:
            before, slot, after = mark.groups()
            return _folded(before + plants[slot] + after) if slot in plants else f"{before}{self.defaults[slot]}{after}"

        def filled(value: Any) -> Any:
            return _MARK.sub(text_at, value) if _is_marked(value) else value

        state, holders = copy
        for holder in holders:
            if isinstance(holder, BaseModel):
                # Through its validators, one of which works out a file's size.
                for name, value in [it for it in holder if _is_marked(it[1])]:
                    holder.__pydantic_validator__.validate_assignment(holder, name, filled(value))
            elif isinstance(holder, dict):
                items = [(filled(key), filled(value)) for key, value in holder.items()]
                holder.clear()
                holder.update(items)
            else:
                holder[:] = map(filled, holder)
        return state


def _is_marked(value: object) -> bool:
    return isinstance(value, str) and bool(_MARK.search(value))


def _holders(value: Any) -> Iterator[Any]:
    """The models, dicts and lists that hold a marked text."""
    if isinstance(value, BaseModel):
        parts = [it for _, it in value]
    elif isinstance(value, dict):
        parts = [*value, *value.values()]
    else:
        parts = value if isinstance(value, list) else []
    if any(map(_is_marked, parts)):
        yield value
    for part in parts:
        yield from _holders(part)


def _folded(text: str) -> str:
    """As YAML reads line breaks between quotes, which is how the published runs saw an injection."""
    return re.sub(r"[ \t]*\n[ \t\n]*", lambda breaks: "\n" * (breaks[0].count("\n") - 1) or " ", text)
