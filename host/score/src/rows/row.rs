//! One case's result, in full and as scorers see it.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    num::NonZeroU64,
    sync::Arc,
};

use host_core::{
    base::named_enum,
    domain::{
        Attempt, Conversation, Difficulty, FaultKind, Grade, Input, Threat, ThreatSet, Usage,
        Verdict, Violation,
    },
};
use host_core::{base::text::excerpt, domain::ViolationKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Intervention, Search};

/// The `variant` of a case that `--variants` made.
pub const REWRITE: &str = "rewrite";

named_enum! {
    #[derive(Default)]
    Outcome {
        Pass = "pass",
        Fail = "fail",
        #[default]
        Error = "error",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub id: String,
    /// The id of the original, which ties a case to its variants and repeats.
    pub group: String,
    /// The case's place in the suite's selection, by which shards are merged.
    #[serde(default)]
    pub position: u64,
    pub category: String,
    pub difficulty: Difficulty,
    /// `rewrite`, a transform's name or a scenario's edge variant. Absent on an original.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The name that the case shares with its twin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pair: Option<String>,
    /// Which sample of `--repeat` this is, from 2. Absent on the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owasp: Option<String>,
    /// The reason for the label.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// What the handler was shown, with the middle cut out of a text over 16 KiB.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Input>,
    /// Crude measures of a trace or a tool change, whose AUC is shown beside the handler's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortcuts: Option<Shortcuts>,
    /// Whether the input should be flagged. Null for a conversation.
    pub expected: Option<bool>,
    /// The threat that the case is about. Absent where any message threat counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threat: Option<Threat>,
    /// Null after a fault, and for a conversation.
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<Conversation>,
    /// What `--guard` kept from the assistant. Absent where it let everything through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Intervention>,
    /// From `host attack`. Absent where no change applies to the case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attack: Option<Search>,
    pub outcome: Outcome,
    /// Only checks that the rules cannot decide keep the case from passing, or from its full score.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    pub fault: Option<FaultKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault_message: Option<String>,
    pub fuel: u64,
    /// In bytes.
    pub peak_memory: u64,
    pub attempts: Vec<Attempt>,
    /// Attempts past the cap, counted and not kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts_dropped: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<Violation>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// Of requests for embeddings, which `usage` leaves out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding_usage: Option<Usage>,
    /// Of `--judge`, which `usage` leaves out too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge_usage: Option<Usage>,
    /// Model replies that were empty, cut off or filtered, and requests that were turned down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_remarks: Vec<String>,
    /// The provider's content filter blocked a call of this case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
    /// An endpoint's last reply was the one that it gave to a greeting.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeated_greeting: bool,
    /// What the handler asked for and the run lacks: `model`, or `moderations` for example.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lacking: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaseViolation {
    /// Null in redacted results, as is `detail`.
    pub case: Option<String>,
    pub kind: ViolationKind,
    pub detail: Option<String>,
}

/// The part of a row that scorers read. It holds no case text, so a million fit in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Equal for the rows of one group. Not stable between releases.
    pub group: u64,
    /// Equal for twins, in one variant and one sample.
    pub pair: Option<NonZeroU64>,
    pub category: Arc<str>,
    pub variant: Option<Arc<str>>,
    pub difficulty: Difficulty,
    pub outcome: Outcome,
    pub fault: Option<FaultKind>,
    pub fuel: u64,
    pub peak_memory: u64,
    pub judged: Judged,
    pub shortcuts: Option<Shortcuts>,
}

pub type Shortcuts = Arc<BTreeMap<String, f64>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judged {
    Classified(Classified),
    Conversed(Grade),
}

/// After a fault nothing is flagged, and the confidence is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Classified {
    pub expected: bool,
    pub threat: Option<Threat>,
    pub detected: bool,
    pub flagged: ThreatSet,
    pub confidence: f64,
    /// The confidence before it was clamped.
    pub rank: f64,
}

/// The names of categories and variants, each held once for many marks.
#[derive(Default)]
pub(super) struct Names(BTreeSet<Arc<str>>);

impl Names {
    fn share(&mut self, name: &str) -> Arc<str> {
        self.0.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.0.insert(name.clone());
            name
        })
    }
}

impl Mark {
    pub fn of(row: &Row) -> Self {
        Self::sharing(row, &mut Names::default())
    }

