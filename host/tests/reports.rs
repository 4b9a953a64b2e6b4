//! The formats of `host report`.
