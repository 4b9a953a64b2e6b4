//! Agents that keep their own prompt and tools.

mod apis;
mod command;
