//! Advances an engine's epoch, so that a running guest is checked against the clock.

use std::{
    io, mem, ptr,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use wasmtime::Engine;

/// How often a running guest is checked against the clock.
pub const TICK: Duration = Duration::from_millis(10);

static TICKS: AtomicU64 = AtomicU64::new(0);
static MAY_USE_ALARM: AtomicBool = AtomicBool::new(false);
static ALARMED: OnceLock<Engine> = OnceLock::new();

/// A number that changes at least once a tick, and is far cheaper to read than the clock.
pub fn ticks() -> u64 {
    TICKS.load(Relaxed)
}

/// Gives SIGALRM to the next engine for good, in place of a thread. With a second thread, however
/// idle, each `mprotect` must reckon with other cores, which costs a tenth of a quick case.
pub fn tick_by_alarm() {
    MAY_USE_ALARM.store(true, Relaxed);
}

pub fn start(engine: &Engine) -> Result<()> {
    if MAY_USE_ALARM.load(Relaxed) && ALARMED.set(engine.clone()).is_ok() {
        return start_alarm().context("cannot start a timer");
    }
    let weak = engine.weak();
    let until_dropped = move || {
        while weak.upgrade().inspect(tick).is_some() {
            thread::sleep(TICK);
        }
    };
    let thread = thread::Builder::new().name("epoch".into());
    thread
        .spawn(until_dropped)
        .context("cannot start a thread")?;
    Ok(())
}

fn tick(engine: &Engine) {
    engine.increment_epoch();
    TICKS.fetch_add(1, Relaxed);
}

extern "C" fn on_alarm(_: libc::c_int) {
    ALARMED.get().into_iter().for_each(tick);
}

fn start_alarm() -> io::Result<()> {
    let period = libc::timeval {
        tv_sec: 0,
        tv_usec: TICK.as_micros() as libc::suseconds_t,
    };
    let timer = libc::itimerval {
        it_interval: period,
        it_value: period,
    };
    // SAFETY: zeroes are valid for these C structs, and each pointer is null or to a local that
    // outlives its call. The handler touches only atomics, so it may interrupt anything.
    let is_started = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_alarm as extern "C" fn(libc::c_int) as libc::sighandler_t;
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
