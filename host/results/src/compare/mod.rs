//! Rankings, regressions and gates, as data, and the joining of shards.

mod baseline;
mod gate;
mod gates;
mod merge;
mod ranking;
mod shared;
mod violations;

pub use gate::Gate;
pub use gates::{GateSpec, Gates, Standing};
pub use merge::merge;
pub use ranking::{Contender, by_cases, ranked};
pub use shared::keep_shared;
