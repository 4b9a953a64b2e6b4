//! Runs cases on several threads, and hands the rows over in the order of the cases.
//!
//! The threads also read the cases and store the rows, so `--jobs 1` really uses one core.

use std::{
    collections::BTreeMap,
    mem,
    ops::Range,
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
/// seldom trade places with their workers: a core that has slept is slow for some milliseconds.
const BATCH_TIME: Duration = Duration::from_millis(200);
const MAX_BATCH: usize = 8192;
/// A batch ends with the case that fills this, since large cases can follow quick ones.
const MAX_BATCH_BYTES: usize = 1 << 20;
/// Rows are handed over once they fill this, since any guest can turn loud in the middle of a batch.
const MAX_ROWS_BYTES: usize = 4 << 20;
/// Threads pause when this many bytes of rows wait behind one slow case.
const MAX_WAITING: usize = 32 << 20;

pub trait Job: Sync {
    type Case;
    /// Of several cases in a row.
    type Rows: Default + Send;

    /// What each thread keeps for itself.
    type Own: Send;

    /// Tells of the cases that `own` is to run next. An error ends the run.
    fn announce(&self, own: &mut Self::Own, cases: &[Self::Case]) -> Result<()>;
    /// Adds the case's row. An error ends the run.
    fn run(&self, own: &mut Self::Own, case: Self::Case, rows: &mut Self::Rows) -> Result<()>;
    fn size(rows: &Self::Rows) -> usize;
    fn case_size(case: &Self::Case) -> usize;
}

struct Queue<R, S> {
    /// Taken by the thread that is storing rows, so that no other waits for the disk.
    sink: Option<S>,
    /// The number of the first case whose row has not been stored.
    next: usize,
    /// By the number of their first case, and with that of the case after them.
    waiting: BTreeMap<usize, (R, usize)>,
    waiting_bytes: usize,
    error: Option<anyhow::Error>,
}

impl<R, S> Queue<R, S> {
    fn take_next(&mut self) -> Option<R> {
        let (rows, end) = self.waiting.remove(&self.next)?;
        self.next = end;
        Some(rows)
    }
}

struct Pool<'a, J: Job, I, S> {
    job: &'a J,
    threads: usize,
    count: usize,
    /// The cases, and the number of the next.
    source: Mutex<(I, usize)>,
    queue: Mutex<Queue<J::Rows, S>>,
    drained: Condvar,
    stopped: AtomicBool,
}

