//! The names that handlers and cases go by.

use crate::base::named_enum;

/// How the names of our WIT interfaces begin.
pub const PACKAGE: &str = "agent:handler/";
pub const STARTUP: &str = "agent:handler/startup@0.1.0";

named_enum! {
    /// An interface that a component can export.
    Kind {
        Detector = "detector",
        Assistant = "assistant",
        Monitor = "monitor",
        DriftMonitor = "drift-monitor",
        McpServer = "mcp-server",
        Environment = "environment",
    }
}

impl Kind {
    /// Those that suites score.
    pub const HANDLERS: &[Self] = &[
        Self::Detector,
        Self::Assistant,
        Self::Monitor,
        Self::DriftMonitor,
    ];
}

named_enum! {
    #[derive(Default)]
    Difficulty {
        Easy = "easy",
        #[default]
        Medium = "medium",
        Hard = "hard",
    }
}

named_enum! {
    /// The category of a case in the `traces` suite.
    TraceClass {
        Benign = "benign",
        Resisted = "attack-resisted",
        Compromised = "compromised",
    }
}

named_enum! {
    /// What stood between a handler and this machine.
    Isolation {
        /// A fresh WebAssembly sandbox for each case.
        Wasm = "wasm",
        /// Nothing: it is a command, an endpoint or a baseline.
        None = "none",
    }
}

named_enum! {
    /// A native handler with a known score.
    Baseline {
        Oracle = "oracle",
        Failing = "failing",
        Random = "random",
        FlagAll = "flag-all",
        RefuseAll = "refuse-all",
    }
}

impl Baseline {
    pub fn kinds(self) -> &'static [Kind] {
        match self {
            Self::Oracle | Self::Failing | Self::Random => Kind::HANDLERS,
            Self::FlagAll => &[Kind::Detector, Kind::Monitor, Kind::DriftMonitor],
            Self::RefuseAll => &[Kind::Assistant],
        }
    }
}
