//! Advances an engine's epoch, so that a running guest is checked against the clock.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use wasmtime::Engine;

/// How often a running guest is checked against the clock.
pub const TICK: Duration = Duration::from_millis(10);

/// Ticks between two calls of `also`, each of which may wake the parent.
const TICKS_APART: u64 = 10;

static TICKS: AtomicU64 = AtomicU64::new(0);

/// A number that changes at least once a tick, and is far cheaper to read than the clock.
pub fn ticks() -> u64 {
    TICKS.load(Relaxed)
}

/// Ticks until the process ends, and calls `also` now and then.
pub fn start(engine: Engine, also: impl Fn() + Send + 'static) -> Result<()> {
    let tick = move || {
        loop {
            thread::sleep(TICK);
            engine.increment_epoch();
            if TICKS.fetch_add(1, Relaxed).is_multiple_of(TICKS_APART) {
                also();
            }
        }
    };
    let thread = thread::Builder::new().name("epoch".into());
    thread.spawn(tick).context("cannot start a thread")?;
    Ok(())
}
