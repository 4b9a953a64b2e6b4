//! `host compare`, `host merge` and `--baseline`.
