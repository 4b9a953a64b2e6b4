//! The chat and containment suites.
