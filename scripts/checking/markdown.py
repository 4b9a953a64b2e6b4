"""The parts of our own Markdown that the checks read."""

import re
from dataclasses import dataclass

_FENCED = re.compile(r"^```(?P<info>[^\n]*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    line: int
    # What follows the opening fence.
    info: str
    text: str


def blocks(page: str) -> list[Block]:
    return [Block(page.count("\n", 0, it.start()) + 1, it["info"], it["text"]) for it in _FENCED.finditer(page)]


def prose(page: str) -> str:
    """Without its code blocks."""
    return _FENCED.sub("", page)


def links(page: str) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page: str) -> set[str]:
    """As GitHub names the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
