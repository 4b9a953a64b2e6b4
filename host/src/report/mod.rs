//! Reports. Each is made from a results document alone, and keeps hostile text inert.

pub mod case;
pub mod comparison;
pub mod corpus;
pub mod formats;
mod guard;
pub mod inspection;
mod markdown;
pub mod outline;
pub mod run;
mod suite;
mod terminal;
