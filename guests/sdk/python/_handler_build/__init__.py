"""Gives installed packages WASI builds of their native extensions. Runs on the author's own Python."""
