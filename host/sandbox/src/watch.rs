//! The wall-clock timeout, which stands still while a model is awaited.

use std::{
    cell::Cell,
    pin::pin,
    task::{Context, Poll, Waker},
    thread,
    time::{Duration, Instant},
};

use wasmtime::Result;

use super::{
    breach::Breach,
    ticker::{FLUSH_WITHIN_A_CASE, TICK, due_for_flush, ticks},
};

#[derive(Default)]
pub struct Watch {
    /// `None` while paused.
    deadline: Cell<Option<Instant>>,
    checked_at_tick: Cell<u64>,
}

impl Watch {
    pub fn set(&self, left: Duration) {
        self.deadline.set(Instant::now().checked_add(left));
    }

    /// Every slow case comes here, so it is also where earlier answers stop waiting for one.
    pub fn check(&self) -> Result<()> {
        if let Some(parent) = due_for_flush(FLUSH_WITHIN_A_CASE) {
            self.paused(|| parent.flush());
        }
        match self.deadline.get() {
            Some(deadline) if Instant::now() > deadline => Err(Breach::Timeout.into()),
            _ => Ok(()),
        }
    }

    /// Like [`Self::check`], but at most once a tick: this runs after every `memory.copy`.
    pub fn glance(&self) -> Result<()> {
        let now = ticks();
        match self.checked_at_tick.replace(now) == now {
            true => Ok(()),
            false => self.check(),
        }
    }

    pub fn paused<T>(&self, wait: impl FnOnce() -> T) -> T {
        let deadline = self.deadline.take();
        let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
        let result = wait();
        if let Some(left) = left {
            self.set(left);
        }
        result
    }

    /// Waits in the host, where no epoch can interrupt it, until the timeout. Nothing runs in the
    /// background to wake a call: it is ready at once, or as a timer is at the second look, or never.
    pub fn wait_for<T>(&self, call: impl Future<Output = T>) -> Result<T> {
        let (mut call, mut nobody) = (pin!(call), Context::from_waker(Waker::noop()));
        loop {
            for _ in 0..2 {
                if let Poll::Ready(value) = call.as_mut().poll(&mut nobody) {
                    return Ok(value);
                }
            }
            thread::sleep(TICK);
            self.check()?;
        }
    }
}
