//! `host run` on the trust suite.

mod bad_input;
mod faults;
pub mod guests;
mod lanes;
mod scoring;
mod subjects;
