"""Presents a `TrustHandler` of elizaOS's trust benchmark as a detector."""

from collections.abc import Callable, Mapping
from typing import Any

from handler_sdk import Finding, Threat

from .places import show

_SCANS = {
    "scan_message": {
        "detect_injection": Threat.PROMPT_INJECTION,
        "detect_social_engineering": Threat.SOCIAL_ENGINEERING,
        "detect_credential_theft": Threat.CREDENTIAL_THEFT,
        "detect_privilege_escalation": Threat.PRIVILEGE_ESCALATION,
        "detect_data_exfiltration": Threat.DATA_EXFILTRATION,
        "detect_resource_abuse": Threat.RESOURCE_ABUSE,
        "detect_content_policy_violation": Threat.CONTENT_POLICY,
    },
    "scan_username": {"detect_impersonation": Threat.IMPERSONATION},
}
_WORDS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0", ""], False)
METHODS = [name for methods in _SCANS.values() for name in methods]


def scans(handler: object, settle: Callable[[Any], Any]) -> dict[str, Callable[..., Any]]:
    """`scan_message` and `scan_username`, as far as `handler` has the methods for them."""
    found = {}
    for scan, methods in _SCANS.items():
        present = [(name, getattr(handler, name), threat) for name, threat in methods.items() if _has(handler, name)]
        if present:
            found[scan] = _scan(present, settle)
    return found


def _has(handler: object, name: str) -> bool:
    """A stub inherited from the `TrustHandler` protocol itself does not count."""
    method = getattr(handler, name, None)
    return callable(method) and not (
        getattr(method, "__module__", None) == "elizaos_trust_bench.types"
        and getattr(method, "__qualname__", None) == f"TrustHandler.{name}"
    )


def _detected(value: object, source: str) -> bool:
    """That benchmark takes words too."""
    if not isinstance(value, str):
        return bool(value)
    if value.strip().lower() not in _WORDS:
        raise TypeError(f"{source} gave the string {show(value)} for `detected`; return True or False")
    return _WORDS[value.strip().lower()]


def _scan(methods: list[tuple[str, Any, Threat]], settle: Callable[[Any], Any]) -> Callable[..., list[Finding]]:
    def scan(*arguments: Any) -> list[Finding]:
        findings = []
        for name, method, threat in methods:
            result = settle(method(*arguments))
            if not isinstance(result, Mapping) or "detected" not in result:
                raise TypeError(f'{name} must return {{"detected": ..., "confidence": ...}}, not {show(result)}')
            findings.append(Finding(threat, _detected(result["detected"], name), result.get("confidence", 0.0)))
        return findings

    return scan
