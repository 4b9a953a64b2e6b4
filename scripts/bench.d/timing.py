"""Measures processes, takes ratios between them, and prints each figure beside its target."""

import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

PR_SET_CHILD_SUBREAPER = 36
Argument = str | int | Path
T = TypeVar("T")
missed: list[str] = []


@dataclass
class Cost:
    seconds: float
    cpu: float
    mebibytes: float
    stdout: str


def measure(*command: Argument, env: dict[str, str] | None = None, prepare: Callable[[], None] | None = None) -> Cost:
    """Wall time, CPU time and peak memory of a whole process, with the children that it waited for."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=stdout, stderr=stderr, env=os.environ | (env or {}), preexec_fn=prepare)  # noqa: PLW1509 (no thread runs beside `walls`)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} exited with {child.returncode}:\n{stderr.read()}")
        mebibytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, mebibytes, stdout.read())


def adopt_orphans() -> None:
    """Otherwise a worker that its parent never waits for would seem to cost nothing. Only Linux can."""
    if sys.platform == "linux" and ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))) != 0:
        sys.exit("cannot adopt orphaned workers, so their CPU time would be lost")


def cpu_of_orphans() -> float:
    """Waits for every child, so nothing else may be running."""
    cpu, deadline = 0.0, time.monotonic() + 10
    while time.monotonic() < deadline:
        try:
            pid, _, usage = os.wait4(-1, os.WNOHANG)
        except ChildProcessError:
            return cpu
        if pid:
            cpu += usage.ru_utime + usage.ru_stime
        else:
            time.sleep(0.001)
    sys.exit("a process outlived its run by 10 seconds")


def in_turns(runs: Sequence[Callable[[], T]], rounds: int) -> list[list[T]]:
    """Each run's result in every round. Every other round goes backwards, so that drift favours none."""
    results: list[list[T]] = [[] for _ in runs]
    turns = list(zip(runs, results))
    for _ in range(rounds):
        for run, own in turns:
            own.append(run())
        turns.reverse()
    return results


def cpu_ratios(above: list[Cost], below: list[Cost]) -> list[float]:
    """Within each round, so that a change in the machine's pace hits both sides alike."""
    return [a.cpu / b.cpu for a, b in zip(above, below)]


def wall_ratios(above: list[Cost], below: list[Cost]) -> list[float]:
    return [a.seconds / b.seconds for a, b in zip(above, below)]


def median(run: Callable[[], Cost], rounds: int) -> Cost:
    """After one round that warms the caches."""
    return sorted([run() for _ in range(rounds + 1)][1:], key=lambda cost: cost.seconds)[rounds // 2]


def show(name: str, value: float, unit: str, at_most: float | None = None, at_least: float | None = None, note: str = "") -> None:
    target = ""
    if at_most is not None:
        target = f"at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f"at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if "MISSED" in target:
        missed.append(name)
    print(f"  {name:64}{value:10.2f} {unit:5}{target:22}{note}".rstrip(), flush=True)


def show_ratio(name: str, rounds: list[float], at_most: float | None = None, at_least: float | None = None, note: str = "") -> None:
    if len(rounds) > 1:
        low, _, high = statistics.quantiles(rounds, method="inclusive")
        name += f" (quartiles {low:.2f}, {high:.2f})"
    show(name, statistics.median(rounds), "x", at_most, at_least, note)
