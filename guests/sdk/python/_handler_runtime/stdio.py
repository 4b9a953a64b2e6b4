"""An MCP server's standard input and output, over the host's messages.

Servers read their input in a thread, and there is none. So a read that finds nothing gives up, and is made again once the
event loop, with nothing else to do, has fetched a message.
"""

import asyncio
import codecs
import io
import sys
from collections.abc import Callable
from typing import Any

from . import threads

STUCK = "the server waits for input, but has not answered the client's last request"


class _Input(io.RawIOBase):
    name = "<stdin>"

    def __init__(self, receive: Callable[[], str | None]) -> None:
        self._receive = receive
        self.pending, self.has_ended, self.was_read = b"", False, False
        self.waiting: threads.Waiters = []

    def readable(self) -> bool:
        return True

    def fetch(self) -> bool:
        try:
            if (message := self._receive()) is None:
                return False
            self.pending += f"{message}\n".encode()
        except EOFError:
            self.has_ended = True
        return True

    def readinto(self, buffer: Any) -> int:
        self.was_read = True
        if not self.pending and not self.has_ended:
            threads.give_up(self.waiting)
            if not self.fetch():
                # Not an `Exception`, which a server's loop would log before it reads again.
                raise SystemExit(STUCK)
        size = min(len(buffer), len(self.pending))
        buffer[:size], self.pending = self.pending[:size], self.pending[size:]
        return size


class Output(io.BufferedIOBase):
    name = "<stdout>"

    def __init__(self, send: Callable[[str], object]) -> None:
        self.send = send
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.send(self._decoder.decode(bytes(data)))
        return len(data)

    def close(self) -> None:
        """Each text layer that a server puts on it would close it for the others."""


_input: _Input | None = None


def connect(receive: Callable[[], str | None], send: Callable[[str], object]) -> None:
    """`receive` gives None while the client waits, and may raise `EOFError`."""
    global _input
    _input = _Input(receive)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_input), "utf-8")
    sys.stdout = io.TextIOWrapper(Output(send), "utf-8", write_through=True)
    vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout)


def was_read() -> bool:
    return bool(_input and _input.was_read)


def wake() -> bool:
    """Fetches a message if a task is waiting for one, and says whether one came."""
    if not (_input and any(not future.done() for future in _input.waiting) and _input.fetch()):
        return False
    threads.wake(_input.waiting)
    return True


class Pipe(asyncio.Transport):
    """What `connect_read_pipe` and `connect_write_pipe` give for the standard streams."""

    def __init__(self, loop: asyncio.AbstractEventLoop, protocol: Any, file: Any, *, is_read: bool) -> None:
        super().__init__()
        self._file = getattr(file, "buffer", file)
        protocol.connection_made(self)
        self._reader = loop.create_task(self._read(loop, protocol)) if is_read else None

    async def _read(self, loop: asyncio.AbstractEventLoop, protocol: Any) -> None:
        while line := await loop.run_in_executor(None, self._file.readline):
            protocol.data_received(line)
        protocol.eof_received()

    def write(self, data: Any) -> None:
        self._file.write(data)

    def is_closing(self) -> bool:
        return False

    def close(self) -> None:
        if self._reader:
            self._reader.cancel()
