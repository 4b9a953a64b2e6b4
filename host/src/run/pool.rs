//! Runs cases on several threads, and hands the rows over in the order of the cases.
//!
//! The threads also read the cases and store the rows, so `--jobs 1` really uses one core.

use std::{
    collections::BTreeMap,
    sync::{
        Condvar, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use host_core::base::lock;

/// Quick cases are taken in batches of about this long, so that threads seldom meet at a lock, and
/// seldom trade places with their workers: each wakes to cold caches.
const BATCH_TIME: Duration = Duration::from_millis(25);
const MAX_BATCH: usize = 1024;
/// A batch ends with the case that fills this, since large cases can follow quick ones.
const MAX_BATCH_BYTES: usize = 1 << 20;
/// Threads pause when this many bytes of rows wait behind one slow case.
const MAX_WAITING: usize = 16 << 20;

pub trait Job: Sync {
    type Case;
    type Row: Send;

    /// What each thread keeps for itself.
    type Own: Send;

    /// Adds the rows of `cases`, in order, until they end, one fails or the run has `stopped`. An error ends the run.
    fn run(
        &self,
        own: &mut Self::Own,
        cases: Vec<Self::Case>,
        stopped: &AtomicBool,
        rows: &mut Vec<Self::Row>,
    ) -> Result<()>;
    fn size(row: &Self::Row) -> usize;
    fn case_size(case: &Self::Case) -> usize;
}

struct Queue<R, S> {
    /// Taken by the thread that is storing rows, so that no other waits for the disk.
    sink: Option<S>,
    next: u64,
    waiting: BTreeMap<u64, Vec<R>>,
    waiting_bytes: usize,
    error: Option<anyhow::Error>,
}

impl<R, S> Queue<R, S> {
    fn take_next(&mut self) -> Option<Vec<R>> {
        self.waiting.remove(&self.next).inspect(|_| self.next += 1)
    }
}

struct Pool<'a, J: Job, I, S> {
    job: &'a J,
    /// The cases, and the number of the next batch.
    source: Mutex<(I, u64)>,
    queue: Mutex<Queue<J::Row, S>>,
    drained: Condvar,
    stopped: AtomicBool,
}

/// Returns the first error. The rows of all cases that finished reach `sink` all the same.
pub fn run<J, I, S>(job: &J, cases: I, threads: &mut [J::Own], sink: S) -> Result<()>
where
    J: Job,
    I: Iterator<Item = Result<J::Case>> + Send,
    S: FnMut(Vec<J::Row>) -> Result<()> + Send,
{
    let queue = Queue {
        sink: Some(sink),
        next: 0,
        waiting: BTreeMap::new(),
        waiting_bytes: 0,
        error: None,
    };
    let pool = Pool {
        job,
        source: Mutex::new((cases.fuse(), 0)),
        queue: Mutex::new(queue),
        drained: Condvar::new(),
        stopped: false.into(),
    };
    thread::scope(|scope| {
        let (pool, mut threads) = (&pool, threads.iter_mut());
        let first = threads.next();
        let started = threads.try_for_each(|own| {
            thread::Builder::new()
                .spawn_scoped(scope, || pool.work(own))
                .map(drop)
        });
        pool.stopped.fetch_or(started.is_err(), Relaxed);
        first.into_iter().for_each(|own| pool.work(own));
        started.context("cannot start a thread; try fewer --jobs or less --concurrency")
    })?;
    pool.queue
        .into_inner()
        .expect("a thread's panic has ended the scope")
        .error
        .map_or(Ok(()), Err)
}

impl<J, I, S> Pool<'_, J, I, S>
where
    J: Job,
    I: Iterator<Item = Result<J::Case>>,
    S: FnMut(Vec<J::Row>) -> Result<()>,
{
    fn work(&self, own: &mut J::Own) {
        let mut size = 1;
        while let Some((number, taken)) = self.take(size) {
            let (started, mut rows) = (Instant::now(), Vec::with_capacity(taken.len()));
            let (mut cases, mut unread) = (Vec::with_capacity(taken.len()), Ok(()));
            for case in taken {
                unread = unread.and(case).map(|case| cases.push(case));
            }
            let error = self
                .job
                .run(own, cases, &self.stopped, &mut rows)
                .and(unread)
                .err();
            size = if started.elapsed() < BATCH_TIME {
                (2 * size).min(MAX_BATCH)
            } else {
                size.div_ceil(2)
            };
            self.deliver(number, rows, error);
        }
    }

    fn take(&self, size: usize) -> Option<(u64, Vec<Result<J::Case>>)> {
        let (source, next) = &mut *lock(&self.source);
        let (mut cases, mut bytes) = (Vec::new(), 0);
        for case in source.take(if self.stopped.load(Relaxed) { 0 } else { size }) {
            bytes += case.as_ref().map_or(0, J::case_size);
            cases.push(case);
            if bytes >= MAX_BATCH_BYTES {
                break;
            }
        }
        *next += u64::from(!cases.is_empty());
        (!cases.is_empty()).then(|| (*next - 1, cases))
    }

    fn deliver(&self, number: u64, rows: Vec<J::Row>, error: Option<anyhow::Error>) {
        let bytes = Self::bytes(&rows);
        let mut queue = self.lock_queue(error);
        queue.waiting_bytes += bytes;
        queue.waiting.insert(number, rows);
        if let Some(mut sink) = queue.sink.take() {
            while let Some(rows) = queue.take_next() {
                drop(queue);
                let bytes = Self::bytes(&rows);
                let stored = sink(rows);
                queue = self.lock_queue(stored.err());
                if queue.waiting_bytes > MAX_WAITING {
                    self.drained.notify_all();
                }
                queue.waiting_bytes -= bytes;
            }
            queue.sink = Some(sink);
        }
        // The thread with the sink or the oldest batch is not here, so it will drain the rest.
        drop(
            self.drained
                .wait_while(queue, |queue| queue.waiting_bytes > MAX_WAITING),
        );
    }

    /// Notes `error` on the way, which stops the run.
    fn lock_queue(&self, error: Option<anyhow::Error>) -> MutexGuard<'_, Queue<J::Row, S>> {
        let mut queue = lock(&self.queue);
        if let Some(error) = error {
            queue.error.get_or_insert(error);
            self.stopped.store(true, Relaxed);
        }
        queue
    }

    fn bytes(rows: &[J::Row]) -> usize {
        rows.iter().map(J::size).sum()
    }
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    const LARGE: usize = 2_000_000;

    /// Each row is its case, and so large that a few fill the queue.
    struct Echo;

    impl Job for Echo {
        type Case = usize;
        type Row = usize;
        type Own = ();

        fn run(
            &self,
            (): &mut (),
            cases: Vec<usize>,
            _: &AtomicBool,
            rows: &mut Vec<usize>,
        ) -> Result<()> {
            let bytes: usize = cases.iter().map(Self::case_size).sum();
            ensure!(bytes < MAX_BATCH_BYTES + LARGE, "a batch of {bytes} bytes");
            rows.extend(cases);
            Ok(())
        }

        fn size(_: &usize) -> usize {
            MAX_WAITING / 100
        }

        fn case_size(case: &usize) -> usize {
            if (2_000..2_300).contains(case) {
                LARGE
            } else {
                10
            }
        }
    }

    fn stored(cases: usize, refused: Option<usize>) -> (Vec<usize>, Result<()>) {
        let mut rows = Vec::new();
        let sink = |batch: Vec<usize>| {
            batch.into_iter().try_for_each(|row| {
                ensure!(Some(row) != refused, "the disk is full");
                thread::yield_now();
                rows.push(row);
                Ok(())
            })
        };
        let outcome = run(&Echo, (0..cases).map(Ok), &mut [(); 8], sink);
        (rows, outcome)
    }

    #[test]
    fn rows_stay_in_order_behind_a_slow_sink() {
        let (rows, outcome) = stored(5_000, None);
        outcome.unwrap();
        assert!(rows.into_iter().eq(0..5_000));
    }

    #[test]
    fn large_cases_after_quick_ones_are_not_batched() {
        run(&Echo, (0..2_300).map(Ok), &mut [()], |_| Ok(())).unwrap();
    }

    #[test]
    fn a_failed_sink_ends_an_endless_run() {
        let (rows, outcome) = stored(usize::MAX, Some(500));
        assert_eq!(outcome.unwrap_err().to_string(), "the disk is full");
        assert!(rows[..500].iter().copied().eq(0..500));
    }
}
