"""Installs packages, and gives them WASI builds of their native extensions. Runs on the author's own Python."""
