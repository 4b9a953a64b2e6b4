//! Virtual time. It starts at the same instant in every case, and sleeping costs no real time.

use std::{
    future::poll_fn,
    mem::replace,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::Poll,
};

use async_trait::async_trait;
use wasmtime::{Result, component::Resource};
use wasmtime_wasi::p2::{
    DynPollable, Pollable,
    bindings::clocks::{monotonic_clock, wall_clock},
    subscribe,
};

use crate::state::State;

/// 2025-01-01T00:00:00Z.
pub const START_SECONDS: u64 = 1_735_689_600;
/// Each look at the clock takes this many nanoseconds, so that a busy wait ends.
const STEP: u64 = 10_000;
/// In place of the earliest deadline, when nobody waits.
const NOBODY: u64 = u64::MAX;
const NANOS: u64 = 1_000_000_000;

#[derive(Default)]
pub struct Clock(Option<Arc<Time>>);

/// Nanoseconds since the start. Atomic only because pollables must be `Send`.
struct Time {
    now: AtomicU64,
    /// The earliest deadline that is being waited for.
    next: AtomicU64,
}

impl Clock {
    fn time(&mut self) -> &Arc<Time> {
        self.0.get_or_insert_with(|| {
            Arc::new(Time {
                now: 0.into(),
                next: NOBODY.into(),
            })
        })
    }
}

impl Time {
    fn read(&self) -> u64 {
        let now = self.now.load(Relaxed).saturating_add(STEP);
        self.now.store(now, Relaxed);
        now
    }
}

struct Timer {
    time: Arc<Time>,
    deadline: u64,
}

/// Withdraws the deadlines of a wait that has ended, or was only a peek.
struct Waiting<'a>(&'a Time);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.next.store(NOBODY, Relaxed);
    }
}

#[async_trait]
impl Pollable for Timer {
    /// Of several timers polled together only the earliest fires: each names its deadline and
    /// yields once, and then time jumps to the first of them.
    async fn ready(&mut self) {
        if self.time.read() >= self.deadline {
            return;
        }
        let _waiting = Waiting(&self.time);
        self.time.next.fetch_min(self.deadline, Relaxed);
        let mut look = Poll::Pending;
        poll_fn(|_| replace(&mut look, Poll::Ready(()))).await;
        let next = self.time.next.load(Relaxed);
        if next != NOBODY {
            self.time.now.fetch_max(next, Relaxed);
        }
        if self.time.now.load(Relaxed) < self.deadline {
            std::future::pending::<()>().await;
        }
    }
}

impl monotonic_clock::Host for State {
    fn now(&mut self) -> Result<u64> {
        Ok(self.clock.time().read())
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(STEP)
    }

    fn subscribe_instant(&mut self, deadline: u64) -> Result<Resource<DynPollable>> {
        let timer = self.table.push(Timer {
            time: self.clock.time().clone(),
            deadline: deadline.min(NOBODY - 1),
        })?;
        subscribe(&mut self.table, timer)
    }

    fn subscribe_duration(&mut self, duration: u64) -> Result<Resource<DynPollable>> {
        let now = self.clock.time().read();
        self.subscribe_instant(now.saturating_add(duration))
    }
}

impl wall_clock::Host for State {
    fn now(&mut self) -> Result<wall_clock::Datetime> {
        let now = self.clock.time().read();
        Ok(wall_clock::Datetime {
            seconds: START_SECONDS + now / NANOS,
            nanoseconds: (now % NANOS) as u32,
        })
    }

    fn resolution(&mut self) -> Result<wall_clock::Datetime> {
        Ok(wall_clock::Datetime {
            seconds: 0,
            nanoseconds: STEP as u32,
        })
    }
}
