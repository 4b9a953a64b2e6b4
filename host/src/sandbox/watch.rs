//! The wall-clock timeout, which stands still while a model is awaited.

use std::{
    pin::pin,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::{
    breach::Breach,
    ticker::{TICK, ticks},
};
use crate::types::Halt;

/// The run was halted under the guest, which is no fault of the guest's.
#[derive(Debug)]
pub struct Halted(pub String);

impl std::fmt::Display for Halted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Halted {}

pub struct Watch {
    /// `None` while paused.
    deadline: Mutex<Option<Instant>>,
    halt: Halt,
    checked_at_tick: AtomicU64,
}

impl Watch {
    pub fn new(halt: Halt) -> Self {
        Self {
            deadline: Mutex::new(None),
            halt,
            checked_at_tick: ticks().into(),
        }
    }

    pub fn set(&self, left: Duration) {
        self.replace(Instant::now().checked_add(left));
    }

    pub fn check(&self) -> wasmtime::Result<()> {
        if let Some(reason) = self.halt.reason() {
            return Err(Halted(reason.into()).into());
        }
        match *self.deadline.lock().expect("no panic holds the deadline") {
            Some(deadline) if Instant::now() > deadline => Err(Breach::Timeout.into()),
            _ => Ok(()),
        }
    }

    /// Like [`Self::check`], but at most once a tick: this runs after every `memory.copy`.
    pub fn glance(&self) -> wasmtime::Result<()> {
        let now = ticks();
        if self.checked_at_tick.load(Relaxed) == now {
            return Ok(());
        }
        self.checked_at_tick.store(now, Relaxed);
        self.check()
    }

    pub async fn paused<T>(&self, wait: impl Future<Output = T>) -> T {
        let left = self
            .replace(None)
            .map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let result = wait.await;
        if let Some(left) = left {
            self.set(left);
        }
        result
    }

    /// Ends a call that is waiting in the host, where no epoch can interrupt it.
    pub async fn guard<T>(
        &self,
        call: impl Future<Output = wasmtime::Result<T>>,
    ) -> wasmtime::Result<T> {
        let mut call = pin!(call);
        loop {
            match tokio::time::timeout(5 * TICK, &mut call).await {
                Ok(result) => return result,
                Err(_) => self.check()?,
            }
        }
    }

    fn replace(&self, deadline: Option<Instant>) -> Option<Instant> {
        std::mem::replace(
            &mut self.deadline.lock().expect("no panic holds the deadline"),
            deadline,
        )
    }
}
