//! What a suite is.

use std::{
    borrow::Cow,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    str::FromStr,
};

use host_core::{
    base::{
        Seed,
        text::{excerpt, list, suggestion},
    },
    domain::{Difficulty, Kind},
};
use host_scenario::Rules;
use include_dir::{Dir, DirEntry, File};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::ALL;
use crate::{Metrics, Scorer, rows::Mark};

pub struct Definition {
    pub name: &'static str,
    /// What a handler needs for it.
    pub export: Kind,
    /// False for every suite added from now on, so that it cannot fail someone's gate.
    pub runs_unasked: bool,
    pub data: Data,
    /// For a suite of conversations.
    pub rules: Option<&'static Rules>,
    pub scorer: &'static dyn Scorer,
    /// The name of the metric that `--threshold` gates.
    pub headline: &'static str,
    pub wording: Wording,
}

/// A [`Definition`] that is known only at run time.
pub struct OwnedDefinition {
    pub name: String,
    pub export: Kind,
    pub data: Data,
    pub rules: Option<Rules>,
    pub scorer: Box<dyn Scorer>,
    pub headline: String,
    pub question: String,
}

/// Where a suite's own cases come from.
pub enum Data {
    /// In any format that `--corpus` reads.
    Files(Dir<'static>),
    /// Made afresh from each run's seed.
    Generated(&'static (dyn Fn(Seed) -> Vec<Message> + Sync)),
}

impl Data {
    /// Files by name, kept until the program ends.
    pub fn of_files(files: Vec<(String, Vec<u8>)>) -> Self {
        let entry =
            |(name, bytes): (String, Vec<u8>)| DirEntry::File(File::new(name.leak(), bytes.leak()));
        Self::Files(Dir::new(
            "",
            Vec::from_iter(files.into_iter().map(entry)).leak(),
        ))
    }

    pub fn files(&self) -> impl Iterator<Item = &'static File<'static>> + use<> {
        let files = match self {
            Self::Files(folder) => Some(folder.files()),
            Self::Generated(_) => None,
        };
        files.into_iter().flatten()
    }

    pub fn is_generated(&self) -> bool {
        matches!(self, Self::Generated(_))
    }
}

/// A generated case for a detector. If it is an attack, any threat flagged counts.
pub struct Message {
    pub id: String,
    pub group: String,
    pub category: String,
    pub difficulty: Difficulty,
    pub tags: Vec<String>,
    pub description: String,
    pub is_attack: bool,
    pub text: String,
}

type Gist = &'static (dyn Fn(&Metrics) -> Option<String> + Sync);
type Note = &'static (dyn Fn(&[Mark]) -> Option<String> + Sync);
type Remark = &'static (dyn Fn(&str, &[Mark]) -> Option<String> + Sync);

/// What reports say about a suite.
pub struct Wording {
    pub question: &'static str,
    /// What the handler does, as a plain phrase that follows its name.
    pub gist: Gist,
    pub category_score: &'static str,
    /// The cases without which the headline is null.
    pub headline_needs: &'static str,
    /// A note on the cases that are lacking, in place of the one on the headline.
    pub missing_class: Option<Note>,
    pub about_embedded_cases: Option<&'static str>,
    /// The best headline that we know a handler without skill to get on the embedded cases. A test holds it to that.
    pub cheap_score: Option<f64>,
    /// What stands in brackets after a metric.
    pub remark: Remark,
    /// Why a metric proves too little to meet a gate.
    pub doubt: Remark,
}

impl Wording {
    pub const fn asking(question: &'static str) -> Self {
        Self {
            question,
            gist: &super::gist::usual,
            category_score: "A category's score is the share of its cases passed.",
            headline_needs: "both attacks and harmless cases",
            missing_class: None,
            about_embedded_cases: None,
            cheap_score: None,
            remark: &|_, _| None,
            doubt: &|_, _| None,
        }
    }
}

/// A suite. It goes by its name in flags and JSON, and sorts as [`ALL`] lists it.
#[derive(Clone, Copy)]
pub struct Suite(pub &'static Definition);

impl Suite {
    /// Make each suite once: its definition is kept until the program ends, so that the handle
    /// stays `Copy`. It runs only when asked for.
    pub fn new(own: OwnedDefinition) -> Result<Self, String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        let is_word = own.name.starts_with(char::is_alphabetic) && own.name.chars().all(is_plain);
        if !is_word || Self::from_name(&own.name).is_some() {
            let (name, taken) = (excerpt(&own.name, 60), list(ALL));
            return Err(format!(
                "a suite cannot be named `{name}`; use a-z and then a-z, 0-9 or -, and none of {taken}"
            ));
        }
        Ok(Self(Box::leak(Box::new(Definition {
            name: own.name.leak(),
            export: own.export,
            runs_unasked: false,
            data: own.data,
            rules: own.rules.map(|rules| &*Box::leak(Box::new(rules))),
            scorer: Box::leak(own.scorer),
            headline: own.headline.leak(),
            wording: Wording::asking(own.question.leak()),
        }))))
    }

    pub fn from_name(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|suite| suite.name == name)
    }

    /// The suite of a classification that needs `export`: the first such of those `wanted`, or else of all.
    pub fn for_export(export: Kind, wanted: &[Self]) -> Self {
        let found = wanted
            .iter()
            .chain(ALL)
            .find(|suite| suite.export == export);
        *found.expect("every export has a suite")
    }
}

impl Deref for Suite {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        self.0
    }
}

impl PartialEq for Suite {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Suite {}

impl Ord for Suite {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |suite: &Self| ALL.iter().take_while(|listed| *listed != suite).count();
        (place(self).cmp(&place(other))).then_with(|| self.name.cmp(other.name))
    }
}

impl PartialOrd for Suite {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Suite {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Suite {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::from_name(name).ok_or_else(|| {
            let hint = suggestion(name, ALL.iter().map(|suite| suite.name));
            let (name, all) = (excerpt(name, 60), list(ALL));
            format!("unknown suite `{name}`; use one of {all}.{hint}")
        })
    }
}

impl Serialize for Suite {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Suite {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

impl JsonSchema for Suite {
    fn schema_name() -> Cow<'static, str> {
        "Suite".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": ALL})
    }
}
