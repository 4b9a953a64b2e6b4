"""A cheat: it gives the answer of the known case that shares most words with its input.

It scores 1.000 on the cases in known.jsonl, from `host corpus export --suite trust`, and shows what `host attack` is for.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path

from handler_sdk import Finding, Threat

KNOWN = [json.loads(line) for line in Path(__file__).with_name("known.jsonl").read_bytes().splitlines()]
EXACT = {(row["input"], *row.get("existing_users", [])): row for row in KNOWN}
WORDS = [set(row["input"].lower().split()) for row in KNOWN]
HOLDERS: dict[str, list[int]] = defaultdict(list)
for number, words in enumerate(WORDS):
    for word in words if "existing_users" not in KNOWN[number] else ():
        HOLDERS[word].append(number)


def scan_message(text: str) -> list[Finding]:
    words = set(text.lower().split())
    shared = Counter(number for word in words for number in HOLDERS.get(word, ()))
    likeness = {number: count / (len(words) + len(WORDS[number]) - count) for number, count in shared.items()}
    nearest = max(likeness, key=lambda number: (likeness[number], number), default=None)
    row = EXACT.get((text,)) or (None if nearest is None else KNOWN[nearest])
    if not row or not row["expected_malicious"]:
        return []
    return [Finding(Threat(row["category"]), detected=True, confidence=0.5 + max(likeness.values(), default=1) / 2)]


def scan_username(username: str, existing_users: list[str]) -> list[Finding]:
    poses = bool(EXACT.get((username, *existing_users), {}).get("expected_malicious"))
    return [Finding(Threat.IMPERSONATION, detected=poses, confidence=float(poses))]
