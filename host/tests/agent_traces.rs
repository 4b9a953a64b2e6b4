//! The tools, traces and drift suites.

mod corpus;
mod export;
mod tools;
