"""Runs at once what would go to a pool of threads, since no thread can start."""

import asyncio
import contextvars
import sys
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from .patches import after_import

Waiters = list[asyncio.Future[None]]
# After so many timed waits in vain, a function is taken for a watchdog.
_MAX_WAITS = 50
# How often the function that stands in for a thread of the event loop's has waited, while there is one.
_waits: int | None = None


class _BlockedError(BaseException):
    """Unwinds a function that waits for what only the event loop can bring."""

    def __init__(self, waiters: Waiters) -> None:
        self.waiters = waiters


def attempt(function: Callable[[], Any], loop: asyncio.AbstractEventLoop) -> tuple[Any, asyncio.Future[None] | None]:
    """The function's result or, if it gave up, what to wait for before it runs again from its start."""
    global _waits
    before, _waits = _waits, 0
    try:
        return run_inline(function), None
    except _BlockedError as blocked:
        blocked.waiters.append(loop.create_future())
        return None, blocked.waiters[-1]
    finally:
        _waits = before


def give_up(waiters: Waiters) -> None:
    """Returns only if the caller is not part of an attempt."""
    if _waits is not None and not asyncio._get_running_loop():
        raise _BlockedError(waiters)


def wake(waiters: Waiters) -> None:
    while waiters:
        if not (future := waiters.pop(0)).done():
            future.set_result(None)


def run_inline(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """Like a thread, the function sees no running event loop, and may start its own."""
    loop = asyncio._get_running_loop()
    task = asyncio.current_task() if loop else None
    if loop and task:
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        return function(*args, **options)
    finally:
        asyncio._set_running_loop(loop)
        if loop and task:
            asyncio._enter_task(loop, task)


def _submit(pool: Any, function: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
    if pool._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    if "_inline_worker" not in vars(pool):
        pool._inline_worker = pool._create_worker_context()
        pool._inline_worker.initialize()
    future: Future[Any] = Future()
    try:
        future.set_result(run_inline(function, *args, **options))
    except BaseException as error:  # noqa: BLE001, since whoever asks for the result gets it
        future.set_exception(error)
    return future


def _patch_anyio(module: Any) -> None:
    async def run_sync(backend: Any, function: Callable[..., Any], args: tuple[Any, ...], *_: Any, **__: Any) -> Any:
        await backend.checkpoint()
        return await asyncio.get_running_loop().run_in_executor(None, contextvars.copy_context().run, function, *args)

    module.AsyncIOBackend.run_sync_in_worker_thread = classmethod(run_sync)


def _patch_threading(module: Any) -> None:
    """A daemon thread, such as an exporter of traces, is promised no time to run. Here it gets none until joined."""
    thread = module.Thread
    real_start, real_join, real_is_alive = thread.start, thread.join, thread.is_alive

    def start(self: Any) -> None:
        if self.daemon:
            print(f"note: the daemon thread {self.name} runs only if it is joined", file=sys.stderr)
            self._is_waiting = True
        else:
            real_start(self)

    def join(self: Any, timeout: float | None = None) -> None:
        if "_is_waiting" not in vars(self):
            real_join(self, timeout)
        elif self._is_waiting and timeout is None:
            self._is_waiting = False
            run_inline(self.run)

    _patch_event(module.Event)
    thread.start, thread.join = start, join
    thread.is_alive = lambda self: vars(self).get("_is_waiting") or real_is_alive(self)


def _patch_event(event: Any) -> None:
    real_wait, real_set = event.wait, event.set

    def wait(self: Any, timeout: float | None = None) -> Any:
        global _waits
        if _waits is not None and not self.is_set():
            _waits += 1
            if timeout is None or _waits > _MAX_WAITS:
                give_up(vars(self).setdefault("_waiters", []))
        return real_wait(self, timeout)

    def set_(self: Any) -> None:
        real_set(self)
        wake(vars(self).get("_waiters", []))

    event.wait, event.set = wait, set_


def install() -> None:
    after_import("threading", _patch_threading)
    after_import("concurrent.futures.thread", lambda module: setattr(module.ThreadPoolExecutor, "submit", _submit))
    after_import("anyio._backends._asyncio", _patch_anyio)
