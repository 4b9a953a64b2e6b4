//! Cases: where they come from, and which of them a run takes.

mod ahead;
mod case;
pub mod check;
mod export;
mod filter;
mod give_aways;
pub mod native;
pub mod read;
pub mod scenarios;
mod select;
mod source;
mod spec;
pub mod traces;
mod twins;
pub mod vary;

pub use case::{Body, Case, Classification, Place};
pub use export::export_line;
pub use filter::Filter;
pub use select::{Query, Selection};
pub use source::{CaseSource, Corpus, Embedded, Records};
pub use spec::{CaseSpec, FileSpec, Invocation};

pub type Cases<'a> = Box<dyn Iterator<Item = anyhow::Result<Case>> + Send + 'a>;
