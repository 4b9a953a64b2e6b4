//! Cases: where they come from, and which of them a run takes.

mod case;
pub mod native;
pub mod read;

pub use case::{Body, Case, Classification, Place, REWRITE};

pub type Cases<'a> = Box<dyn Iterator<Item = anyhow::Result<Case>> + Send + 'a>;
