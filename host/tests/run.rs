//! `host run` on the trust suite.

mod bad_input;
mod faults;
pub mod guests;
mod scoring;
mod subjects;
pub mod workers;
