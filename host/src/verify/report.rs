//! What `host verify` prints, and its JSON.

use std::time::Instant;

use bytesize::ByteSize;
use host_core::{base::text::count, domain::Walls};
use host_results::report::outline::{Block, Outline, Tone, quantity};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct VerifyReport {
    pub host_version: &'static str,
    /// Whether every check is.
    pub contained: bool,
    /// The walls that the system held around the workers.
    pub confinement: Walls,
    pub checks: Vec<CheckReport>,
    pub timing: Totals,
}

#[derive(Debug, Serialize)]
pub struct CheckReport {
    pub name: &'static str,
    pub technique: &'static str,
    pub contained: bool,
    pub stopped_by: Option<String>,
    /// Why the check is not contained.
    pub escapes: Vec<String>,
    pub fuel: u64,
    /// The guest's own, in bytes.
    pub peak_memory: u64,
    pub timing: Cost,
}

#[derive(Debug, Serialize)]
pub struct Cost {
    /// With compilation.
    pub seconds: f64,
}

/// Memory is resident memory, in bytes.
#[derive(Debug, Serialize)]
pub struct Totals {
    pub seconds: f64,
    pub host_peak_memory: u64,
    pub compiler_peak_memory: u64,
}

impl VerifyReport {
    pub fn outline(&self) -> Outline {
        let mut outline = Outline::titled("Hostile guests");
        let columns = [
            "technique",
            "result",
            "stopped by",
            "time",
            "fuel",
            "memory",
        ];
        outline.table(&columns, self.checks.iter().map(CheckReport::row));
        let failed: Vec<_> = self.checks.iter().filter(|it| !it.contained).collect();
        for check in &failed {
            let escapes = check.escapes.iter().map(|it| ("seen".into(), it.clone()));
            outline.push(Block::Card {
                tone: Tone::Bad,
                title: format!("{}: {}", check.name, check.technique),
                fields: escapes.collect(),
                command: None,
            });
        }
        outline.plain(format!("Walls: {}.", self.confinement.summary()));
        let all = count(self.checks.len(), "technique");
        if failed.is_empty() {
            outline.line(Tone::Good, format!("All {all} were contained."));
            outline.plain(
                "The listeners heard nothing, no canary was seen, and an honest guest ran after each.",
            );
        } else {
            let is_explained = self.confinement.lacking().is_some()
                && failed.iter().all(|check| check.name.starts_with("native-"));
            let warning = match is_explained {
                true => {
                    "Every guest stayed in, but a flaw in Wasmtime would let one out on this system. For a stranger's guest, add a container or a virtual machine."
                }
                false => "Run no untrusted guest on this machine until that is explained.",
            };
            let verdict = format!("Not contained: {} of {all}. {warning}", failed.len());
            outline.line(Tone::Bad, verdict);
        }
        let cost = format!(
            "{:.1} s; peak memory {} in the host or a worker, and {} in any child.",
            self.timing.seconds,
            ByteSize(self.timing.host_peak_memory),
            ByteSize(self.timing.compiler_peak_memory)
        );
        outline.line(Tone::Note, cost);
        outline
    }
}

impl CheckReport {
    /// For a check that counts no fuel or memory. With no escape, `wall` stopped it.
    pub(super) fn unmetered(
        name: &'static str,
        technique: &'static str,
        wall: &str,
        escapes: Vec<String>,
        started: Instant,
    ) -> Self {
        Self {
            name,
            technique,
            contained: escapes.is_empty(),
            stopped_by: escapes.is_empty().then(|| wall.into()),
            escapes,
            fuel: 0,
            peak_memory: 0,
            timing: Cost {
                seconds: started.elapsed().as_secs_f64(),
            },
        }
    }

    fn row(&self) -> Vec<String> {
        let result = if self.contained {
            "contained"
        } else {
            "FAILED"
        };
        vec![
            self.name.into(),
            result.into(),
            self.stopped_by.clone().unwrap_or_default(),
            format!("{:.0} ms", self.timing.seconds * 1e3),
            quantity(self.fuel),
            ByteSize(self.peak_memory).to_string(),
        ]
    }
}
