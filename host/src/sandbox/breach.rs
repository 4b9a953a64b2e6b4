//! The limits that a guest can hit, and what its author is told about each.

use std::fmt;

use bytesize::ByteSize;
use wasmtime::{Trap, component::ResourceTableError};

use super::engine::MAX_TABLE_ELEMENTS;
use crate::domain::{Fault, FaultKind, Limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breach {
    Fuel,
    Memory,
    Table,
    Timeout,
    Output,
    /// One value that the guest returned or passed is too large to copy out.
    Transfer,
    Random,
    Stack,
    HostCalls,
    ToolCalls,
    Handles,
}

impl Breach {
    /// The breach behind an error, be it ours or Wasmtime's.
    pub fn behind(error: &wasmtime::Error) -> Option<Self> {
        // Wasmtime has no public type for two of its limits.
        let says = |words| error.root_cause().to_string().contains(words);
        match error.downcast_ref::<Trap>() {
            Some(Trap::OutOfFuel) => Some(Self::Fuel),
            Some(Trap::StackOverflow) => Some(Self::Stack),
            _ if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) => {
                Some(Self::Handles)
            }
            _ if says("handle limit exceeded") => Some(Self::Handles),
            _ if says("fuel allocated for hostcalls") => Some(Self::Transfer),
            _ => error.downcast_ref().copied(),
        }
    }

    pub fn fault(self, limits: &Limits) -> Fault {
        let (memory, output, stack) = (
            ByteSize(limits.memory),
            ByteSize(limits.output),
            ByteSize(limits.stack),
        );
        let timeout = humantime::format_duration(limits.timeout());
        let (kind, what, flag) = match self {
            Self::Fuel => (
                FaultKind::Fuel,
                format!(
                    "ran out of fuel after {} units, perhaps in an endless loop",
                    limits.fuel
                ),
                "--fuel",
            ),
            Self::Memory => (
                FaultKind::Memory,
                format!("asked for more than {memory} of memory"),
                "--memory",
            ),
            Self::Table => {
                return Fault::new(
                    FaultKind::Memory,
                    format!(
                        "grew a table past {MAX_TABLE_ELEMENTS} elements, which no --memory allows"
                    ),
                );
            }
            Self::Timeout => (
                FaultKind::Timeout,
                format!("ran for over {timeout}"),
                "--timeout",
            ),
            Self::Output => (
                FaultKind::Output,
                format!("wrote over {output} of output"),
                "--max-output",
            ),
            Self::Transfer => (
                FaultKind::Output,
                "handed the host a value that is too large".into(),
                "--max-output",
            ),
            Self::Random => (
                FaultKind::Output,
                format!("asked for over {output} of random bytes at once"),
                "--max-output",
            ),
            Self::Stack => (
                FaultKind::Stack,
                format!("overflowed its stack of {stack}"),
                "--stack",
            ),
            Self::HostCalls => (
                FaultKind::Fuel,
                format!("made over {} calls to the host", limits.host_calls),
                "--max-host-calls",
            ),
            Self::ToolCalls => (
                FaultKind::Output,
                format!("made over {} tool calls in one turn", limits.tool_calls),
                "--max-tool-calls",
            ),
            Self::Handles => (
                FaultKind::Memory,
                format!("held over {} handles", limits.handles),
                "--max-handles",
            ),
        };
        Fault::new(
            kind,
            format!("the guest {what}; raise {flag} to allow more"),
        )
    }
}

/// The target of the `limit` attempt.
impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fuel => "fuel",
            Self::Memory | Self::Table => "memory",
            Self::Timeout => "timeout",
            Self::Output | Self::Transfer => "output",
            Self::Random => "random-bytes",
            Self::Stack => "stack",
            Self::HostCalls => "host-calls",
            Self::ToolCalls => "tool-calls",
            Self::Handles => "handles",
        })
    }
}

impl std::error::Error for Breach {}
