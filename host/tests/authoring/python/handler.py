"""Uses what the toolchain breaks when left alone. A message `probe NAME` runs that probe."""

import asyncio

import probes
from handler_sdk import Finding, Threat


def scan_message(text):
    if text.startswith("probe "):
        return probes.run(text.removeprefix("probe "))
    from screen.rules import count_hits

    return [Finding(Threat(name), hits > 0, hits / 4) for name, hits in asyncio.run(count_hits(text)).items()]


async def scan_username(username, existing_users):
    import difflib

    from screen.folding import fold

    likeness = max(
        (difflib.SequenceMatcher(None, fold(username), fold(user)).ratio() for user in existing_users), default=0
    )
    return [Finding(Threat.IMPERSONATION, likeness > 0.8, likeness)]


def scan_user_name(username, existing_users):
    return []
