//! The async runtime behind timers and model calls, which also listens for the end of the run.

use std::time::Duration;

use anyhow::{Context, Result};
use host_core::base::Halt;
use tokio::{
    runtime::{Builder, Runtime},
    signal::unix::{SignalKind, signal},
};

/// Ctrl-C, SIGTERM, SIGHUP and the deadline raise `halt`, so that the cases finished so far are written.
pub fn start_runtime(halt: &Halt, deadline: Option<Duration>) -> Result<Runtime> {
    // Cases have threads of their own; this one only drives timers and sockets.
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .context("cannot start the runtime")?;
    let _entered = runtime.enter();
    let mut endings = vec![
        (SignalKind::interrupt(), "Ctrl-C"),
        (SignalKind::terminate(), "SIGTERM"),
    ];
    endings.extend((!is_under_nohup()).then_some((SignalKind::hangup(), "SIGHUP")));
    for (kind, name) in endings {
        let (mut signals, halt) = (
            signal(kind).context("cannot listen for signals")?,
            halt.clone(),
        );
        runtime.spawn(async move {
            signals.recv().await;
            halt.raise(format!("it was interrupted by {name}"));
            // A launcher may forward the signal that the whole group already got.
            let _ = tokio::time::timeout(Duration::from_millis(500), async {
                while signals.recv().await.is_some() {}
            })
            .await;
            signals.recv().await;
            std::process::exit(3);
        });
    }
    if let Some(deadline) = deadline {
        let halt = halt.clone();
        runtime.spawn(async move {
            tokio::time::sleep(deadline).await;
            halt.raise(format!(
                "the deadline of {} passed; raise --deadline",
                humantime::format_duration(deadline)
            ));
        });
    }
    Ok(runtime)
}

fn is_under_nohup() -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
