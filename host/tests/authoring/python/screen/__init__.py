"""Rules in a package."""
