"""Finds functions that are named like a handler's, but that the host would never call."""

import difflib
import inspect
import re

from .places import is_authors


def strays(handler: object, known: list[str]) -> list[str]:
    """A sentence or two about each such function of a module or an instance."""
    notes = []
    for name in dir(handler):
        if name not in known and re.match(r"(detect|scan|judge)[_A-Z]", name) and _is_own_function(handler, name):
            close = difflib.get_close_matches(name, known, n=1, cutoff=0.7)
            advice = f"Did you mean `{close[0]}`?" if close else "If it is a helper, start its name with `_`."
            notes.append(f"`{name}` is not a function that the host calls. {advice}")
    return notes


def _is_own_function(handler: object, name: str) -> bool:
    """What comes from a package, such as `tokenize.detect_encoding`, is no slip of the author's."""
    function = inspect.unwrap(inspect.getattr_static(handler, name, lambda: None))
    return inspect.isfunction(function) and is_authors(function.__code__.co_filename)