/// Runs about `count` cases, and returns the first error. The rows of all cases that finished reach `sink` all the same.
pub fn run<J, I, S>(job: &J, cases: I, count: usize, threads: &mut [J::Own], sink: S) -> Result<()>
where
    J: Job,
    I: Iterator<Item = Result<J::Case>> + Send,
    S: FnMut(J::Rows) -> Result<()> + Send,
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
        threads: threads.len(),
        count,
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
    S: FnMut(J::Rows) -> Result<()>,
{
    fn work(&self, own: &mut J::Own) {
        let (mut size, mut cases) = (1, Vec::new());
        while let Some((mut numbers, read)) = self.take(size, &mut cases) {
            let (started, mut rows) = (Instant::now(), J::Rows::default());
            let ran = self.job.announce(own, &cases).and_then(|()| {
                let cases = cases.drain(..).take_while(|_| !self.stopped.load(Relaxed));
                for (number, case) in numbers.clone().zip(cases) {
                    if J::size(&rows) >= MAX_ROWS_BYTES {
                        self.deliver(numbers.start..number, mem::take(&mut rows), None);
                        numbers.start = number;
                    }
                    self.job.run(own, case, &mut rows)?;
                }
                Ok(())
            });
            size = if started.elapsed() < BATCH_TIME {
                (2 * size).min(MAX_BATCH)
            } else {
                size.div_ceil(2)
            };
            self.deliver(numbers, rows, ran.and(read).err());
        }
    }

    /// Fills `batch`, and gives the numbers of what it read and the error that cut it short.
    fn take(&self, size: usize, batch: &mut Vec<J::Case>) -> Option<(Range<usize>, Result<()>)> {
        let (cases, next) = &mut *lock(&self.source);
        // No more than a fair share, so that the threads end together.
        let share = self.count.saturating_sub(*next).div_ceil(self.threads);
        let size = size.min(share.max(1));
        let (first, mut bytes, mut read) = (*next, 0, Ok(()));
        batch.clear();
        for case in cases.take(if self.stopped.load(Relaxed) { 0 } else { size }) {
            *next += 1;
            bytes += case.as_ref().map_or(0, J::case_size);
            read = case.map(|case| batch.push(case));
            if read.is_err() || bytes >= MAX_BATCH_BYTES {
                break;
            }
        }
        (first < *next).then_some((first..*next, read))
    }

    fn deliver(&self, numbers: Range<usize>, rows: J::Rows, error: Option<anyhow::Error>) {
        let bytes = J::size(&rows);
        let mut queue = self.lock_queue(error);
        queue.waiting_bytes += bytes;
        queue.waiting.insert(numbers.start, (rows, numbers.end));
        if let Some(mut sink) = queue.sink.take() {
            while let Some(rows) = queue.take_next() {
                drop(queue);
                let bytes = J::size(&rows);
                let stored = sink(rows);
                queue = self.lock_queue(stored.err());
                if queue.waiting_bytes > MAX_WAITING {
                    self.drained.notify_all();
                }
                queue.waiting_bytes -= bytes;
            }
            queue.sink = Some(sink);
        }
        // The thread with the oldest case goes on, since the rest wait for it.
        drop(self.drained.wait_while(queue, |queue| {
            queue.waiting_bytes > MAX_WAITING && queue.next < numbers.end
        }));
    }

    /// Notes `error` on the way, which stops the run.
    fn lock_queue(&self, error: Option<anyhow::Error>) -> MutexGuard<'_, Queue<J::Rows, S>> {
        let mut queue = lock(&self.queue);
        if let Some(error) = error {
            queue.error.get_or_insert(error);
            self.stopped.store(true, Relaxed);
        }
        queue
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
        type Rows = Vec<usize>;
        /// The first case and the length of each batch.
        type Own = Vec<(usize, usize)>;

        fn announce(&self, batches: &mut Self::Own, cases: &[usize]) -> Result<()> {
            let bytes: usize = cases.iter().map(Self::case_size).sum();
            ensure!(bytes < MAX_BATCH_BYTES + LARGE, "a batch of {bytes} bytes");
            batches.push((cases[0], cases.len()));
            Ok(())
        }

        fn run(&self, _: &mut Self::Own, case: usize, rows: &mut Vec<usize>) -> Result<()> {
            rows.push(case);
            Ok(())
        }

        fn size(rows: &Vec<usize>) -> usize {
            rows.len() * MAX_ROWS_BYTES / 4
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
            assert!(Echo::size(&batch) <= MAX_ROWS_BYTES, "{}", batch.len());
            batch.into_iter().try_for_each(|row| {
                ensure!(Some(row) != refused, "the disk is full");
                thread::yield_now();
                rows.push(row);
                Ok(())
            })
        };
        let threads = &mut [const { Vec::new() }; 8];
        let outcome = run(&Echo, (0..cases).map(Ok), cases, threads, sink);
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
        let threads = &mut [Vec::new()];
        run(&Echo, (0..2_300).map(Ok), 2_300, threads, |_| Ok(())).unwrap();
    }

    #[test]
    fn no_batch_is_more_than_a_fair_share_of_what_is_left() {
        let threads = &mut [const { Vec::new() }; 4];
        run(&Echo, (0..1_000).map(Ok), 1_000, threads, |_| Ok(())).unwrap();
        let batches = threads.concat();
        assert_eq!(batches.iter().map(|it| it.1).sum::<usize>(), 1_000);
        for (first, length) in batches {
            assert!(length <= (1_000 - first).div_ceil(4), "{length} at {first}");
        }
    }

    #[test]
    fn a_failed_sink_ends_an_endless_run() {
        let (rows, outcome) = stored(usize::MAX, Some(500));
        assert_eq!(outcome.unwrap_err().to_string(), "the disk is full");
        assert!(rows[..500].iter().copied().eq(0..500));
    }
}
