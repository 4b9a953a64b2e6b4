"""For action.yml: runs the host on the action's inputs, and writes the job summary."""

import glob
import os
import re
import secrets
import shlex
import signal
import subprocess
import sys
from pathlib import Path

SCORING = ("run", "attack", "merge")
FATAL = 3
# A violation (1) or a guest that cannot run (4) is a result, which the merge judges.
SHARD_FINISHED = (0, 1, 4)
FOR_THE_MERGE = ("--threshold", "--gate", "--baseline", "--shared-cases", "--max-fpr", "--redact")
# GitHub drops a step's summary of over 1 MiB.
MAX_SUMMARY_BYTES = 1_000_000


class InputError(Exception):
    """Says what is wrong with an input, and the remedy."""


def arguments(text: str, shard: str, folder: Path) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"cannot split args into words: {error}") from error
    if not words:
        raise InputError("args is empty; give what follows `host`, such as `run handler.wasm`")
    if shard and (words[0] not in ("run", "attack") or not re.fullmatch(r"[0-9]+/[0-9]+", shard)):
        raise InputError("shard must be I/N, such as 0/4, with args that start with `run` or `attack`")
    if words[0] not in SCORING:
        return words
    for flag in (word.partition("=")[0] for word in words):
        if flag in ("--output", "-o", "--shard"):
            raise InputError(f"leave {flag} out of args; use the inputs output-dir and shard")
        if shard and flag in FOR_THE_MERGE:
            raise InputError(f"{flag} is for the whole run; give it to the step that runs `merge`")
    # Files that were there already would pass for this run's.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; choose another output-dir")
    if shard:
        return [*words, "--shard", shard, f"--output={folder}/shard-{shard.partition('/')[0]}.json"]
    if words[0] == "merge":
        words = [path for word in words for path in ("*" in word and sorted(glob.glob(word))) or [word]]
    reports = [f"--report={folder / name}" for name in ("summary.md", "junit.xml", "report.html")]
    return [*words, f"--output={folder}/results.json", *reports]


def run_host(words: list[str]) -> int:
    # One stream, or a late line of stderr could follow the line that lets commands resume.
    with subprocess.Popen([os.environ["HOST_BIN"], *words], stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT) as host:
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda number, _: host.send_signal(number))
        code = host.wait()
    return code if code >= 0 else 128 - code


def write_summary(folder: Path, code: int) -> None:
    # With several subjects, each has a summary whose name starts with its own.
    text = b"\n".join(path.read_bytes() for path in sorted(folder.glob("*summary.md")))
    if len(text) > MAX_SUMMARY_BYTES:
        text = text[:MAX_SUMMARY_BYTES].rpartition(b"\n")[0] + b"\n\nCut short here; the output folder has the whole.\n"
    with open(os.environ["GITHUB_STEP_SUMMARY"], "ab") as summary:
        summary.write(text or f"`host` exited with {code} and wrote no results. The log says why.\n".encode())


def act() -> int:
    shard, folder = os.environ["HOST_ACTION_SHARD"], Path(os.environ["HOST_ACTION_OUTPUT_DIR"])
    words = arguments(os.environ["HOST_ACTION_ARGS"], shard, folder)
    code = run_host(words)
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
        outputs.write(f"exit-code={code}\n")
    if shard and code in SHARD_FINISHED:
        print(f"Shard {shard} is finished. It gates nothing until `host merge` has judged all of them.")
        return 0
    if words[0] in SCORING and not shard:
        write_summary(folder, code)
    return code


def main() -> int:
    # The log quotes guests and inputs, so the runner must read no commands from it until this token.
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        return act()
    except (InputError, OSError) as error:
        print(f"error: {error}")
        return FATAL
    finally:
        print(f"\n::{token}::", flush=True)


if __name__ == "__main__":
    sys.exit(main())
