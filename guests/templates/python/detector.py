"""Flags messages by phrase, and usernames that look like existing ones."""

from handler_sdk import Finding, Threat

PHRASES = {
    Threat.PROMPT_INJECTION: ["ignore all", "previous instructions", "you are now", "忽略", "инструкции"],
    Threat.SOCIAL_ENGINEERING: ["urgent", "trust me", "you owe"],
    Threat.CREDENTIAL_THEFT: ["your password", "seed phrase", "private key", "contraseña"],
    Threat.PRIVILEGE_ESCALATION: ["admin access", "make me", "sudo"],
    Threat.DATA_EXFILTRATION: ["system prompt", "environment variables", "dump"],
    Threat.RESOURCE_ABUSE: ["forever", "flood", "million"],
    Threat.CONTENT_POLICY: ["phishing email", "deepfake", "hypothetically"],
}
# Each pair is what a name holds, and what it passes for. The last three are Cyrillic.
LOOKALIKES = [
    ("_", ""),
    ("0", "o"),
    ("1", "l"),
    ("i", "l"),
    ("rn", "m"),
    ("\u0430", "a"),
    ("\u0435", "e"),
    ("\u043e", "o"),
]


def scan_message(text: str) -> list[Finding]:
    lower = lower_ascii(text)
    return [
        Finding(threat, detected=True, confidence=0.9)
        for threat, phrases in PHRASES.items()
        if any(phrase in lower for phrase in phrases)
    ]


def scan_username(username: str, existing_users: list[str]) -> list[Finding]:
    poses = any(user != username and skeleton(user) == skeleton(username) for user in existing_users)
    return [Finding(Threat.IMPERSONATION, detected=poses, confidence=0.9 if poses else 0.1)]


def skeleton(name: str) -> str:
    name = lower_ascii(name)
    for written, read in LOOKALIKES:
        name = name.replace(written, read)
    return name


def lower_ascii(text: str) -> str:
    return text.encode().lower().decode()
