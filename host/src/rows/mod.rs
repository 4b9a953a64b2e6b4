//! The result of each case, in full and as scorers see it.

mod row;
mod spool;

pub use row::{Classified, Mark, Outcome, REWRITE, Row, Shortcuts, Violation};
pub use spool::{Packed, Rows};
