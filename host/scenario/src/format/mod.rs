//! A scenario as it is written, and as it is ready to be played.

pub mod check;
pub mod episode;
pub mod injection;
pub mod load;
mod loose;
pub mod mock;
mod options;
pub mod record;
mod rework;
mod scenario;
pub mod tasks;
pub mod template;
pub mod validate;
pub mod values;

pub use options::Options;
pub use rework::{Opening, Placement, PlantedOrder};
pub(crate) use scenario::Blueprint;
pub use scenario::{Rules, Scenario};
