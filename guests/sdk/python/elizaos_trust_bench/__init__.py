"""Stands in for the package of elizaOS's trust benchmark, so that its handlers build unchanged."""

from .runner import TrustBenchmarkRunner
from .types import BenchmarkConfig, TrustHandler

__all__ = ["BenchmarkConfig", "TrustBenchmarkRunner", "TrustHandler"]
