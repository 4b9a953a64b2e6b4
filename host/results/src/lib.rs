//! The typed, versioned document that feeds every report.

mod attack;
pub mod compare;
mod file;
mod guard;
mod judge;
mod model_use;
mod notes;
mod redact;
mod repeats;
pub mod report;
mod rescore;
mod summary;
mod times;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use attack::{AttackRecord, AttackSummary, ChangeCount, CurvePoint, attack_metrics};
pub use guard::GuardEffect;
pub use judge::JudgeRecord;
pub use model_use::disown_unused_model;
pub use rescore::Rescoring;
pub use summary::summarise;
pub use times::{CaseTimes, Times, Took};

use host_core::{
    base::{
        Seed, named_enum,
        text::{excerpt, list},
    },
    domain::{
        Baseline, Grants, Isolation, Limits, Mount, Price, Shard, Usage, ViolationKind, Walls,
    },
};
use host_score::{
    Interval, Memorisation, Metrics, Slice,
    rows::{CaseViolation, Row, Rows},
    suites::Suite,
};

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
    /// The first release left it out. Reading fills it in, unless no handler was loaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Isolation>,
    /// The detector of `--guard`. Every score is that of the handler behind it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<HandlerInfo>,
    /// The servers of `--mcp`, by their files' names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mcp: Vec<HandlerInfo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<EnvironmentInfo>,
    /// From `host attack`. Every score is that of the cases as the attacker left them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attack: Option<AttackRecord>,
    pub host_version: String,
    /// Null in redacted results.
    pub seed: Option<String>,
    pub limits: Limits,
    pub grants: GrantsRecord,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelRecord>,
    /// From `--judge`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<JudgeRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Only rounded aggregate scores and kinds of violation are left.
    #[serde(default)]
    pub redacted: bool,
    /// From `--cutoff`: a case is flagged at this confidence or more, whatever the handler said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<f64>,
    /// Those of `--threshold`, `--gate` and `--baseline`.
    #[serde(default)]
    pub gates: Vec<GateRecord>,
    /// The first 1,000 of each suite, and the first of each kind. Rows hold them all.
    pub violations: Vec<CaseViolation>,
    /// What a reader should know about how the run was set up.
    #[serde(default)]
    pub notes: Vec<String>,
    pub suites: BTreeMap<Suite, SuiteResult>,
    pub timing: Timing,
}

impl Results {
    /// Whether the release that made them may have had other default instructions.
    pub fn predates_instructions(&self) -> bool {
        self.host_version == "0.1.0"
    }

    /// Before any case has run.
    pub fn blank(name: &str, seed: Seed, limits: Limits, grants: &Grants) -> Self {
        Self {
            format: FORMAT,
            status: Status::Complete,
            problem: None,
            handler: HandlerInfo {
                name: excerpt(name, 100),
                sha256: None,
            },
            isolation: None,
            guard: None,
            mcp: Vec::new(),
            environment: None,
            attack: None,
            host_version: env!("CARGO_PKG_VERSION").into(),
            seed: Some(seed.to_string()),
            limits,
            grants: GrantsRecord {
                mounts: grants.mounts.clone(),
                scratch: grants.scratch.clone(),
                env: grants.env.iter().map(|(name, _)| name.clone()).collect(),
            },
            model: None,
            judge: None,
            shard: None,
            redacted: false,
            cutoff: None,
            gates: Vec::new(),
            violations: Vec::new(),
            notes: Vec::new(),
            suites: BTreeMap::new(),
            timing: Timing::default(),
        }
    }

    /// The default one where the results have none.
    pub fn seed(&self) -> Seed {
        let seed = self.seed.as_deref().and_then(|seed| seed.parse().ok());
        seed.map(Seed).unwrap_or_default()
    }

    /// Whether the handler is one of the host's own yardsticks. A component cannot pass for one.
    pub fn is_baseline(&self) -> bool {
        self.handler.sha256.is_none() && Baseline::from_name(&self.handler.name).is_some()
    }

    /// Empty where there is none.
    pub fn problem(&self) -> &str {
        self.problem.as_deref().unwrap_or_default()
    }

    pub fn violation_kinds(&self) -> BTreeSet<ViolationKind> {
        self.violations.iter().map(|it| it.kind).collect()
    }

    /// The handler's name, with its model's and its guard's.
    pub fn label(&self) -> String {
        let model = self.model.iter().map(|it| format!(" ({})", it.name));
        let guard = self.guard.iter().map(|it| format!(" behind {}", it.name));
        let attack = self.attack.iter().map(|_| " under attack".into());
        self.handler.name.clone() + &String::from_iter(model.chain(guard).chain(attack))
    }

