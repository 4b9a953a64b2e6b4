//! The wall-clock timeout, which stands still while a model is awaited.

use std::{
    future::poll_fn,
    pin::pin,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::Poll,
    time::{Duration, Instant},
};

use host_core::base::lock;

use super::{
    breach::Breach,
    ticker::{TICK, flush_if_due, ticks},
};

#[derive(Default)]
pub struct Watch {
    /// `None` while paused.
    deadline: Mutex<Option<Instant>>,
    checked_at_tick: AtomicU64,
}

impl Watch {
    pub fn set(&self, left: Duration) {
        *lock(&self.deadline) = Instant::now().checked_add(left);
    }

    /// Every slow case comes here, so it is also where earlier answers stop waiting for one.
    pub fn check(&self) -> wasmtime::Result<()> {
        flush_if_due();
        match *lock(&self.deadline) {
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

    pub fn paused<T>(&self, wait: impl FnOnce() -> T) -> T {
        let deadline = lock(&self.deadline).take();
        let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
        let result = wait();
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
        // Most calls never wait, and need no timer.
        if let Poll::Ready(result) =
            poll_fn(|context| Poll::Ready(call.as_mut().poll(context))).await
        {
            return result;
        }
        loop {
            match tokio::time::timeout(5 * TICK, &mut call).await {
                Ok(result) => return result,
                Err(_) => self.check()?,
            }
        }
    }
}
