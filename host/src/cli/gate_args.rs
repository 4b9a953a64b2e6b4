//! The flags for gates.

use std::path::PathBuf;

use host_results::compare::{Gate, GateSpec};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Gates (exit 1 when missed)")]
pub struct GateArgs {
    /// The least that each suite's headline may be, from 0 to 1
    #[arg(long, value_name = "X", value_parser = fraction)]
    threshold: Option<f64>,
    /// A condition such as 'trust.strict_false_positive_rate<=0.05'; repeat for more
    #[arg(long, value_name = "SUITE.METRIC>=X")]
    gate: Vec<Gate>,
    /// Earlier results: fail on a new violation, or a regression beyond chance
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// Where the baseline has other cases, compare on those that both have, and count the rest
    #[arg(long, requires = "baseline")]
    shared_cases: bool,
}

pub fn fraction(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|x| (0.0..=1.0).contains(x))
        .ok_or_else(|| "expected a number from 0 to 1, such as 0.8".into())
}

impl GateArgs {
    pub fn spec(self) -> GateSpec {
        GateSpec {
            threshold: self.threshold,
            gates: self.gate,
            baseline: self.baseline,
            shared_cases: self.shared_cases,
        }
    }
}
