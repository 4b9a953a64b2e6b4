"""What the kernel's protections add to start-up and to a case."""

import ctypes
import platform
import statistics
import struct
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from harness import RATIO_ROUNDS, Bench
from timing import Cost, cpu_ratios, in_turns, measure, show, show_ratio

PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 22, 38
# `landlock_create_ruleset` and `seccomp`.
WALL_CALLS = {"x86_64": (444, 317), "aarch64": (444, 277)}


def refuse(calls: Sequence[int]) -> None:
    """Has the system refuse these calls to this process and its children, as a container may."""
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    allowed, not_permitted = 0x7FFF_0000, 0x0005_0001
    tests = [step for call in calls for step in ((jump_if_equal, 0, 1, call), (give, 0, 0, not_permitted))]
    steps = [(load_number, 0, 0, 0), *tests, (give, 0, 0, allowed)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    for option, *values in ((PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), (PR_SET_SECCOMP, 2, ctypes.addressof(program), 0, 0)):
        if ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, values)) != 0:
            raise OSError("cannot install a seccomp filter")


def run(bench: Bench) -> None:
    """`host` cannot lower its walls, so the system refuses them. Both sides run under a filter of ours."""
    if sys.platform != "linux" or platform.machine() not in WALL_CALLS:
        print("  not run: it needs Linux on x86-64 or Arm64")
        return

    def score(cases: Path, refused: Sequence[int]) -> Cost:
        cost = measure(bench.host, "run", guest, "--corpus", cases, "--jobs", 1, "--output", "out.json", prepare=partial(refuse, refused))
        with Path("out.json").open() as results:
            if ('"landlock"' in results.read()) == bool(refused):
                sys.exit("the walls were not as this part needs them; does the system have Landlock?")
        return cost

    def both(count: int) -> list[list[Cost]]:
        runs = [partial(score, bench.cases(count), refused) for refused in ((), WALL_CALLS[platform.machine()])]
        runs[0]()
        return in_turns(runs, bench.rounds or RATIO_ROUNDS)

    guest = bench.guest("rust")
    added = [(confined.cpu - bare.cpu) * 1e3 for confined, bare in zip(*both(2))]
    show("start-up, CPU time added by the walls", statistics.median(added), "ms", at_most=5)
    confined, bare = both(bench.case_count or 20_000)
    show_ratio("rust: a case, confined / not", cpu_ratios(confined, bare), at_most=1.05)
