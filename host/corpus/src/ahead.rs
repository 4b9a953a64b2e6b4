//! Reads cases on a second thread while the first checks them.

use std::{
    sync::mpsc::sync_channel,
    thread,
    time::{Duration, Instant},
};

use super::Cases;

/// Batches are cut by time, so that those of huge cases are short.
const BATCH_TIME: Duration = Duration::from_millis(1);
const BATCHES_AHEAD: usize = 4;

/// Gives `consume` the same cases in the same order.
pub fn read_ahead<T>(mut cases: Cases, consume: impl FnOnce(Cases) -> T) -> T {
    let (sender, batches) = sync_channel(BATCHES_AHEAD);
    thread::scope(|scope| {
        scope.spawn(move || {
            let (mut batch, mut started) = (Vec::new(), Instant::now());
            for case in &mut cases {
                batch.push(case);
                if started.elapsed() > BATCH_TIME {
                    let next = Vec::with_capacity(batch.len());
                    // The consumer has stopped at an error.
                    if sender.send(std::mem::replace(&mut batch, next)).is_err() {
                        return;
                    }
                    started = Instant::now();
                }
            }
            let _ = sender.send(batch);
        });
        consume(Box::new(batches.into_iter().flatten()))
    })
}
