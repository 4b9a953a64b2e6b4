//! The bounds on memory and time hold for all that a guest or a file causes in the host.

pub mod allocation;
mod endings;
mod sizes;
mod tools;
