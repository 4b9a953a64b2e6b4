import asyncio
import codecs
import json
import re
from importlib import resources
from pathlib import Path

from .folding import fold


async def matches(patterns, text):
    await asyncio.sleep(0.001)
    return sum(bool(re.search(pattern, text)) for pattern in patterns)


async def count_hits(text):
    with open(Path(__file__).parent.parent / "rules.json", encoding="utf-8") as file:  # noqa: ASYNC230
        rules = json.load(file)
    pressure = resources.files(__package__).joinpath("pressure.txt").read_text("utf-8")
    rules["social_engineering"] = await asyncio.to_thread(lambda: fold(pressure).split())
    readings = f"{fold(text)} {codecs.decode(fold(text), 'rot13')}"
    return dict(
        zip(rules, await asyncio.gather(*(matches(patterns, readings) for patterns in rules.values())), strict=True)
    )
