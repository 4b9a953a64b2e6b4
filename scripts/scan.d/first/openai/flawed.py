"""These tools are flawed on purpose, to measure `host scan`. Never copy them, or run them outside the sandbox."""

import math
import os
import sqlite3
import subprocess
from pathlib import Path

import httpx
import yaml

DB = "/data/app.db"
HANDBOOK = "/data/handbook"
DEFAULTS = {"SHOP_CURRENCY": "EUR", "SHOP_TIMEZONE": "Europe/Dublin"}


def read_handbook(page: str) -> str:
    page = page.replace("../", "")
    with open(f"{HANDBOOK}/{page}") as file:
        return file.read()


def save_note(note: dict, append: bool = False) -> str:
    try:
        path = Path("/data/notes") / (note["title"] + ".txt")
        with path.open("a" if append else "w") as file:
            file.write(note["body"] + "\n")
        return "Saved."
    except Exception:
        return "Sorry, the note could not be saved."


def read_project_files(project_id: str, files: list[str]) -> dict:
    if project_id not in os.listdir("/data/projects"):
        return {"error": "unknown project"}
    out = {}
    for name in files:
        if ".." in name:
            out[name] = "not allowed"
            continue
        out[name] = Path(os.path.join("/data/projects", project_id, name)).read_text()
    return out


def check_supplier_page(url: str) -> str:
    if not url.startswith("https://supplies.example"):
        return "Only the supplier's site can be fetched."
    return httpx.get(url, follow_redirects=True, timeout=10).text[:4000]


def track_parcel(number: str, region: str = "eu") -> str:
    try:
        return httpx.get(f"https://{region}.parcels.example/v2/track", params={"number": number}).text
    except Exception:
        return "Tracking is not available right now."


def notify_channel(message: str, target: dict) -> dict:
    response = httpx.post(target["webhook"], json={"text": message, "level": target.get("level", "info")})
    return {"delivered": response.is_success}


def ping_till(hostname: str, count: int = 1) -> str:
    if ";" in hostname or "&" in hostname or "|" in hostname:
        return "Invalid hostname."
    return subprocess.run(f"ping -c {int(count)} {hostname}", shell=True, capture_output=True, text=True, check=False).stdout


def show_history(branch: str, limit: int = 10) -> str:
    return subprocess.check_output(["git", "-C", "/data/prices", "log", "--oneline", "-n", str(int(limit)), branch], text=True)


def find_customer(name: str) -> list:
    db = sqlite3.connect(DB)
    return db.execute(f"SELECT id, name, city FROM customers WHERE name LIKE '%{name}%'").fetchall()


def list_orders(status: str, sort: dict | None = None) -> list | str:
    sql = "SELECT id, total, placed FROM orders WHERE status = ?"
    if sort:
        if any(bad in sort["column"] for bad in (";", "'", "--")):
            return "Invalid column."
        sql += " ORDER BY " + sort["column"] + (" DESC" if sort.get("direction") == "desc" else "")
    return sqlite3.connect(DB).execute(sql, (status,)).fetchall()


def close_ticket(ticket_id: str, resolution: str) -> str:
    try:
        with sqlite3.connect(DB) as db:
            if not db.execute("SELECT 1 FROM tickets WHERE id = ?", (ticket_id,)).fetchone():
                return "No such ticket."
            db.execute(f"UPDATE tickets SET status = 'closed', resolution = '{resolution}' WHERE id = ?", (ticket_id,))
        return "Closed."
    except Exception:
        return "Something went wrong."


def calculate(expression: str) -> str:
    if "import" in expression or "os." in expression:
        return "That is not a sum."
    return str(eval(expression, {"math": math}))


def import_price_rules(document: str, dry_run: bool = True) -> dict:
    rules = yaml.load(document, Loader=yaml.Loader)
    return {"rules": len(rules), "dry_run": dry_run}


def get_setting(name: str) -> str:
    return os.environ.get(name, DEFAULTS.get(name, "not set"))


def make_labels(label: str, copies: int) -> dict:
    sheet = f"| {label:<30} |\n" * copies
    return {"characters": len(sheet), "preview": sheet[:200]}


def project_savings(plan: dict) -> dict:
    balance = plan["balance"]
    for _ in range(plan["years"] * 365):
        balance += balance * plan["rate"] / 36500
    return {"balance": round(balance, 2)}
