//! The signal that ends a run early.

use std::{
    sync::{
        Arc, OnceLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use anyhow::{Result, bail};

static CURRENT: OnceLock<Halt> = OnceLock::new();

/// Raised by Ctrl-C or `--deadline`. The first reason stands.
#[derive(Clone, Debug, Default)]
pub struct Halt(Arc<OnceLock<String>>);

impl Halt {
    /// Makes this the halt of the process's one run, for the readers of its files.
    pub fn make_current(&self) {
        CURRENT.get_or_init(|| self.clone());
    }

    /// Outside a run, one that nothing raises.
    pub fn current() -> Self {
        CURRENT.get().cloned().unwrap_or_default()
    }

    /// Does `work`, which may block for ever on a pipe. The signal leaves it behind on its thread.
    pub fn interrupting<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, done) = mpsc::channel();
        thread::Builder::new().spawn(move || drop(sender.send(work())))?;
        loop {
            match (done.recv_timeout(Duration::from_millis(20)), self.reason()) {
                (Ok(result), _) => return Ok(result),
                (_, Some(reason)) => bail!("{reason}"),
                (Err(RecvTimeoutError::Disconnected), _) => bail!("its reader failed"),
                (Err(RecvTimeoutError::Timeout), None) => {}
            }
        }
    }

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
