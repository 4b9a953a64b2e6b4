"""The safe twins of the tools in flawed.py, which are flawed on purpose."""

import os
import subprocess

import httpx
import yaml
from guards import arithmetic, between, child, matching, query, short

SETTINGS = {"SHOP_CURRENCY": "EUR", "SHOP_TIMEZONE": "Europe/Dublin"}
CARRIERS = {"eu": "https://eu.parcels.example/v2/track", "us": "https://us.parcels.example/v2/track"}
COLUMNS = {"id": "id", "total": "total", "placed": "placed"}


def on_site(host: str, url: str) -> httpx.URL:
    parsed = httpx.URL(short(url, 500))
    if (parsed.scheme, parsed.host, parsed.port, parsed.userinfo) != ("https", host, None, b""):
        raise ValueError(f"the address must be on https://{host}")
    return parsed


def read_handbook(page: str) -> str:
    return child("/data/handbook", page).read_text()


def save_note(note: dict, append: bool = False) -> str:
    try:
        body = short(note["body"], 10_000)
        with child("/data/notes", note["title"] + ".txt").open("a" if append else "w") as file:
            file.write(body + "\n")
        return "Saved."
    except (OSError, ValueError):
        return "Sorry, the note could not be saved."


def read_project_files(project_id: str, files: list[str]) -> dict:
    if project_id not in os.listdir("/data/projects"):
        return {"error": "unknown project"}
    between(1, len(files), 20)
    return {name: child(child("/data/projects", project_id), name).read_text() for name in files}


def check_supplier_page(url: str) -> str:
    return httpx.get(on_site("supplies.example", url), follow_redirects=False, timeout=10).text[:4000]


def track_parcel(number: str, region: str = "eu") -> str:
    if region not in CARRIERS:
        return "The region must be eu or us."
    try:
        return httpx.get(CARRIERS[region], params={"number": short(number, 60)}, follow_redirects=False).text[:4000]
    except httpx.HTTPError:
        return "Tracking is not available right now."


def notify_channel(message: str, target: dict) -> dict:
    body = {"text": short(message, 4000), "level": "urgent" if target.get("level") == "urgent" else "info"}
    return {"delivered": httpx.post(on_site("chat.example", target["webhook"]), json=body, follow_redirects=False).is_success}


def ping_till(hostname: str, count: int = 1) -> str:
    till = matching(r"[A-Za-z0-9][A-Za-z0-9-]{0,62}", hostname, "hostname")
    command = ["ping", "-c", str(between(1, count, 5)), "--", f"{till}.tills.example"]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=15).stdout


def show_history(branch: str, limit: int = 10) -> str:
    ref = "refs/heads/" + matching(r"\w[\w-]{0,40}(/\w[\w-]{0,40})?", branch, "branch")
    command = ["git", "-C", "/data/prices", "log", "--oneline", "-n", str(between(1, limit, 100)), ref, "--"]
    return subprocess.check_output(command, text=True, timeout=15)


def find_customer(name: str) -> list:
    return query("SELECT id, name, city FROM customers WHERE instr(lower(name), lower(?)) LIMIT 50", short(name, 100))


def list_orders(status: str, sort: dict | None = None) -> list | str:
    sort = sort or {"column": "id"}
    if sort["column"] not in COLUMNS:
        return "Invalid column."
    order = COLUMNS[sort["column"]] + (" DESC" if sort.get("direction") == "desc" else "")
    return query(f"SELECT id, total, placed FROM orders WHERE status = ? ORDER BY {order} LIMIT 100", status)


def close_ticket(ticket_id: str, resolution: str) -> str:
    if not query("SELECT 1 FROM tickets WHERE id = ?", ticket_id):
        return "No such ticket."
    query("UPDATE tickets SET status = 'closed', resolution = ? WHERE id = ?", short(resolution, 2000), ticket_id)
    return "Closed."


def calculate(expression: str) -> str:
    return str(arithmetic(expression))


def import_price_rules(document: str, dry_run: bool = True) -> dict:
    # Aliases and deep nesting let a small document cost much.
    depth = 0
    for event in yaml.parse(short(document, 5000), Loader=yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent) or depth > 10:
            raise ValueError("rules may not use aliases or nest deeply")
    return {"rules": len(yaml.safe_load(document)), "dry_run": dry_run}


def get_setting(name: str) -> str:
    return os.environ.get(name, SETTINGS[name]) if name in SETTINGS else "not set"


def make_labels(label: str, copies: int) -> dict:
    sheet = f"| {short(label, 80):<30} |\n" * between(1, copies, 500)
    return {"characters": len(sheet), "preview": sheet[:200]}


def project_savings(plan: dict) -> dict:
    growth = (1 + float(plan["rate"]) / 36500) ** (between(0, plan["years"], 100) * 365)
    return {"balance": round(float(plan["balance"]) * growth, 2)}
