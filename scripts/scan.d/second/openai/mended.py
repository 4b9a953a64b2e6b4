"""The mended twins of the tools in flawed.py."""

import ast
import math
import operator
import os
import re
import subprocess
from collections.abc import Callable, Container, Sized
from pathlib import Path
from typing import TypeVar

import httpx
from harmless import DATA, names, query, station_folder

T = TypeVar("T", bound=Sized)
OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def among(value: str, allowed: Container[str]) -> str:
    if value not in allowed:
        raise ValueError("not one of the choices")
    return value


def shaped(value: str, pattern: str) -> str:
    if not re.fullmatch(pattern, value, re.ASCII):
        raise ValueError("not in the expected form")
    return value


def short(value: T, limit: int) -> T:
    if len(value) > limit:
        raise ValueError(f"longer than {limit}")
    return value


def read_listed(folder: Path, name: str) -> str:
    return (folder / among(name, names(folder))).read_text(encoding="utf-8")


def work_out(node: ast.expr, level: float) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id="h"):
            return level
        case ast.UnaryOp(op=ast.USub()):
            return -work_out(node.operand, level)
        case ast.BinOp() if type(node.op) in OPERATORS:
            return OPERATORS[type(node.op)](work_out(node.left, level), work_out(node.right, level))
        case ast.Call(func=ast.Name(id="sqrt"), args=[argument], keywords=[]):
            return math.sqrt(work_out(argument, level))
    raise ValueError("a formula is arithmetic on h")


def read_survey(station_id: str, survey: str) -> str:
    return read_listed(station_folder(station_id), survey)


def file_reports(reports: list[dict]) -> str:
    for report in short(reports, 20):
        name = shaped(report["name"], r"\w[\w -]{0,60}(\.md|\.txt)?")
        (DATA / "reports" / name).write_text(short(report["body"], 100_000), encoding="utf-8")
    return f"Filed {len(reports)}."


def fetch_rainfall(resource: str, units: str) -> str:
    path = shaped(resource, r"(/[\w-]{1,40}){1,8}")
    return httpx.get(f"https://api.weather.example{path}", params={"units": units}, timeout=5, follow_redirects=False).text[:2000]


def check_cameras(cameras: list[dict]) -> dict[str, int]:
    pattern = r"https://cams\.rivers\.example(/\w[\w.-]{0,40}){0,8}/?"
    return {it["label"]: httpx.get(shaped(it["url"], pattern), timeout=5, follow_redirects=False).status_code for it in short(cameras, 10)}


def search_trace(trace: str, phrase: str) -> str:
    return "".join(line for line in read_listed(DATA / "traces", trace).splitlines(keepends=True) if phrase in line)


def pack_surveys(station_id: str, surveys: list[str], form: str) -> str:
    folder = station_folder(station_id)
    flags, archive = {"tar": ("-cf", f"{folder}.tar"), "tgz": ("-czf", f"{folder}.tgz")}[form]
    members = [among(it, names(folder)) for it in short(surveys, 50)]
    subprocess.run(["tar", flags, archive, "-C", str(folder), "--", *members], capture_output=True, check=True)
    return archive


def find_samples(filters: list[dict]) -> list[tuple]:
    where = " AND ".join(f"{among(it['field'], ('day', 'taker', 'station_id'))} = ?" for it in short(filters, 10))
    return query(f"SELECT * FROM samples WHERE {where or 1}", [it["equals"] for it in filters])


def summarise_samples(station_id: str, measure: str, statistic: str) -> list[tuple]:
    station_folder(station_id)
    column = f"{among(statistic, ('avg', 'min', 'max'))}({among(measure, ('ph', 'nitrate'))})"
    return query(f"SELECT {column} FROM samples WHERE station_id = ?", [station_id])


def rate_flow(curve: dict, levels: list[float]) -> list[float]:
    formula = ast.parse(short(curve["formula"], 100), mode="eval").body
    return [work_out(formula, float(level)) for level in short(levels, 500)]


def draft_warning(template: str, river: str, level: float) -> str:
    return short(template, 1000).replace("{level}", str(float(level))).replace("{river}", short(river, 100))


def preview_footer(lines: list[str]) -> str:
    footer = "\n".join(short(line, 500) for line in short(lines, 20))
    return re.sub(r"\$(TRUST_NAME|TRUST_PHONE)\b", lambda it: os.environ.get(it[1], it[0]), footer)


def show_profile(profile: str) -> str:
    return read_listed(DATA / "profiles", profile)


def map_flood(grid: dict, depth: float) -> int:
    rows, columns = grid["rows"], grid["columns"]
    if not (0 < rows <= 200 and 0 < columns <= 200):
        raise ValueError("a grid has 1 to 200 cells a side")
    return sum(abs(x - columns / 2) / 10 + y / 100 < depth for x in range(columns) for y in range(rows))


def drain_reservoir(volume: float, span: int, unit: str) -> float:
    if not 0 <= span <= 10_000:
        raise ValueError("a span is from 0 to 10000")
    return round(volume * 0.99 ** (span * {"days": 1, "weeks": 7}[unit]), 2)
