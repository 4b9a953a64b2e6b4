//! The result of each case, in full and as scorers see it.

mod gaps;
mod guard;
mod own_tools;
mod packed;
mod row;
mod search;
mod spool;

pub use gaps::Gaps;
pub use guard::{Intervention, Unguarded};
pub use own_tools::OwnTools;
pub use packed::Packed;
use row::Names;
pub use row::{CaseViolation, Classified, Judged, Mark, Outcome, REWRITE, Row, Shortcuts};
pub use search::{Original, Proposals, Search};
pub use spool::Rows;
