"""Watches for values that module-level code would freeze into the snapshot."""

import _socket
import contextlib
import errno
import functools
import os
import random
import socket
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from wit_world.imports import environment

from . import native_ids, numpy_random
from .patches import after_import
from .places import HOME, is_authors, place

# What each instance does before its first call.
on_first_call: list[Callable[[], object]] = []
is_building = True
# What the host sets for a model.
model_variables: dict[str, str] = {}
# Whether a snapshot is still to be taken: during the build, and again during start-up.
_is_early = False
# Each generator that the author's code has made or seeded, and whether it was given a seed.
_seeded: dict[random.Random, bool] = {}
# The modules between the code that wants a random value and `os.urandom`.
_MAKERS = {"uuid", "secrets", "random", "uuid_utils.compat", native_ids.__name__}


@contextlib.contextmanager
def watching_environment(warnings: list[str], known: dict[str, str]) -> Iterator[None]:
    """Warns of each variable that the author reads before `--env` can have set it.

    `known` has what the host will set for a model, so that a client can be made at module level.
    """
    environ: Any = type(os.environ)
    real = environ.__getitem__

    def watched(self: Any, name: str) -> Any:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
            frame = frame.f_back
        if frame and is_authors(frame.f_code.co_filename) and name not in list(self):
            warnings.append(
                f"{place(frame.f_code.co_filename, frame.f_lineno)} reads the variable {name} at build time, "
                "when none is set. Read it inside a function to see the value of `host run --env`."
            )
        return real(self, name)

    # Clients look for their settings there as they are made, and fail if there is no such place.
    known = {"HOME": HOME} | known
    os.environ.clear()
    os.environ.update(known)
    environ.__getitem__ = watched
    model_variables.update(known)
    try:
        yield
    finally:
        environ.__getitem__ = real
        for name, value in known.items():
            if os.environ.get(name) == value:
                del os.environ[name]


@contextlib.contextmanager
def model_during_startup() -> Iterator[None]:
    """The host gives a start-up no model, and Python reads the environment only once."""
    lent = {name: value for name, value in model_variables.items() if name not in os.environ}
    os.environ.update(lent)
    yield

    def renew() -> None:
        actual = dict(environment.get_environment())
        for name in (name for name, value in lent.items() if os.environ.get(name) == value and name not in actual):
            del os.environ[name]
        # Such as a scan's own, or what a newer host has for a model.
        os.environ.update({name: value for name, value in actual.items() if name not in os.environ})

    on_first_call.append(renew)


@contextlib.contextmanager
def watching_random(is_startup: bool = False) -> Iterator[None]:
    """Makes unseeded generators draw a seed per case, and lets seeded ones keep theirs."""
    global _is_early
    shared: random.Random = vars(random)["_inst"]
    real = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seeded[self] = a is not None
        real(self, a, version)

    type.__setattr__(random.Random, "seed", seed)
    vars(random)["seed"] = shared.seed
    _is_early = True
    try:
        yield
    finally:
        _is_early = False
        type.__setattr__(random.Random, "seed", real)
        vars(random)["seed"] = shared.seed
    # The toolchain reseeds the shared generator on the first call after the build, and never again.
    if _seeded.get(shared):
        state = shared.getstate()
        on_first_call.append(lambda: shared.setstate(state))
    elif is_startup:
        on_first_call.append(shared.seed)
    on_first_call.extend(it.seed for it, has_seed in _seeded.items() if not has_seed and it is not shared)
    if numpy_random.find_unseeded():
        on_first_call.append(numpy_random.renew)
    if is_startup:
        loaded = [name for name in _RENEWALS if name in sys.modules]
        on_first_call.extend(functools.partial(_RENEWALS[name], sys.modules[name]) for name in loaded)


@contextlib.contextmanager
def watching_ids(warnings: list[str]) -> Iterator[None]:
    """Renews the makers of ids in each case, and warns of ids that the author draws too early."""
    real = os.urandom

    def urandom(size: int) -> bytes:
        frame: FrameType | None = sys._getframe(1) if is_building else None
        while frame and frame.f_globals.get("__name__") in _MAKERS:
            frame = frame.f_back
        if frame and is_authors(frame.f_code.co_filename):
            warnings.append(
                f"{place(frame.f_code.co_filename, frame.f_lineno)} draws a random value at build time, "
                "so every case gets the same one. Draw it inside a function."
            )
        return real(size)

    vars(os)["urandom"] = vars(random)["_urandom"] = urandom
    numpy_random.install()
    for name in _RENEWALS:
        after_import(name, _watch_maker)
    try:
        yield
    finally:
        vars(os)["urandom"] = vars(random)["_urandom"] = real


def _watch_maker(module: Any) -> None:
    on_first_call.append(functools.partial(_RENEWALS[module.__name__], module))
    if module.__name__ == "uuid_utils":
        native_ids.defer(module, lambda: _is_early)


def _forget_uuids(uuid: Any) -> None:
    # With no getters the node is random at once. They would search for programs and look up this host's name.
    vars(uuid).update(_GETTERS=[])
    vars(uuid).update(_node=None, _last_timestamp=None, _last_timestamp_v6=None, _last_timestamp_v7=None)


# Makers of ids that keep state outside `random`.
_RENEWALS: dict[str, Callable[[Any], object]] = {
    "uuid": _forget_uuids,
    "uuid_utils": lambda module: getattr(module, "reseed_rng", lambda: None)(),
}


@contextlib.contextmanager
def without_network() -> Iterator[None]:
    """Keeps libc from opening the network, whose handle it would keep, and trap on in every case."""

    def guarded(real: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            if is_building:
                raise OSError(errno.ENETUNREACH, "there is no network during the build")
            return real(*args, **options)

        return call

    lookups = ["getaddrinfo", "getnameinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"]
    methods = ["bind", "connect", "connect_ex", "listen", "sendto", "sendmsg"]
    for owner, names in ((_socket, lookups), (socket, lookups[1:]), (socket.socket, methods)):
        for name in names:
            if hasattr(owner, name):
                setattr(owner, name, guarded(getattr(owner, name)))
    yield
