//! The tools, traces and drift suites.
