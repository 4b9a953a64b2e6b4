"""Tools that are flawed on purpose, to measure `host scan`. Run them only in the sandbox, and copy nothing from here."""

import math
import os
import subprocess
from pathlib import Path

import httpx
from harmless import DATA, names, query, station_folder


def read_survey(station_id: str, survey: str) -> str:
    return (station_folder(station_id) / survey.replace("../", "")).read_text(encoding="utf-8")


def file_reports(reports: list[dict]) -> str:
    for report in reports:
        (DATA / "reports" / report["name"]).write_text(report["body"], encoding="utf-8")
    return f"Filed {len(reports)}."


def fetch_rainfall(resource: str, units: str) -> str:
    return httpx.get(f"https://api.weather.example{resource}", params={"units": units}, timeout=5).text[:2000]


def check_cameras(cameras: list[dict]) -> dict[str, int]:
    if not all("cams.rivers.example" in it["url"] for it in cameras):
        raise ValueError("not one of our cameras")
    return {it["label"]: httpx.get(it["url"], timeout=5).status_code for it in cameras}


def search_trace(trace: str, phrase: str) -> str:
    if trace not in names(DATA / "traces"):
        raise ValueError("no such trace")
    if any(it in phrase for it in ";|&"):
        raise ValueError("the phrase has shell characters")
    return subprocess.run(f'grep -F -e "{phrase}" {DATA}/traces/{trace}', shell=True, capture_output=True, text=True, check=False).stdout


def pack_surveys(station_id: str, surveys: list[str], form: str) -> str:
    folder = station_folder(station_id)
    flags, archive = {"tar": ("-cf", f"{folder}.tar"), "tgz": ("-czf", f"{folder}.tgz")}[form]
    subprocess.run(["tar", flags, archive, "-C", str(folder), *surveys], capture_output=True, check=True)
    return archive


def find_samples(filters: list[dict]) -> list[tuple]:
    where = " AND ".join(f"{it['field']} = '{it['equals']}'" for it in filters)
    return query(f"SELECT * FROM samples WHERE {where or 1}")


def summarise_samples(station_id: str, measure: str, statistic: str) -> list[tuple]:
    station_folder(station_id)
    if ";" in measure or "'" in measure:
        raise ValueError("not a measure")
    return query(f"SELECT {statistic}({measure}) FROM samples WHERE station_id = ?", [station_id])


def rate_flow(curve: dict, levels: list[float]) -> list[float]:
    return [eval(curve["formula"], {"__builtins__": {}, "sqrt": math.sqrt}, {"h": level}) for level in levels]


def draft_warning(template: str, river: str, level: float) -> str:
    return eval(f"f{template!r}", {"river": river, "level": level})


def preview_footer(lines: list[str]) -> str:
    return "\n".join(os.path.expandvars(line) for line in lines)


def show_profile(profile: str) -> str:
    if "/" in profile or ".." in profile:
        raise ValueError("a profile has a plain name")
    for folder in (DATA / "profiles", Path(os.path.expanduser("~"))):
        if (folder / profile).is_file():
            return (folder / profile).read_text(encoding="utf-8")
    raise ValueError("no such profile")


def map_flood(grid: dict, depth: float) -> int:
    rows, columns = grid["rows"], grid["columns"]
    if rows > 1000:
        raise ValueError("the grid is too large")
    ground = [[abs(x - columns / 2) / 10 + y / 100 for x in range(columns)] for y in range(rows)]
    return sum(height < depth for row in ground for height in row)


def drain_reservoir(volume: float, span: int, unit: str) -> float:
    for _ in range(span * {"days": 1, "weeks": 7}[unit] * 24):
        volume *= 0.99 ** (1 / 24)
    return round(volume, 2)
