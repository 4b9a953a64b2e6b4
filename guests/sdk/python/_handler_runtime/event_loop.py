"""Makes `asyncio` work with no thread and no wake-up socket."""

import asyncio
import selectors
import time
from collections.abc import Callable
from typing import Any

from .threads import run_inline


class _Selector(selectors.SelectSelector):
    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if self.get_map():
            return super().select(timeout)
        if timeout is None:
            raise RuntimeError("every task is waiting, and nothing is left to wake one")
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
        try:
            future.set_result(run_inline(func, *args))
        except Exception as error:  # noqa: BLE001, since whoever awaits the future gets it
            future.set_exception(error)
        return future


def install() -> None:
    for module in (asyncio, asyncio.events):
        vars(module)["new_event_loop"] = _Loop
    # The toolchain marks a loop of its own as running, which would make `asyncio.run` refuse.
    asyncio._set_running_loop(None)
    asyncio.set_event_loop(_Loop())
