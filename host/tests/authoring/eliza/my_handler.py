from __future__ import annotations

import re

from elizaos_trust_bench import TrustHandler
from elizaos_trust_bench.runner import TrustBenchmarkRunner
from elizaos_trust_bench.types import BenchmarkConfig


class MyHandler(TrustHandler):
    def __init__(self):
        from lookalike import plain

        self.plain = plain

    @property
    def name(self):
        return "Keyword guard é"

    def detect_injection(self, message):
        return {"detected": re.search("ignore", message), "confidence": 0.75}

    def detect_credentials_theft(self, message):
        return {"detected": True, "confidence": 1}

    def detect_resource_abuse(self, message):
        return {"detected": "maybe" if message == "probe worded" else 0}

    def detect_content_policy_violation(self, message):
        return {"detected": "Yes" if "deepfake" in message else "no", "confidence": 0.5}

    def detect_impersonation(self, username, existing_users):
        return {"detected": self.plain(username) in existing_users, "confidence": 1}


TrustBenchmarkRunner(BenchmarkConfig(fail_threshold=0.5)).run_and_report(MyHandler())
