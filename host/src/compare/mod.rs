//! Sets results side by side, checks one against an earlier one, and joins shards.

mod baseline;
mod merge;
mod table;

pub use baseline::{Change, check_baseline};
pub use merge::merge;
pub use table::Comparison;
