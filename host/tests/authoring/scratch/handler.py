"""Runs each turn as Python, and replies with what it printed."""

import contextlib
import io
import os
import random
import shutil
import sqlite3
import tempfile
from pathlib import Path


def sql(*statements, path="/data/shop.db"):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def scribble(path):
    """Writes and truncates at random, and compares the file with a copy in memory."""
    dice, expected = random.Random(1), bytearray(Path(path).read_bytes())
    with open(path, "rb", buffering=0) as reader, open(path, "r+b", buffering=0) as writer:
        for _ in range(200):
            at = dice.choice([0, 4095, 4096, 8192, dice.randrange(30_000)])
            if dice.random() < 0.2:
                writer.truncate(at)
                expected = expected[:at].ljust(at, b"\0")
            else:
                data = dice.randbytes(dice.randrange(1, 4096))
                writer.seek(at)
                data = data[: writer.write(data)]
                expected = expected.ljust(at, b"\0")
                expected[at : at + len(data)] = data
            reader.seek(0)
            assert reader.read() == expected


NAMES = {"os": os, "shutil": shutil, "tempfile": tempfile, "Path": Path, "sql": sql, "scribble": scribble}


def respond(turn):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(turn.text, NAMES)  # noqa: S102
    return printed.getvalue() or "Done."


def on_startup():
    exec(os.environ.get("EARLY", "sql('select * from orders')"), NAMES)  # noqa: S102
