//! Cases: where they come from, and which of them a run takes.

mod ahead;
mod case;
pub mod check;
mod filter;
pub mod native;
pub mod read;
mod select;
mod source;
pub mod vary;

pub use case::{Body, Case, Classification, Place, REWRITE};
pub use filter::Filter;
pub use select::{Query, Selection};
pub use source::Corpus;

pub type Cases<'a> = Box<dyn Iterator<Item = anyhow::Result<Case>> + Send + 'a>;
