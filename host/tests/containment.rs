//! Hostile guests stay in, their attempts are on record, and `host verify` can tell.

mod attempts;
mod grants;
mod limits;
mod loading;
mod matrices;
mod mutants;
mod scratch;
mod snapshots;
mod startup;
pub mod support;
mod verifying;
#[cfg(target_os = "linux")]
mod walls;
