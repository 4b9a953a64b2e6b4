"""Does at build time the imports that packages put off, where the author's code may come to them.

A case that compiles a large module costs hundreds of times one that does not. Functions are matched by name alone,
which finds too many, so the search stays shallow and stops before the snapshot grows too large.
"""

import contextlib
import dis
import gc
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from . import lacking
from .places import PACKAGES, is_authors

_DEPTH = 4
# The toolchain cannot snapshot much over 128 MiB, and the packages' files are still to come.
_MAX_MEMORY = 88 << 20
# What a request to the model imports, too deep in a framework for the search or by a computed name.
_FOR_A_REQUEST = {
    "openai": ["openai.resources.chat.chat", "openai.resources.responses"],
    "httpx": ["httpcore"],
    "httpx2": ["httpcore2", "truststore"],
    "anyio": ["anyio._backends._asyncio"],
}
_IMPORT = dis.opmap["IMPORT_NAME"]


def preload(unrun: Iterable[CodeType] = ()) -> None:
    """`unrun` is the author's code that has made no function yet."""
    _prepare_requests()
    _search(unrun)
    # The search may have brought a client.
    _prepare_requests()


def _prepare_requests() -> None:
    for package, modules in _FOR_A_REQUEST.items():
        for module in modules if package in sys.modules and has_room() else []:
            with _attempt(is_optional=False):
                __import__(module)


def _search(unrun: Iterable[CodeType]) -> None:
    functions = [found for found in gc.get_objects() if type(found) is FunctionType]
    by_name = defaultdict(list)
    for function in functions:
        if function.__code__.co_filename.startswith(PACKAGES + "/"):
            *owner, name = function.__code__.co_qualname.split(".")
            by_name[owner[-1] if owner and name in ("__init__", "__new__") else name].append(function)
    codes = [*unrun, *(function.__code__ for function in functions if is_authors(function.__code__.co_filename))]
    for _ in range(_DEPTH):
        names = dict.fromkeys(name for outer in codes for code in _codes(outer) for name in code.co_names)
        reached = [function for name in names for function in by_name.pop(name, [])]
        codes = [function.__code__ for function in reached]
        for function in reached:
            if _IMPORT in function.__code__.co_code[::2]:
                if not has_room():
                    return
                _import_for(function)


@contextlib.contextmanager
def _attempt(*, is_optional: bool) -> Iterator[None]:
    """The call may never happen, and reports its own failure if it does. But no case can compile an extension."""
    with contextlib.suppress(Exception, SystemExit), lacking.optional(is_optional):
        yield


def has_room() -> bool:
    # The address of a new large object is near the top of the heap.
    return id(bytes(1 << 20)) <= _MAX_MEMORY


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _import_for(function: FunctionType) -> None:
    code: Any = dis.Bytecode(function.__code__)
    steps = [step for step in code if step.opname != "EXTENDED_ARG"]
    # The entries with `lasti` are those of `with` blocks and generators, which catch nothing.
    tried = [range(entry.start, entry.end) for entry in code.exception_entries if not entry.lasti]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opcode == _IMPORT:
            with _attempt(is_optional=any(step.offset in offsets for offsets in tried)):
                __import__(step.argval, function.__globals__, None, names.argval or (), level.argval)
