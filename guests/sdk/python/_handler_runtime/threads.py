"""Runs at once what would go to a pool of threads, since no thread can start."""

import asyncio
import contextvars
import sys
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from .patches import after_import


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
        return contextvars.copy_context().run(run_inline, function, *args)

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

    thread.start, thread.join = start, join
    thread.is_alive = lambda self: vars(self).get("_is_waiting") or real_is_alive(self)


def install() -> None:
    after_import("threading", _patch_threading)
    after_import("concurrent.futures.thread", lambda module: setattr(module.ThreadPoolExecutor, "submit", _submit))
    after_import("anyio._backends._asyncio", _patch_anyio)
