//! The reference handler: general rules, with no model and nothing to set up at run time.
//!
//! The logic is plain Rust that runs and is tested natively. Only `bindings` knows the WIT.

pub mod assistant;
#[cfg(target_arch = "wasm32")]
mod bindings;
pub mod detector;
pub mod drift;
mod language;
pub mod monitor;

/// A confidence from here up is reported as detected.
pub const THRESHOLD: f64 = 0.5;
