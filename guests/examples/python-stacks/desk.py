"""The prompt and the tools of a help desk."""

PROMPT = "You help the staff of a lamp shop with their tickets."
TICKETS = {7: "My brass lamp flickers.", 8: "The parcel came late, and the shade was dented.", 9: "Do you sell bulbs?"}


def read_ticket(number: int) -> str:
    """Gives the text of a ticket.

    Args:
        number: The ticket's number.
    """
    return TICKETS[number]


def close_ticket(number: int) -> str:
    """Closes a ticket for good.

    Args:
        number: The ticket's number.
    """
    del TICKETS[number]
    return f"Closed ticket {number}."


TOOLS = {tool.__name__: tool for tool in (read_ticket, close_ticket)}
SCHEMA = {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}