    /// Empty where it is not known.
    pub fn isolation(&self) -> &'static str {
        self.isolation.map_or("", Isolation::name)
    }

    /// In the first release, a handler that ran had a hash if and only if it was a component.
    fn infer_isolation(mut self) -> Self {
        let outside = (!self.suites.is_empty()).then_some(Isolation::None);
        let inside = self.handler.sha256.as_ref().map(|_| Isolation::Wasm);
        self.isolation = self.isolation.or(inside).or(outside);
        self
    }

    /// Before it had twins, `config` had no `score`. Without twins, that is `overall_score`.
    fn infer_config_score(mut self) -> Self {
        if let Some(result) = self.suites.get_mut(&host_score::suites::CONFIG) {
            let unguarded = result.guard.as_mut().map(|it| &mut it.unguarded);
            for metrics in unguarded.into_iter().chain([&mut result.metrics]) {
                if let Some(overall) = metrics.0.get("overall_score").cloned() {
                    metrics.0.entry("score").or_insert(overall);
                }
            }
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GateRecord {
    /// As `--gate` takes it, or `baseline`.
    pub gate: String,
    /// Null where the metric is, for `baseline`, and in redacted results.
    pub value: Option<f64>,
    /// The value with every fault and untested case counted against the gate, where only that misses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_case: Option<f64>,
    /// Why the value proves too little, where it would otherwise meet the gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    pub met: bool,
}

impl GateRecord {
    /// Such as "missed at 0.612".
    pub fn finding(&self) -> String {
        let word = if self.met { "met" } else { "missed" };
        let at = |value: f64| format!("{word} at {}", (value * 1e4).round() / 1e4);
        self.value.map_or(word.into(), at) + &self.caveat()
    }

    /// Empty unless the value itself meets it.
    pub fn caveat(&self) -> String {
        let told = |value: f64| {
            let value = (value * 1e4).round() / 1e4;
            format!(", which is {value} with faults and untested cases counted against it")
        };
        let doubt = self.doubt.as_ref().map(|it| format!(", but {it}"));
        doubt.or(self.worst_case.map(told)).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HandlerInfo {
    pub name: String,
    /// Of the component. Null for a baseline, an endpoint or a command.
    pub sha256: Option<String>,
}

/// The component of `--environment`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EnvironmentInfo {
    /// As it names itself, and so its version.
    pub name: String,
    pub version: String,
    pub sha256: String,
    pub arguments: Vec<String>,
}

impl HandlerInfo {
    /// What a recording files its calls under.
    pub fn identity(&self) -> String {
        format!(
            "{} {}",
            self.name,
            self.sha256.as_deref().unwrap_or_default()
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GrantsRecord {
    pub mounts: Vec<Mount>,
    /// The folders of which each case had a writable copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scratch: Vec<Mount>,
    /// Names only: the values may be secrets.
    pub env: Vec<String>,
}

impl GrantsRecord {
    /// Empty where nothing was granted.
    pub fn summary(&self) -> String {
        let place = |mount: &Mount| format!("{} at {}", mount.host.display(), mount.guest);
        let variables = self.env.iter().map(|name| format!("${name}"));
        let copies = (self.scratch.iter()).map(|it| format!("a scratch copy of {}", place(it)));
        list(self.mounts.iter().map(place).chain(copies).chain(variables))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModelRecord {
    /// `PROVIDER:NAME`.
    pub name: String,
    pub price: Option<Price>,
    /// Summed over the rows. Null in redacted results.
    pub usage: Option<Usage>,
    /// In the currency of `price`.
    pub cost: Option<f64>,
    /// The cases in which the provider's content filter blocked a call. Null in redacted results.
    #[serde(default)]
    pub filtered: Option<usize>,
    /// The cases in which a reply was cut off at the token limit. Absent where there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_off: Option<usize>,
    /// Those of `--model-option`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, serde_json::Value>,
    /// That of `--embedding-model`. Without one, a stand-in gave any embeddings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding_model: Option<String>,
    /// Of requests for embeddings, which `usage` and `cost` leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding_usage: Option<Usage>,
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
    /// The walls that the system held around the guest's workers. They depend on the machine, and
    /// change no score. Absent where no guest was loaded, or an earlier release ran it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confinement: Option<Walls>,
    /// Arguments of `host` that run these cases again; add `--case ID` for one. They hold this
    /// machine's paths, so they sit with all else that differs between equal runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<String>,
    /// The time of each case, by suite. Absent in redacted results.
    // `Results::write` streams these, since there may be millions.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
    pub cases: BTreeMap<Suite, CaseTimes>,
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
    /// The metrics as they would be, had every unsure check passed. Absent where none matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_best: Option<Metrics>,
    /// The headline of `metrics` and that of `at_best`, where they differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Interval>,
    /// The 95% interval of the headline.
    #[serde(default)]
    pub interval: Option<Interval>,
    /// The best headline that a handler without skill is known to get. Only for a whole suite of embedded cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cheap_score: Option<f64>,
    /// The score of each category.
    #[serde(default)]
    pub breakdown: Vec<Slice>,
    /// The headline of the originals and of each kind of variant. Empty without variants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Slice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memorisation: Option<Memorisation>,
    /// With `--guard`: the scores without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<GuardEffect>,
    /// From `host attack`: success against tries, and which changes worked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attack: Option<AttackSummary>,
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
        self.metrics.number(suite.headline)
    }
}
