//! Progress on stderr. It shows only on a terminal, and clears itself when dropped.

use std::{
    io::{IsTerminal, stderr},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::text::excerpt;

pub struct Progress(Option<ProgressBar>);

impl Progress {
    /// For work of unknown length.
    pub fn spinner(label: &str) -> Self {
        Self::show(label, None, "{spinner} {msg} ({elapsed})")
    }

    pub fn bar(label: &str, total: usize) -> Self {
        Self::show(
            label,
            Some(total as u64),
            "{spinner} {msg} {wide_bar} {pos}/{len} ({eta} left)",
        )
    }

    pub fn advance(&self, steps: usize) {
        if let Some(bar) = &self.0 {
            bar.inc(steps as u64);
        }
    }

    pub fn relabel(&self, label: &str) {
        if let Some(bar) = &self.0 {
            bar.set_message(excerpt(label, 50));
        }
    }

    fn show(label: &str, total: Option<u64>, template: &str) -> Self {
        Self(stderr().is_terminal().then(|| {
            let bar = total
                .map_or_else(ProgressBar::no_length, ProgressBar::new)
                .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
                .with_message(excerpt(label, 50))
                .with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        }))
    }
}
