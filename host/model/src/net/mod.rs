//! The HTTP client: retries, secret scrubbing, and answers that are recorded and replayed.

mod compression;
mod cookies;
mod field;
pub mod http;
mod journal;
mod rate;
mod recording;
pub mod secrets;
mod store;
mod tls;

pub use cookies::Jar;
pub use field::Field;
pub use http::{Address, Patience, Waiter};
pub use journal::JournalName;
pub use rate::Rate;
pub use recording::CallKey;
pub use store::{Keeping, Store};
