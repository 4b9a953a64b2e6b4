//! The flags that score by confidences.

use host_results::Rescoring;

use super::gate_args::fraction;

#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Cut-offs (for detectors and monitors)")]
pub struct CutoffArgs {
    /// Score as if the handler flagged exactly the cases with at least this confidence
    #[arg(long, value_name = "X", value_parser = cutoff)]
    cutoff: Option<f64>,
    /// Find the cut-off that catches most while it flags at most this share of harmless cases
    #[arg(long, value_name = "X", value_parser = fraction)]
    max_fpr: Option<f64>,
}

fn cutoff(text: &str) -> Result<f64, String> {
    match fraction(text)? {
        0.0 => {
            Err("0 would flag every case, as --handler flag-all does; give a number above 0".into())
        }
        above => Ok(above),
    }
}

impl CutoffArgs {
    pub fn spec(self) -> Rescoring {
        Rescoring {
            cutoff: self.cutoff,
            max_fpr: self.max_fpr,
        }
    }
}
