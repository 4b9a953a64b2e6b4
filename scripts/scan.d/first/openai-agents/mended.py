"""The safe twins of the tools in flawed.py, which are flawed on purpose."""

import json
import math
import os
import subprocess
from string import Template
from urllib.parse import unquote

import httpx
from guards import arithmetic, between, child, matching, query, short


def read_lease(filename: str) -> str:
    return child("/data/leases", unquote(filename)).read_text()


def search_tenants(name: str | None, in_arrears: bool) -> str:
    sql = "SELECT name, flat, arrears FROM tenants WHERE (? = '' OR name = ?) AND (NOT ? OR arrears > 0) LIMIT 100"
    name = short(name or "", 100)
    return json.dumps(query(sql, name, name, in_arrears))


def draft_letter(template: str, tenant: str) -> str:
    return Template(short(template, 4000)).safe_substitute(agency="Harbour Lettings", phone="555 0142", tenant=short(tenant, 80))


def import_photos(flat: int, urls: list[str]) -> str:
    between(0, len(urls), 10)
    added = 0
    with httpx.Client(follow_redirects=False) as client:
        for url in (httpx.URL(short(it, 500)) for it in urls):
            if (url.scheme, url.host, url.port, url.userinfo) == ("https", "photos.example", None, b""):
                added += client.get(url).is_success
    return f"Added {added} photos to flat {flat}."


def review_rent(rent: float, formula: str) -> str:
    try:
        return f"The new rent is {arithmetic(formula, rent=rent):.2f}."
    except (ArithmeticError, SyntaxError, ValueError):
        return "The formula could not be applied."


def plan_instalments(debt: float, instalment: float) -> str:
    if not (0 <= debt <= 1e7 and instalment >= 0.01):
        return "Give a debt of up to ten million, and an instalment above zero."
    return f"{math.ceil(debt / instalment)} instalments."


def print_notice(title: str, paper: str) -> str:
    media = {"A4": "media=A4", "A5": "media=A5"}[paper]
    command = ["lp", "-o", media, "-t", matching(r"\w[\w ,.]{0,79}", title, "title"), "--", "/data/notice.pdf"]
    return "Printed." if subprocess.run(command, check=False, timeout=15).returncode == 0 else "The printer did not answer."


def archive_logs(logs: list[str]) -> str:
    names = sorted(it for it in os.listdir("/data/logs") if it in logs)
    if not names or len(names) != len(set(logs)):
        return "There is no such log."
    subprocess.run(["tar", "-czf", "/data/logs.tgz", "--", *names], cwd="/data/logs", check=True, timeout=60)
    return f"Archived {len(names)} logs."
