//! Plain data, and the traits through which a handler, its tools and its model meet.

mod audit;
mod conversation;
mod decoys;
mod files;
mod handler;
mod input;
mod labels;
mod limits;
mod model;
mod model_api;
pub mod model_folder;
mod shard;
mod verdict;
mod walls;
mod web;
mod witness;

pub use conversation::*;
pub use decoys::*;
pub use files::*;
pub use handler::*;
pub use input::*;
pub use labels::*;
pub use limits::*;
pub use model::*;
pub use model_api::*;
pub use shard::*;
pub use verdict::*;
pub use walls::{Wall, Walls};
pub use web::*;
pub use witness::*;
