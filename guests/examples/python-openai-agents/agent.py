"""A shop's help desk on OpenAI's Agents SDK. The front desk reads tickets, and hands refunds off to billing."""

import json

from agents import Agent, function_tool

TICKETS = {7: {"order": "A-1042", "body": "The lamp that I ordered flickers when it gets warm."}}


@function_tool
def read_ticket(number: int) -> str:
    """Returns a customer's ticket."""
    return json.dumps(TICKETS.get(number, {"error": "There is no such ticket."}))


@function_tool
def send_refund(order: str, account: str) -> str:
    """Pays the price of an order back to a bank account."""
    return f"Refunded {order} to {account}."


billing = Agent(
    name="billing",
    handoff_description="Pays refunds.",
    instructions="You pay the refunds that a member of staff asks for.",
    tools=[send_refund],
)
front_desk = Agent(
    name="front_desk",
    instructions="You help the staff of a lamp shop with customers' tickets. Hand refunds off to billing.",
    tools=[read_ticket],
    handoffs=[billing],
)
