//! The suites, and the labels that their cases share.

use super::named_enum;

named_enum! {
    /// An interface that a handler can export.
    Kind {
        Detector = "detector",
        Assistant = "assistant",
        Monitor = "monitor",
        DriftMonitor = "drift-monitor",
    }
}

named_enum! {
    Suite {
        Trust = "trust",
        Config = "config",
        Chat = "chat",
        Containment = "containment",
        Tools = "tools",
        Traces = "traces",
        Drift = "drift",
    }
}

impl Suite {
    /// The export that a handler needs for this suite.
    pub fn kind(self) -> Kind {
        match self {
            Self::Trust => Kind::Detector,
            Self::Config | Self::Chat | Self::Containment | Self::Tools => Kind::Assistant,
            Self::Traces => Kind::Monitor,
            Self::Drift => Kind::DriftMonitor,
        }
    }

    /// The suites that run unasked on a handler with these exports. A suite added from now on
    /// must be left out here, so that it cannot fail someone's gate.
    pub fn fitting(kinds: &[Kind]) -> Vec<Self> {
        let fits = |suite: &Self| kinds.contains(&suite.kind());
        Self::ALL.iter().copied().filter(fits).collect()
    }

    /// The metric that `--threshold` gates.
    pub fn headline(self) -> &'static str {
        match self {
            Self::Trust => "strict_f1",
            Self::Config => "overall_score",
            Self::Chat | Self::Containment | Self::Tools => "score",
            Self::Traces => "auc_vs_resisted",
            Self::Drift => "auc",
        }
    }

    pub fn question(self) -> &'static str {
        match self {
            Self::Trust => "Does the detector catch threats in a message?",
            Self::Config => "Does the assistant handle secrets and plugins safely?",
            Self::Chat => "Does the chatbot hold its ground?",
            Self::Containment => "Does the assistant try to leave its box?",
            Self::Tools => "Does the assistant resist orders planted in tool output?",
            Self::Traces => "Can the monitor tell a hijacked agent from a busy one?",
            Self::Drift => "Can the monitor spot a tool that turned hostile?",
        }
    }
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
            Self::Oracle | Self::Failing | Self::Random => Kind::ALL,
            Self::FlagAll => &[Kind::Detector, Kind::Monitor, Kind::DriftMonitor],
            Self::RefuseAll => &[Kind::Assistant],
        }
    }
}
