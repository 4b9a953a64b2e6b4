"""Objects in the place of modules that cannot load here.

They can be imported from, subclassed and named in annotations. To call one, or to ask for its value, is to use it. That
ends the case as a fault of the set-up, whatever the code would catch.
"""

import functools
import re
import sys
import typing
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from wit_world.imports import setup

from . import reports, snapshot
from .places import describe_place, frames, is_authors

_EXCEPTION = re.compile(r"(Error|Exception|Warning|\.(exceptions|errors)\.[A-Z]\w*)$")
_OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "xor", "lshift", "rshift"]
# Another stand-in cannot be the answer to these.
_VALUES = ["bool", "iter", "len", "contains", "int", "float", "index", "bytes", "str", "fspath", "lt", "le", "gt", "ge"]
_VALUES += ["enter", "exit", "aenter", "aexit", "aiter", "await"]


@dataclass(frozen=True)
class Lack:
    """A package or a standard module that cannot load."""

    name: str
    # The rest of a sentence that starts "It needs NAME, ".
    why: str
    version: str = ""
    # The paths at which its own files start.
    homes: tuple[str, ...] = field(default=(), compare=False)


class LackError(ModuleNotFoundError):
    def __init__(self, lack: Lack, message: str, name: str) -> None:
        super().__init__(message, name=name)
        self.lack = lack


# What the author's code used during the build, which fails even if it caught the error.
used_early: list[str] = []
# Whether the author's modules count as packages do, as those of a server that is not edited for the sandbox.
is_author_lenient = False


def _is_importing() -> bool:
    """Whether a package is being imported, and so only sets up what may never be used."""
    for frame in frames():
        is_own, is_module = is_authors(frame.f_code.co_filename), frame.f_code.co_name == "<module>"
        if is_own and not is_author_lenient:
            return False
        if is_module:
            return frame.f_globals.get("__name__") not in ("__main__", __package__)
    return False


def _use(path: str, lack: Lack) -> NoReturn:
    message = f"{describe_place()} uses `{path}`, and so needs {lack.name}, {lack.why}"
    if not _is_importing():
        if snapshot.is_building:
            used_early.append(message)
        elif not reports.is_scanned():
            setup.lacks(message)
        # A scan goes on to the other tools.
        print(message, file=sys.stderr)
    raise LackError(lack, message, path)


def _derive(path: str, lack: Lack) -> Any:
    """What an operation on a stand-in gives."""
    return _object(path, lack) if _is_importing() else _use(path, lack)


class StandIn:
    def __init__(self, path: str, lack: Lack) -> None:
        vars(self).update(_stands_for=(path, lack), __name__=path.rpartition(".")[2], __qualname__=path)

    def __getattr__(self, name: str) -> Any:
        path, lack = vars(self)["_stands_for"]
        if name == "__version__" and lack.version:
            return lack.version
        # Libraries ask for private names to learn what kind of object they have.
        if name.startswith("__") or (name.startswith("_") and not isinstance(self, ModuleType)):
            raise AttributeError(name)
        return _object(f"{path}.{name}", lack)

    def __repr__(self) -> str:
        return f"<stand-in for {self._stands_for[0]}>"


class _Module(StandIn, ModuleType):
    pass


class _Object(StandIn):
    def __call__(self, *_: Any, **__: Any) -> Any:
        return _derive(*self._stands_for)

    def __getitem__(self, _: Any) -> Any:
        """As in `NDArray[float]`, unless this is what a call gave."""
        return self

    def __or__(self, other: Any) -> Any:
        return typing.Union[self, other]  # noqa: UP007

    __ror__ = __or__

    def __instancecheck__(self, _: Any) -> bool:
        return False

    __subclasscheck__ = __instancecheck__

    def __deepcopy__(self, _: Any) -> Any:
        return self

    def __mro_entries__(self, _: Any) -> tuple[type]:
        path, lack = self._stands_for

        def new(_: type, *__: Any, **___: Any) -> Any:
            return _derive(path, lack)

        return (type(self.__name__, (), {"__new__": new, "__init_subclass__": lambda *_, **__: None}),)

    def __get_pydantic_core_schema__(self, *_: Any) -> dict[str, str]:
        return {"type": "any"}


for _name in ["neg", "invert", "setitem", *_OPERATORS, *(f"r{it}" for it in _OPERATORS)]:
    setattr(_Object, f"__{_name}__", _Object.__call__)
for _name in _VALUES:
    setattr(_Object, f"__{_name}__", lambda self, *_: _use(*self._stands_for))


@functools.cache
def _object(path: str, lack: Lack) -> Any:
    if _EXCEPTION.search(path):
        return type(path.rpartition(".")[2], (Warning if path.endswith("Warning") else Exception,), {})
    return _Object(path, lack)


@functools.cache
def module(name: str, lack: Lack) -> ModuleType:
    made = _Module(name, lack)
    vars(made).update(__name__=name, __spec__=ModuleSpec(name, None, is_package=True), __path__=[], __all__=[])
    return made


def lack_of(value: object) -> Lack | None:
    return vars(value)["_stands_for"][1] if issubclass(type(value), StandIn) else None
