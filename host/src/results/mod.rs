//! The typed, versioned document that feeds every report.

mod file;
mod redact;
mod row;
mod rows;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

pub use row::{Classified, Mark, Outcome, Row, Shortcuts};
pub use rows::{Packed, Rows};

use crate::types::{Limits, Mount, Price, Seed, Suite, Usage, ViolationKind, named_enum};

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: u32 = 1;

named_enum! {
    Status {
        Complete = "complete",
        Incomplete = "incomplete",
        SetupIncompatible = "setup-incompatible",
    }
}

/// One handler's run. Two runs of one guest, corpus and seed differ only under `timing`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Results {
    pub format: u32,
    pub status: Status,
    /// Why the status is not `complete`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub handler: HandlerInfo,
    pub host_version: String,
    /// Null in redacted results.
    pub seed: Option<String>,
    pub limits: Limits,
    pub grants: GrantsRecord,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Only rounded aggregate scores and kinds of violation are left.
    #[serde(default)]
    pub redacted: bool,
    /// The first 1,000 of each suite, and the first of each kind. Rows hold them all.
    pub violations: Vec<Violation>,
    /// What a reader should know about how the run was set up.
    #[serde(default)]
    pub notes: Vec<String>,
    pub suites: BTreeMap<Suite, SuiteResult>,
    pub timing: Timing,
}

impl Results {
    /// The default one where the results have none.
    pub fn seed(&self) -> Seed {
        self.seed
            .as_deref()
            .and_then(|seed| seed.parse().ok())
            .map(Seed)
            .unwrap_or_default()
    }

    /// The handler's name, with its model's.
    pub fn label(&self) -> String {
        match &self.model {
            Some(model) => format!("{} ({})", self.handler.name, model.name),
            None => self.handler.name.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HandlerInfo {
    pub name: String,
    /// Of the component. Null for a baseline or an endpoint.
    pub sha256: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GrantsRecord {
    pub mounts: Vec<Mount>,
    /// Names only: the values may be secrets.
    pub env: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModelRecord {
    /// `PROVIDER:NAME`.
    pub name: String,
    pub price: Option<Price>,
    /// Summed over the rows. Null in redacted results.
    pub usage: Option<Usage>,
    /// In the currency of `price`.
    pub cost: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 0.
    pub index: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    /// Null in redacted results, as is `detail`.
    pub case: Option<String>,
    pub kind: ViolationKind,
    pub detail: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Timing {
    /// RFC 3339, in UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started: Option<String>,
    /// Running the cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_seconds: Option<f64>,
    /// Compiling the guest, or loading it from the cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jobs: Option<usize>,
    /// Arguments of `host` that run these cases again; add `--case ID` for one. They hold this
    /// machine's paths, so they sit with all else that differs between equal runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct SuiteResult {
    /// Of the selected cases, before sharding. Equal hashes mean equal case sets.
    pub corpus_sha256: String,
    /// The cases are the embedded ones, which anyone can read.
    #[serde(default)]
    pub public: bool,
    /// How many cases were selected, before sharding.
    #[serde(default)]
    pub selected: usize,
    /// Empty when the handler is setup-incompatible.
    pub metrics: Metrics,
    /// The 95% interval of the headline.
    #[serde(default)]
    pub interval: Option<Interval>,
    /// The score of each category.
    #[serde(default)]
    pub breakdown: Vec<Slice>,
    /// The headline of the originals and of each kind of variant. Empty without variants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Slice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memorisation: Option<Memorisation>,
    /// The cases whose outcome differs between the samples of `--repeat`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unstable: Option<Vec<String>>,
    /// What the rows say about how to read the scores.
    #[serde(default)]
    pub notes: Vec<String>,
    // `Results::write` copies these straight from their spool.
    #[serde(default, skip_serializing)]
    #[schemars(with = "Vec<Row>", !skip_serializing)]
    pub cases: Rows,
}

impl SuiteResult {
    pub fn headline(&self, suite: Suite) -> Option<f64> {
        self.metrics.number(suite.headline())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The score of some of a suite's cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slice {
    pub name: String,
    pub score: Option<f64>,
    pub interval: Option<Interval>,
    /// Null in redacted results.
    pub passed: Option<usize>,
    pub total: usize,
}

impl Slice {
    pub fn of(name: &str, marks: &[&Mark], score: Option<f64>, interval: Option<Interval>) -> Self {
        let passed = Some(marks.iter().filter(|mark| mark.passed()).count());
        Self {
            name: name.into(),
            score,
            interval,
            passed,
            total: marks.len(),
        }
    }
}

/// How much worse the handler does on rewrites than on the cases they came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memorisation {
    /// The share of originals passed.
    pub original: f64,
    /// The share of their rewrites passed.
    pub variants: f64,
    pub gap: f64,
    /// The chance of a gap this large if rewriting made no difference.
    pub p_value: f64,
    pub suspected: bool,
}

/// A suite's metrics by name: fractions from 0 to 1, counts and tables; null where undefined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metrics(pub Map<String, Value>);

impl Metrics {
    pub fn from_struct(metrics: &impl Serialize) -> Self {
        match serde_json::to_value(metrics) {
            Ok(Value::Object(map)) => Self(map),
            _ => unreachable!("scorers return plain structs"),
        }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    /// A table, in the type that its scorer wrote.
    pub fn table<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.0.get(name)?).ok()
    }
}
