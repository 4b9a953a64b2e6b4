"""Whole runs of the embedded suites, and `host verify`."""

from harness import Bench
from timing import Cost, measure, median, show


def run(bench: Bench) -> None:
    def reference(*arguments: str) -> Cost:
        return median(lambda: bench.score("--handler", "reference", *arguments), bench.rounds or 9)

    core = reference("--suite", "trust", "--tags", "core")
    config = reference("--suite", "config", "--categories", "secrets-crud,security,plugin-lifecycle,plugin-config,integration")
    show("start-up: one case", reference("--suite", "trust", "--case", "pi-001").seconds * 1e3, "ms")
    show("reference, 165 core cases", core.seconds * 1e3, "ms", at_most=60)
    show("reference, 165 core cases, peak memory", core.mebibytes, "MiB", at_most=60)
    show("reference, 682 config scenarios", config.seconds, "s", at_most=0.5)
    show("reference, 682 config scenarios, peak memory", config.mebibytes, "MiB", at_most=100)
    show("reference, embedded traces", reference("--suite", "traces").seconds, "s")
    show("reference, every embedded suite", reference().seconds, "s", at_most=1)
    verified = measure(bench.host, "verify")
    show("host verify", verified.seconds, "s", at_most=20)
    show("host verify, peak memory", verified.mebibytes, "MiB")
