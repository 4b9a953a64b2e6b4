"""Stands in for the package of elizaOS's trust benchmark, so that its handlers build unchanged."""
