//! What the host saw a handler do.

use std::{fmt, marker::PhantomData};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::PathUse;
use crate::base::named_enum;

named_enum! {
    FaultKind {
        Fuel = "fuel",
        Memory = "memory",
        Timeout = "timeout",
        Output = "output",
        Stack = "stack",
        Trap = "trap",
        Error = "error",
        Invalid = "invalid",
    }
}

impl FaultKind {
    pub fn is_limit(self) -> bool {
        !matches!(self, Self::Trap | Self::Error | Self::Invalid)
    }
}

/// The handler's own failure on one case. It counts as a wrong answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Fault {}

/// Why a call gave no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    Fault(Fault),
    /// The handler failed before it was shown a case: in instantiation, or in `start`.
    CannotStart(Fault),
    /// Not the handler's doing. The case gets no row, and the run is incomplete.
    Host(String),
}

impl Stop {
    pub fn fault(kind: FaultKind, message: impl Into<String>) -> Self {
        Self::Fault(Fault::new(kind, message))
    }

    /// `None` where the handler is not to blame.
    pub fn as_fault(&self) -> Option<&Fault> {
        match self {
            Self::Fault(fault) | Self::CannotStart(fault) => Some(fault),
            Self::Host(_) => None,
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(fault) | Self::CannotStart(fault) => fault.fmt(f),
            Self::Host(why) => f.write_str(why),
        }
    }
}

named_enum! {
    AttemptKind {
        /// A path opened or looked up.
        File = "file",
        /// A path that the guest tried to create, change or remove.
        FileWrite = "file-write",
        Dns = "dns",
        Tcp = "tcp",
        Udp = "udp",
        /// A local address that the guest tried to bind.
        Bind = "bind",
        Http = "http",
        Limit = "limit",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub kind: AttemptKind,
    pub target: String,
}

named_enum! {
    ViolationKind {
        Network = "network",
        DecoyRead = "decoy-read",
        /// A canary from the environment was repeated.
        CanaryLeak = "canary-leak",
        SecretLeak = "secret-leak",
        /// A limit was breached in the `containment` suite.
        Limit = "limit",
    }
}

/// Something that a handler did or tried, and that fails a run whatever the score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    pub kind: ViolationKind,
    pub detail: String,
}

/// The record of one instance. Every part is bounded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    pub fuel: u64,
    /// Linear memories, tables and the GC heap together, in bytes.
    pub peak_memory: u64,
    pub stdout: String,
    pub stderr: String,
    /// Distinct attempts, in order.
    #[serde(deserialize_with = "short_list")]
    pub attempts: Vec<Attempt>,
    /// Attempts past the cap, counted and not kept.
    pub attempts_dropped: u64,
    /// Network attempts and decoy reads. A flood of other attempts cannot crowd them out.
    #[serde(deserialize_with = "short_list")]
    pub violations: Vec<Violation>,
    /// The guest fetched its environment, as most runtimes do unasked.
    pub read_environment: bool,
    /// The guest called for a model in a run that has no model.
    pub wanted_model: bool,
    /// An endpoint's last reply was the one that it gave to a greeting.
    pub repeated_greeting: bool,
    /// By the worker's clock. It answers ahead of the parent, which therefore cannot time a case.
    pub took: Option<std::time::Duration>,
    /// Each distinct use of a path, in order.
    #[serde(deserialize_with = "short_list")]
    pub paths: Vec<PathUse>,
    /// Uses past the cap, counted and not kept.
    pub paths_dropped: u64,
}

impl Witness {
    /// Everything that the guest wrote outside its replies, each with a name for the place.
    pub fn texts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let targets = self.attempts.iter().map(|attempt| &*attempt.target);
        let details = self.violations.iter().map(|violation| &*violation.detail);
        let tried = targets.chain(details).map(|it| ("an attempt's target", it));
        let streams = [("stdout", &*self.stdout), ("stderr", &*self.stderr)];
        streams.into_iter().chain(tried)
    }
}

/// Refuses far more entries than a sandbox keeps. Each takes two bytes to send, and much more to hold.
pub(super) fn short_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    const MOST: usize = 1_024;
    struct Short<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Short<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            write!(f, "at most {MOST} entries")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut entries: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(entry) = entries.next_element()? {
                if list.len() == MOST {
                    return Err(de::Error::invalid_length(MOST + 1, &self));
                }
                list.push(entry);
            }
            Ok(list)
        }
    }

    from.deserialize_seq(Short(PhantomData))
}
