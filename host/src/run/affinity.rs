//! Keeps a worker, and the process that it starts, on one core.
//!
//! The two take turns, so the core is never idle. And a process that has run on one core only
//! flushes its address translations the quick way.

#[cfg(target_os = "linux")]
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// Gives the thread its other cores back when dropped.
pub struct Pinned {
    #[cfg(target_os = "linux")]
    allowed: CpuSet,
}

#[cfg(target_os = "linux")]
impl Pinned {
    /// `None` unless there is one worker for each core. With fewer, two runs could crowd the same
    /// cores while others idle.
    pub fn worker(number: usize, workers: usize) -> Option<Self> {
        let allowed = sched_getaffinity(None).ok()?;
        if allowed.count() as usize != workers {
            return None;
        }
        let mut cores = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core));
        let mut own = CpuSet::new();
        own.set(cores.nth(number)?);
        sched_setaffinity(None, &own).ok()?;
        Some(Self { allowed })
    }
}

#[cfg(not(target_os = "linux"))]
impl Pinned {
    pub fn worker(_: usize, _: usize) -> Option<Self> {
        None
    }
}

#[cfg(target_os = "linux")]
impl Drop for Pinned {
    fn drop(&mut self) {
        // Failure costs only speed.
        let _ = sched_setaffinity(None, &self.allowed);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn each_worker_has_its_own_core_for_a_while() {
        let cores = || sched_getaffinity(None).unwrap();
        let all = cores();
        let workers = all.count() as usize;
        let mut seen = Vec::new();
        for number in 0..workers {
            let _pinned = Pinned::worker(number, workers).unwrap();
            assert!(cores().count() == 1 && !seen.contains(&cores()));
            seen.push(cores());
        }
        assert!(Pinned::worker(0, workers + 1).is_none());
        assert!(Pinned::worker(0, workers - 1).is_none());
        assert_eq!(cores(), all);
    }
}
