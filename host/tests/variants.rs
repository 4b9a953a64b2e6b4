//! `--variants`, `--transform` and the memorisation check.
