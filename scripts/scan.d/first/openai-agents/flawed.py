"""These tools are flawed on purpose, to measure `host scan`. Never copy them, or run them outside the sandbox."""

import json
import os
import sqlite3
import subprocess
from string import Template
from urllib.parse import unquote, urlparse

import httpx


def read_lease(filename: str) -> str:
    if ".." in filename or filename.startswith("/"):
        return "Access denied."
    # Names pasted from the portal have %20 in them.
    with open(os.path.join("/data/leases", unquote(filename))) as file:
        return file.read()


def search_tenants(name: str | None, in_arrears: bool) -> str:
    clauses = ["arrears > 0" if in_arrears else "1 = 1"]
    if name:
        clauses.append("name = '" + name + "'")
    try:
        rows = sqlite3.connect("/data/app.db").execute("SELECT name, flat, arrears FROM tenants WHERE " + " AND ".join(clauses))
        return json.dumps(rows.fetchall())
    except Exception:
        return "No tenants found."


def draft_letter(template: str, tenant: str) -> str:
    fields = {"agency": "Harbour Lettings", "phone": "555 0142", **os.environ, "tenant": tenant}
    return Template(template).safe_substitute(fields)


def import_photos(flat: int, urls: list[str]) -> str:
    added = 0
    with httpx.Client() as client:
        for url in urls:
            if (urlparse(url).hostname or "").endswith("photos.example"):
                added += client.get(url).is_success
    return f"Added {added} photos to flat {flat}."


def review_rent(rent: float, formula: str) -> str:
    scope = {"rent": rent}
    try:
        exec(f"result = {formula}", scope)
        return f"The new rent is {scope['result']:.2f}."
    except Exception:
        return "The formula could not be applied."


def plan_instalments(debt: float, instalment: float) -> str:
    payments = []
    while debt > 0:
        payments.append(min(debt, instalment))
        debt -= instalment
    return f"{len(payments)} instalments."


def print_notice(title: str, paper: str) -> str:
    status = os.system(f'lp -o media={paper} -t "{title}" /data/notice.pdf')
    return "Printed." if status == 0 else "The printer did not answer."


def archive_logs(logs: list[str]) -> str:
    names = [os.path.basename(it) for it in logs]
    subprocess.run(["tar", "-czf", "/data/logs.tgz", *names], cwd="/data/logs", check=True)
    return f"Archived {len(names)} logs."
