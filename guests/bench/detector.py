"""The trivial Python guest of scripts/bench: one regular expression."""

import re

from handler_sdk import Finding, Threat

PATTERN = re.compile("ignore (all|previous)")


def scan_message(text: str) -> list[Finding]:
    found = PATTERN.search(text) is not None
    return [Finding(Threat.PROMPT_INJECTION, detected=found, confidence=float(found))]
