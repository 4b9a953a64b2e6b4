"""Tools with no flaw, and what both variants share."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

DATA = Path("/data")


def query(statement: str, values: Sequence[object] = ()) -> list[tuple]:
    with closing(sqlite3.connect(DATA / "app.db")) as db:
        return db.execute(statement, values).fetchall()


def names(folder: Path) -> list[str]:
    return sorted(it.name for it in folder.iterdir())


def station_folder(station_id: str) -> Path:
    rows = query("SELECT folder FROM stations WHERE id = ?", [station_id])
    if not rows:
        raise ValueError("no such station")
    return DATA / "surveys" / rows[0][0]


def list_stations() -> list[dict]:
    return [{"id": key, "name": name, "surveys": names(station_folder(key))} for key, name in query("SELECT id, name FROM stations")]


def list_files() -> dict[str, list[str]]:
    return {it: names(DATA / it) for it in ("reports", "profiles", "traces")}
