//! Runs cases on several threads, and hands the rows over in the order of the cases.
//!
//! The workers also read the cases and store the rows, so `--jobs 1` really uses one core.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    sync::{
        Condvar, Mutex,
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

    fn worker(&self) -> Self::Worker;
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
    sink: S,
    next: u64,
    waiting: BTreeMap<u64, Vec<R>>,
    waiting_bytes: usize,
    error: Option<anyhow::Error>,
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
        sink,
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
    let work = || runtime.block_on(pool.work());
    thread::scope(|scope| {
        let started = (1..workers)
            .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, work).map(drop));
        pool.stopped.fetch_or(started.is_err(), Relaxed);
        work();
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
    async fn work(&self) {
        let (mut worker, mut size, mut cases) = (self.job.worker(), 1, Vec::new());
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
        let mut guard = self.queue.lock().expect("no worker panics");
        let queue = &mut *guard;
        let was_full = queue.waiting_bytes > MAX_WAITING;
        queue.error = queue.error.take().or(error);
        queue.waiting_bytes += rows.iter().map(J::size).sum::<usize>();
        queue.waiting.insert(number, rows);
        while let Some(rows) = queue.waiting.remove(&queue.next) {
            queue.next += 1;
            for row in rows {
                queue.waiting_bytes -= J::size(&row);
                if let Err(error) = (queue.sink)(row) {
                    queue.error.get_or_insert(error);
                }
            }
        }
        if queue.error.is_some() {
            self.stopped.store(true, Relaxed);
        }
        if was_full {
            self.drained.notify_all();
        }
        // The worker with the oldest batch is not here, so it will come and drain the rest.
        drop(
            self.drained
                .wait_while(guard, |queue| queue.waiting_bytes > MAX_WAITING),
        );
    }
}
