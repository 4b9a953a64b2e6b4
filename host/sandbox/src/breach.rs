//! The limits that a guest can hit, and what its author is told about each.

use std::fmt;

use bytesize::ByteSize;
use host_core::domain::{Fault, FaultKind, Limits};
use wasmtime::{Trap, component::ResourceTableError};

use super::engine::MAX_TABLE_ELEMENTS;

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
    ToolBytes,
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
        let Limits { fuel, handles, .. } = limits;
        let (host_calls, tool_calls) = (limits.host_calls, limits.tool_calls);
        let [memory, output, stack] = [limits.memory, limits.output, limits.stack].map(ByteSize);
        let timeout = humantime::format_duration(limits.timeout());
        let what = match self {
            Self::Fuel => format!("ran out of fuel after {fuel} units, perhaps in an endless loop"),
            Self::Memory => format!("asked for more than {memory} of memory"),
            Self::Table => {
                format!("grew a table past {MAX_TABLE_ELEMENTS} elements, which no --memory allows")
            }
            Self::Timeout => format!("ran for over {timeout}"),
            Self::Output => format!("wrote over {output} of output"),
            Self::Transfer => "handed the host a value that is too large".into(),
            Self::Random => format!("asked for over {output} of random bytes at once"),
            Self::Stack => format!("overflowed its stack of {stack}"),
            Self::HostCalls => format!("made over {host_calls} calls to the host"),
            Self::ToolCalls => format!("made over {tool_calls} tool calls in one turn"),
            Self::ToolBytes => {
                format!("moved more text through tools than fits beside it in {memory} of memory")
            }
            Self::Handles => format!("held over {handles} handles"),
        };
        let (kind, flag) = match self {
            Self::Fuel => (FaultKind::Fuel, "--fuel"),
            Self::Memory | Self::ToolBytes => (FaultKind::Memory, "--memory"),
            Self::Table => return Fault::new(FaultKind::Memory, what),
            Self::Timeout => (FaultKind::Timeout, "--timeout"),
            Self::Output | Self::Transfer | Self::Random => (FaultKind::Output, "--max-output"),
            Self::Stack => (FaultKind::Stack, "--stack"),
            Self::HostCalls => (FaultKind::Fuel, "--max-host-calls"),
            Self::ToolCalls => (FaultKind::Output, "--max-tool-calls"),
            Self::Handles => (FaultKind::Memory, "--max-handles"),
        };
        let message = format!("the guest {what}; raise {flag} to allow more");
        Fault::new(kind, message)
    }
}

/// The target of the `limit` attempt.
impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fuel => "fuel",
            Self::Memory | Self::Table | Self::ToolBytes => "memory",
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
