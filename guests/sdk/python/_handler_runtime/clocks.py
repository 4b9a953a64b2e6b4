"""Shows module-level code the time at which every case starts, and not that of the build."""

import contextlib
import datetime
import functools
import gc
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from . import snapshot

# 2025-01-01T00:00:00Z, as the host's clock has it.
_START_NS = 1_735_689_600 * 10**9
# The first looks at the clock take no time, so that no case starts before them. Later ones do, so that a busy wait ends.
_FREE_LOOKS, _STEP_NS = 10_000, 10_000
_looks = _slept_ns = 0


def _elapsed_ns() -> int:
    global _looks
    _looks += 1
    return _slept_ns + max(0, _looks - _FREE_LOOKS) * _STEP_NS


def _now() -> float:
    return (_START_NS + _elapsed_ns()) / 1e9


def _sleep(seconds: float) -> None:
    global _slept_ns
    _slept_ns += int(seconds * 1e9)


def _convert(real: Callable[[float], Any], seconds: float | None = None) -> Any:
    return real(_now() if seconds is None else seconds)


class _Early:
    """Stands in for a built-in until the snapshot. A module that has imported it by name keeps it afterwards."""

    def __init__(self, real: Callable[..., Any], early: Callable[..., Any]) -> None:
        self._real, self._early, self.__name__ = real, early, real.__name__

    def __call__(self, *args: Any, **options: Any) -> Any:
        return (self._early if snapshot.is_building else self._real)(*args, **options)


# The interpreter's caches may still point to these.
_methods: list[Any] = []


@contextlib.contextmanager
def at_the_start() -> Iterator[None]:
    real = dict(vars(time))
    functions: dict[str, Callable[..., Any]] = {
        "time": _now,
        "time_ns": lambda: _START_NS + _elapsed_ns(),
        "sleep": _sleep,
        "strftime": lambda form, *when: real["strftime"](form, *when or [time.localtime()]),
        **dict.fromkeys(["monotonic", "perf_counter"], lambda: _elapsed_ns() / 1e9),
        **dict.fromkeys(["monotonic_ns", "perf_counter_ns"], _elapsed_ns),
    }
    for name in ("gmtime", "localtime", "ctime"):
        functions[name] = functools.partial(_convert, real[name])
    # These ask the clock from C, and their classes are closed to `setattr`.
    dates, moments = (gc.get_referents(vars(kind))[0] for kind in (datetime.date, datetime.datetime))
    methods: list[tuple[dict[str, Any], str, Callable[..., Any]]] = [
        (dates, "today", lambda kind: kind.fromtimestamp(_now())),
        (moments, "now", lambda kind, *zone, **named: kind.fromtimestamp(_now(), *zone, **named)),
        (moments, "utcnow", lambda kind: kind.fromtimestamp(_now(), datetime.UTC).replace(tzinfo=None)),
    ]
    originals = [(owner, name, owner[name]) for owner, name, _ in methods]
    for owner, name, early in methods:
        owner[name] = classmethod(_Early(owner[name], early))
        _methods.append(owner[name])
    vars(time).update({name: _Early(real[name], early) for name, early in functions.items()})
    sys._clear_internal_caches()
    try:
        yield
    finally:
        vars(time).update({name: real[name] for name in functions})
        for owner, name, original in originals:
            owner[name] = original
        sys._clear_internal_caches()
