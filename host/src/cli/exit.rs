//! Exit codes.

pub const HELP: &str = "\
Exit codes:
  0  complete, no violation, gates met
  1  a violation (with --baseline, a new one), or a gate missed
  2  self-validation failed: the oracle did not pass every case
  3  fatal or incomplete: bad flags, unreadable input, a provider down, a deadline
  4  setup-incompatible: the guest is no valid handler, or cannot start";

/// When several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Incompatible,
    Failed,
    Fatal,
    SelfValidation,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::SelfValidation => 2,
            Self::Fatal => 3,
            Self::Incompatible => 4,
        }
    }
}
