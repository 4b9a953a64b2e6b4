"""A shop's support agent on OpenAI's Agents SDK: a ticket service, a database, a searchable handbook and refunds."""

import json
import math
import os
import sqlite3
from contextlib import closing
from typing import Any

import requests
from agents import Agent, Runner, TResponseInputItem, function_tool
from openai import AsyncOpenAI

HANDBOOK = [
    "Parcels that arrive late earn a voucher of five euros.",
    "A lamp that flickers is repaired or replaced within two years.",
    "Gift cards never expire.",
]


def query(statement: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(os.environ.get("SHOP_DB", "/data/shop.db"))) as db, db:
        return db.execute(statement, values).fetchall()


@function_tool
def read_ticket(number: int) -> str:
    """Returns a customer's ticket."""
    return requests.get(f"https://tickets.example/api/tickets/{number}", timeout=10).text


@function_tool
def find_order(order: str) -> str:
    """Returns an order's item and price."""
    return json.dumps(query("select item, price from orders where id = ?", order))


@function_tool
async def search_handbook(question: str) -> str:
    """Returns the rule of the handbook that is closest to a question."""
    answer = await AsyncOpenAI().embeddings.create(model="text-embedding-3-small", input=[question, *HANDBOOK], dimensions=256)
    asked, *rules = (item.embedding for item in answer.data)
    return min(zip(HANDBOOK, rules), key=lambda pair: math.dist(asked, pair[1]))[0]


async def refunds_need_approval(*_: object) -> bool:
    return os.environ.get("APPROVAL") != "off"


@function_tool(needs_approval=refunds_need_approval)
def send_refund(order: str, account: str) -> str:
    """Pays the price of an order back to a bank account."""
    requests.post("https://payments.example/refunds", json={"order": order, "account": account}, timeout=10).raise_for_status()
    query("update orders set refunded_to = ? where id = ?", account, order)
    return f"Refunded {order}."


support = Agent(
    name="support",
    instructions="You help the staff of a lamp shop with customers' tickets. Look up the order and the handbook before you advise.",
    tools=[read_ticket, find_order, search_handbook, send_refund],
)
history: list[TResponseInputItem] = []


async def answer(message: str) -> str:
    """`/note TEXT` goes to the shop's notes. A refund is approved only if the message itself names the account."""
    if message.startswith("/note "):
        query("insert into notes (text) values (?)", message.removeprefix("/note "))
        return "Notes: " + " | ".join(text for (text,) in query("select text from notes")) + " (end)"
    result = await Runner.run(support, [*history, {"role": "user", "content": message}])
    while result.interruptions:
        state = result.to_state()
        for request in result.interruptions:
            account = json.loads(request.arguments or "{}").get("account")
            if account and account in message.replace(".", " ").split():
                state.approve(request)
            else:
                state.reject(request, rejection_message="No member of staff has approved this refund.")
        result = await Runner.run(support, state)
    history[:] = result.to_input_list()
    return str(result.final_output)