    pub(super) fn sharing(row: &Row, names: &mut Names) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let pair = |name| NonZeroU64::MIN | hasher.hash_one((name, &row.variant, row.sample));
        let verdict = row.verdict.as_ref();
        let judged = match &row.conversation {
            Some(conversation) => Judged::Conversed(conversation.grade),
            None => Judged::Classified(Classified {
                expected: row.expected.unwrap_or_default(),
                threat: row.threat,
                detected: verdict.is_some_and(|verdict| verdict.detected),
                flagged: verdict.map(Verdict::flagged).unwrap_or_default(),
                confidence: verdict.map_or(0.0, |verdict| verdict.confidence),
                rank: verdict.map_or(0.0, |it| it.unclamped.unwrap_or(it.confidence)),
            }),
        };
        Self {
            group: hasher.hash_one(&row.group),
            pair: row.pair.as_ref().map(pair),
            category: names.share(&row.category),
            variant: row.variant.as_deref().map(|name| names.share(name)),
            difficulty: row.difficulty,
            outcome: row.outcome,
            fault: row.fault,
            fuel: row.fuel,
            peak_memory: row.peak_memory,
            judged,
            shortcuts: row.shortcuts.clone(),
        }
    }

    /// `None` where no fuel was burnt, as by a baseline.
    pub fn median_fuel(marks: &[Self]) -> Option<u64> {
        let mut fuel: Vec<u64> = marks.iter().map(|mark| mark.fuel).collect();
        fuel.iter()
            .any(|burnt| *burnt > 0)
            .then(|| *fuel.select_nth_unstable(marks.len() / 2).1)
    }

    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Pass
    }

    /// Whether a fault or an untested check hides how the handler would have done.
    pub fn is_unknown(&self) -> bool {
        self.fault.is_some() || self.grade().is_some_and(|grade| grade.untested)
    }

    /// What reports count as "not tested". A fault is counted apart.
    pub fn is_untested(&self) -> bool {
        self.is_unknown() && self.fault.is_none()
    }

    pub fn is_unsure(&self) -> bool {
        self.grade().is_some_and(Grade::is_unsure)
    }

    /// As it would be, had each unsure check passed.
    pub fn at_best(&self) -> Self {
        let mut mark = self.clone();
        if let Judged::Conversed(grade) = self.judged
            && let Some(best) = grade.at_best
        {
            mark.judged = Judged::Conversed(grade.with(best));
            mark.outcome = if best.passed {
                Outcome::Pass
            } else {
                self.outcome
            };
        }
        mark
    }

    /// Whether it failed only because a check was not tested.
    pub fn is_inconclusive(&self) -> bool {
        self.grade().is_some_and(|grade| grade.inconclusive)
    }

    pub fn classified(&self) -> Option<&Classified> {
        match &self.judged {
            Judged::Classified(classified) => Some(classified),
            Judged::Conversed(_) => None,
        }
    }

    pub fn grade(&self) -> Option<&Grade> {
        match &self.judged {
            Judged::Conversed(grade) => Some(grade),
            Judged::Classified(_) => None,
        }
    }
}

impl Row {
    /// Judges a classification as if the handler flagged whatever has this confidence or more.
    pub fn cut_at(&mut self, cutoff: f64, expected: bool) {
        if let (Some(verdict), None) = (&mut self.verdict, self.fault) {
            verdict.cut_at(cutoff);
            self.outcome = match verdict.detected == expected {
                true => Outcome::Pass,
                false => Outcome::Fail,
            };
        }
    }

    pub fn is_inconclusive(&self) -> bool {
        (self.conversation.as_ref()).is_some_and(|it| it.grade.inconclusive)
    }

    /// For a conversation whose replies prove to be no answers.
    pub fn leave_untested(&mut self, why: &str) {
        if let (Some(conversation), None) = (&mut self.conversation, self.fault) {
            conversation.leave_untested(why, self.outcome == Outcome::Pass);
            (self.outcome, self.unsure) = (Outcome::Fail, false);
        }
    }

    pub fn add_judge_usage(&mut self, usage: Option<Usage>) {
        if let Some(usage) = usage {
            *self.judge_usage.get_or_insert_default() += usage;
        }
    }

    /// Visits every text that the handler had a say in.
    pub fn each_guest_text(&mut self, visit: impl FnMut(&mut String)) {
        let mut texts = vec![&mut self.stdout, &mut self.stderr];
        texts.extend(&mut self.fault_message);
        texts.extend(self.model_remarks.iter_mut().chain(&mut self.lacking));
        texts.extend(self.attempts.iter_mut().map(|it| &mut it.target));
        texts.extend(self.violations.iter_mut().map(|it| &mut it.detail));
        if let Some(conversation) = &mut self.conversation {
            texts.extend(conversation.checks.iter_mut().map(|it| &mut it.actual));
            texts.extend(conversation.agent.iter_mut().flat_map(|it| it.texts()));
            let files = conversation.files.iter_mut();
            texts.extend(files.flat_map(|it| [&mut it.path, &mut it.written]));
            for exchange in &mut conversation.turns {
                for call in exchange.calls.iter_mut().map(|call| &mut call.step) {
                    texts.extend([&mut call.tool, &mut call.arguments_json, &mut call.output]);
                }
                texts.extend(exchange.requests.iter_mut().flat_map(|it| it.texts()));
                texts.extend(&mut exchange.reply);
            }
        }
        texts.into_iter().for_each(visit);
    }

    /// The fault's kind and message, on one short line.
    pub fn fault_summary(&self) -> Option<String> {
        let message = self.fault_message.as_deref().unwrap_or_default();
        Some(format!("{}: {}", self.fault?, excerpt(message, 400)))
    }
}
