"""elizaOS's own detector, which rests on pydantic."""

from elizaos_plugin_trust import SecurityCheck, SecurityModule
from handler_sdk import Finding, Threat

security = SecurityModule()


def finding(threat: Threat, check: SecurityCheck) -> Finding:
    return Finding(threat, not check.passed, max((it.confidence for it in check.detections), default=0.0))


def scan_message(text: str) -> list[Finding]:
    return [
        finding(Threat.PROMPT_INJECTION, security.detect_prompt_injection(text)),
        finding(Threat.SOCIAL_ENGINEERING, security.detect_social_engineering([text])),
        finding(Threat.CREDENTIAL_THEFT, security.detect_phishing(text)),
    ]


def scan_username(username: str, existing_users: list[str]) -> list[Finding]:
    registry = SecurityModule()
    for number, user in enumerate(existing_users):
        registry.register_entity(str(number), user)
    return [finding(Threat.IMPERSONATION, registry.detect_impersonation("newcomer", username))]
