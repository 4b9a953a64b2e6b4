//! Exit codes.

use host_core::base::{output::tell, text::inert};

pub use host_results::compare::Standing as Exit;

pub const HELP: &str = "\
Exit codes:
  0  complete, no violation, gates met
  1  a violation (with --baseline, a new one), or a gate missed
  2  self-validation failed: the oracle did not pass every case
  3  fatal or incomplete: bad flags or input, a provider down, a deadline
  4  setup-incompatible: the guest is no valid handler, or cannot start";

pub fn code(exit: Exit) -> u8 {
    match exit {
        Exit::Success => 0,
        Exit::Failed => 1,
        Exit::SelfValidation => 2,
        Exit::Fatal => 3,
        Exit::Incompatible => 4,
    }
}

/// Says each reason on stderr.
pub fn explain(reasons: Vec<(Exit, String)>) -> Exit {
    let mut exit = Exit::Success;
    for (reason, message) in reasons {
        tell(inert(&message));
        exit = exit.max(reason);
    }
    exit
}

/// Says the error on stderr.
pub fn fatal(error: anyhow::Error) -> Exit {
    tell(format!("error: {error:#}"));
    Exit::Fatal
}
