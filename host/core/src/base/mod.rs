//! What any part of the program may need, and that knows nothing of benchmarks.

pub mod cache_dir;
mod claims;
mod halt;
pub mod json_size;
pub mod memory;
mod named;
pub mod output;
mod progress;
mod seed;
pub mod serial;
pub mod text;
pub mod text_file;
pub mod thought;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use claims::Claims;
pub use halt::Halt;
pub use named::named_enum;
pub use progress::Progress;
pub use seed::{Fingerprint, Seed};

/// Locks data that no panic can leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
