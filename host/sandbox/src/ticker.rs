//! Advances an engine's epoch, so that a running guest is checked against the clock.
//!
//! A timer's signal does it. With a second thread, however idle, each `mprotect` must reckon with other cores.

use std::{
    io, mem, ptr,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use host_core::process::Parent;
use wasmtime::Engine;

/// How often a running guest is checked against the clock.
pub const TICK: Duration = Duration::from_millis(10);
/// For how many ticks answers stay queued behind quick cases. Each flush wakes the parent.
pub const FLUSH_BETWEEN_CASES: u64 = 20;
/// And behind a slow one. It is later, so that no quick case is timed while it waits for the parent.
pub const FLUSH_WITHIN_A_CASE: u64 = 30;

static TICKS: AtomicU64 = AtomicU64::new(0);
static WORKER: OnceLock<(Engine, &Parent)> = OnceLock::new();

/// A number that changes at least once a tick, and is far cheaper to read than the clock.
pub fn ticks() -> u64 {
    TICKS.load(Relaxed)
}

/// The parent, if its answers were last sent so many ticks ago. The caller is to send them now.
pub fn due_for_flush(after_ticks: u64) -> Option<&'static Parent> {
    static FLUSHED_AT: AtomicU64 = AtomicU64::new(0);
    let now = ticks();
    if now < FLUSHED_AT.load(Relaxed) + after_ticks {
        return None;
    }
    FLUSHED_AT.store(now, Relaxed);
    WORKER.get().map(|(_, parent)| *parent)
}

/// Ticks until the process ends. The walls refuse a timer, so this comes before them.
pub fn start(engine: Engine, parent: &'static Parent) -> Result<()> {
    ensure!(
        WORKER.set((engine, parent)).is_ok(),
        "a worker has one engine"
    );
    start_timer().context("cannot start a timer")
}

extern "C" fn tick(_: libc::c_int) {
    if let Some((engine, _)) = WORKER.get() {
        engine.increment_epoch();
    }
    TICKS.fetch_add(1, Relaxed);
}

fn start_timer() -> io::Result<()> {
    let period = libc::timeval {
        tv_sec: 0,
        tv_usec: TICK.as_micros() as _,
    };
    let timer = libc::itimerval {
        it_interval: period,
        it_value: period,
    };
    // SAFETY: zeros are valid for these C structs, and each pointer is null or to a local that outlives
    // its call. The handler touches only atomics, so it may interrupt anything.
    let is_started = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = tick as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART | libc::SA_ONSTACK;
        libc::sigemptyset(&mut action.sa_mask) == 0
            && libc::sigaddset(&mut action.sa_mask, libc::SIGALRM) == 0
            && libc::sigaction(libc::SIGALRM, &action, ptr::null_mut()) == 0
            // Whoever started the run may have blocked it.
            && libc::sigprocmask(libc::SIG_UNBLOCK, &action.sa_mask, ptr::null_mut()) == 0
            && libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) == 0
    };
    is_started
        .then_some(())
        .ok_or_else(io::Error::last_os_error)
}
