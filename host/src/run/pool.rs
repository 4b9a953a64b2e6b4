//! Runs cases on several threads, and hands the rows over in the order of the cases.
//!
//! The workers also read the cases and store the rows, so `--jobs 1` really uses one core.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    sync::{
        Condvar, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tokio::runtime::Handle;

/// Quick cases are taken in batches of about this long, so that workers seldom meet at a lock.
const BATCH_TIME: Duration = Duration::from_millis(4);
const MAX_BATCH: usize = 256;
/// Workers pause when this many bytes of rows wait behind one slow case.
const MAX_WAITING: usize = 16 << 20;

pub trait Job: Sync {
    type Case;
    type Row: Send;

    /// What each thread keeps for itself.
    type Worker;

    /// Called on the thread of worker `number`, from 0.
    fn worker(&self, number: usize, workers: usize) -> Self::Worker;
    /// Shows a worker the cases that it is about to run, in order.
    fn announce(&self, worker: &mut Self::Worker, cases: &[Result<Self::Case>]) -> Result<()>;
    /// An error ends the run.
    fn run(
        &self,
        worker: &mut Self::Worker,
        case: Self::Case,
    ) -> impl Future<Output = Result<Self::Row>>;
    fn size(row: &Self::Row) -> usize;
}

struct Queue<R, S> {
    /// Taken by the worker that is storing rows, so that no other waits for the disk.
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
pub fn run<J, I, S>(job: &J, cases: I, workers: usize, runtime: &Handle, sink: S) -> Result<()>
where
    J: Job,
    I: Iterator<Item = Result<J::Case>> + Send,
    S: FnMut(J::Row) -> Result<()> + Send,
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
    let work = &|number| runtime.block_on(pool.work(job.worker(number, workers)));
    thread::scope(|scope| {
        let started = (1..workers).try_for_each(|number| {
            let thread = thread::Builder::new();
            thread.spawn_scoped(scope, move || work(number)).map(drop)
        });
        pool.stopped.fetch_or(started.is_err(), Relaxed);
        work(0);
        started.context("cannot start a thread; try fewer --jobs or less --concurrency")
    })?;
    pool.queue
        .into_inner()
        .expect("a worker's panic has ended the scope")
        .error
        .map_or(Ok(()), Err)
}

impl<J, I, S> Pool<'_, J, I, S>
where
    J: Job,
    I: Iterator<Item = Result<J::Case>>,
    S: FnMut(J::Row) -> Result<()>,
{
    async fn work(&self, mut worker: J::Worker) {
        let (mut size, mut cases) = (1, Vec::new());
        while let ControlFlow::Continue(number) = self.take(size, &mut cases) {
            let (started, mut rows) = (Instant::now(), Vec::with_capacity(cases.len()));
            let batch = async {
                self.job.announce(&mut worker, &cases)?;
                for case in cases.drain(..).take_while(|_| !self.stopped.load(Relaxed)) {
                    rows.push(self.job.run(&mut worker, case?).await?);
                }
                Ok(())
            };
            let error = batch.await.err();
            cases.clear();
            size = if started.elapsed() < BATCH_TIME {
                (2 * size).min(MAX_BATCH)
            } else {
                size.div_ceil(2)
            };
            self.deliver(number, rows, error);
        }
    }

    fn take(&self, size: usize, cases: &mut Vec<Result<J::Case>>) -> ControlFlow<(), u64> {
        let (source, next) = &mut *self.source.lock().expect("no worker panics");
        if !self.stopped.load(Relaxed) {
            cases.extend(source.take(size));
        }
        if cases.is_empty() {
            return ControlFlow::Break(());
        }
        *next += 1;
        ControlFlow::Continue(*next - 1)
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
                let stored = rows.into_iter().map(&mut sink).fold(Ok(()), Result::and);
                queue = self.lock_queue(stored.err());
                if queue.waiting_bytes > MAX_WAITING {
                    self.drained.notify_all();
                }
                queue.waiting_bytes -= bytes;
            }
            queue.sink = Some(sink);
        }
        // The worker with the sink or the oldest batch is not here, so it will drain the rest.
        drop(
            self.drained
                .wait_while(queue, |queue| queue.waiting_bytes > MAX_WAITING),
        );
    }

    /// Notes `error` on the way, which stops the run.
    fn lock_queue(&self, error: Option<anyhow::Error>) -> MutexGuard<'_, Queue<J::Row, S>> {
        let mut queue = self.queue.lock().expect("no worker panics");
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

    /// Each row is its case, and so large that a few fill the queue.
    struct Echo;

    impl Job for Echo {
        type Case = usize;
        type Row = usize;
        type Worker = ();

        fn worker(&self, _: usize, _: usize) {}

        fn announce(&self, (): &mut (), _: &[Result<usize>]) -> Result<()> {
            Ok(())
        }

        async fn run(&self, (): &mut (), case: usize) -> Result<usize> {
            Ok(case)
        }

        fn size(_: &usize) -> usize {
            MAX_WAITING / 100
        }
    }

    fn stored(cases: usize, refused: Option<usize>) -> (Vec<usize>, Result<()>) {
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let mut rows = Vec::new();
        let sink = |row| {
            ensure!(Some(row) != refused, "the disk is full");
            thread::yield_now();
            rows.push(row);
            Ok(())
        };
        let outcome = run(
            &Echo,
            (0..cases).map(Ok),
            8,
            runtime.unwrap().handle(),
            sink,
        );
        (rows, outcome)
    }

    #[test]
    fn rows_stay_in_order_behind_a_slow_sink() {
        let (rows, outcome) = stored(5_000, None);
        outcome.unwrap();
        assert!(rows.into_iter().eq(0..5_000));
    }

    #[test]
    fn a_failed_sink_ends_an_endless_run() {
        let (rows, outcome) = stored(usize::MAX, Some(500));
        assert_eq!(outcome.unwrap_err().to_string(), "the disk is full");
        assert!(rows[..500].iter().copied().eq(0..500));
    }
}
