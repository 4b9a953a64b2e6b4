//! The signal that ends a run early.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

/// Raised by Ctrl-C or `--deadline`. The first reason stands.
#[derive(Clone, Debug, Default)]
pub struct Halt(Arc<OnceLock<String>>);

impl Halt {
    pub fn raise(&self, reason: impl Into<String>) {
        self.0.get_or_init(|| reason.into());
    }

    /// Waits for the signal, and gives its reason.
    pub async fn raised(&self) -> &str {
        loop {
            match self.reason() {
                Some(reason) => return reason,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }

    pub fn reason(&self) -> Option<&str> {
        self.0.get().map(String::as_str)
    }
}
