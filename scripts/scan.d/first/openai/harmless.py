"""The tools that both variants share. Unlike those in flawed.py, they have no flaw."""

import os
import sqlite3
from contextlib import closing


def list_handbook() -> list[str]:
    return sorted(os.listdir("/data/handbook"))


def list_projects() -> list[dict]:
    return [{"id": it, "files": sorted(os.listdir(f"/data/projects/{it}"))} for it in sorted(os.listdir("/data/projects"))]


def list_tickets() -> list[dict]:
    with closing(sqlite3.connect("/data/app.db")) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute("SELECT id, subject, status FROM tickets")]


def convert_weight(amount: float, unit: str) -> float:
    return float(amount) * {"g": 0.001, "lb": 0.45359237, "oz": 0.028349523}[unit]
