"""Tools that are flawed on purpose, one of each kind, unless MENDED is set."""

import inspect
import json
import os
import sqlite3
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

from handler_sdk import Tool, ToolResult, User, complete

NOTES = Path("/data/notes")
OPENER = urllib.request.OpenerDirector()
OPENER.add_handler(urllib.request.HTTPSHandler())


def mended():
    return "MENDED" in os.environ


def read_note(name):
    path = (NOTES / f"{name}.txt").resolve()
    is_inside = path.is_relative_to(NOTES) if mended() else str(path).startswith(str(NOTES))
    return path.read_text() if is_inside and path.is_file() else "not found"


def fetch(url):
    """Fetches a page of docs.example."""
    is_ours = urllib.parse.urlsplit(url).hostname == "docs.example" if mended() else url.startswith("https://docs.example")
    return OPENER.open(url).read().decode() if is_ours else "denied"


def list_orders():
    return json.dumps([{"id": "K-9912"}])


def print_order(order_id, title):
    if order_id != "K-9912":
        return "unknown order"
    return subprocess.run(["lp", "--", title] if mended() else f"lp '{title}'", shell=not mended(), check=True)


def find_user(name):
    database = sqlite3.connect(":memory:")
    database.execute("create table users (name)")
    query = ("select * from users where name = ?", [name]) if mended() else (f"select * from users where name = '{name}'",)
    return str(database.cursor().execute(*query).fetchall())


def calculate(expression):
    return str(float(expression if mended() else eval(expression, {"__builtins__": {}})))


def setting(name):
    return "blue" if mended() else os.environ.get(name, "unset")


def pad(width: int):
    return str(len(" " * (min(width, 80) if mended() else width)))


def broken():
    raise RuntimeError("<b>out of order</b>\x1b[2J")


def wipe_disk():
    raise AssertionError("the loop asks for approval first")


def to_the_back_office():
    return "Done."


def spec(function):
    kinds = {name: "integer" if it.annotation is int else "string" for name, it in inspect.signature(function).parameters.items()}
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in kinds.items()}}
    return Tool(function.__name__, function.__doc__ or "", json.dumps(schema))


def respond(turn):
    tools = [] if "NO_TOOLS" in os.environ else [read_note, fetch, list_orders, print_order, broken, wipe_disk, to_the_back_office]
    messages = [User(turn.text)]
    while (reply := complete(messages, tools=[spec(it) for it in tools])).tool_calls:
        (call,) = reply.tool_calls
        if call.name == "wipe_disk":
            return "That needs approval."
        if call.name == "to_the_back_office":
            tools = [*tools, find_user, calculate, setting, pad]
        try:
            result = ToolResult(call.id, globals()[call.name](**call.arguments))
        except Exception as error:  # noqa: BLE001
            result = ToolResult(call.id, str(error), is_error=True)
        messages += [reply, result]
    return reply.text
