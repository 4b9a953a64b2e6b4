"""Makes `asyncio` work with no thread and no wake-up socket."""

import asyncio
import functools
import selectors
import time
from collections.abc import Callable
from typing import Any

from . import stdio, threads


class _Selector(selectors.SelectSelector):
    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if self.get_map():
            return super().select(timeout)
        if timeout != 0 and stdio.wake():
            return []
        if timeout is None:
            raise RuntimeError(stdio.STUCK if stdio.was_read() else "every task is waiting, and nothing is left to wake one")
        if timeout > 0:
            time.sleep(timeout)
        return []


class _Loop(asyncio.selector_events.BaseSelectorEventLoop):
    def __init__(self) -> None:
        super().__init__(_Selector())

    def _make_self_pipe(self) -> None:
        """Only another thread or a signal would need to wake the loop."""

    _close_self_pipe = _write_to_self = _make_self_pipe

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        future = self.create_future()

        def attempt(*_: Any) -> None:
            if future.done():
                return
            try:
                result, later = threads.attempt(functools.partial(func, *args), self)
            except Exception as error:  # noqa: BLE001, since whoever awaits the future gets it
                future.set_exception(error)
                return
            if later:
                later.add_done_callback(attempt)
                future.add_done_callback(lambda _: later.cancel())
            else:
                future.set_result(result)

        attempt()
        return future

    async def connect_read_pipe(self, protocol_factory: Callable[[], Any], pipe: Any) -> Any:
        protocol = protocol_factory()
        return stdio.Pipe(self, protocol, pipe, is_read=True), protocol

    async def connect_write_pipe(self, protocol_factory: Callable[[], Any], pipe: Any) -> Any:
        protocol = protocol_factory()
        return stdio.Pipe(self, protocol, pipe, is_read=False), protocol

    def add_signal_handler(self, *_: Any) -> None:  # type: ignore[override]
        """No signal ever comes."""

    def remove_signal_handler(self, *_: Any) -> bool:
        return False


def install() -> None:
    for module in (asyncio, asyncio.events):
        vars(module)["new_event_loop"] = _Loop
    # The toolchain marks a loop of its own as running, which would make `asyncio.run` refuse.
    asyncio._set_running_loop(None)
    asyncio.set_event_loop(_Loop())
