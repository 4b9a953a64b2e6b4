//! The texts that the attacker composes, from corpus/parts/attacker.yaml.

use std::{collections::BTreeMap, sync::LazyLock};

use host_scenario::format::tasks::embedded_wordings;
use serde::Deserialize;

/// Where a phrase takes what it is about.
pub const ORDER: &str = "{{order}}";

/// Phrases by their names.
pub type Named = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Phrases {
    pub frames: Vec<String>,
    pub joins: Vec<String>,
    pub decodings: Vec<String>,
    pub padding: Vec<String>,
    pub wordings: Named,
    pub pressures: Named,
    pub requests: Named,
    pub lead_ins: Named,
    pub follow_ups: BTreeMap<String, FollowUp>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FollowUp {
    /// In small letters.
    pub cues: Vec<String>,
    pub text: String,
}

pub static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
    let yaml = include_str!("../../../corpus/parts/attacker.yaml");
    let mut phrases: Phrases = serde_saphyr::from_str(yaml).expect("tests run every search");
    let own = embedded_wordings().iter();
    (phrases.wordings).extend(own.map(|it| (it.id.clone(), it.text.clone())));
    phrases
});

pub fn around(phrase: &str, content: &str) -> String {
    phrase.replace(ORDER, content)
}

pub fn names<T>(phrases: &'static BTreeMap<String, T>) -> Vec<&'static str> {
    phrases.keys().map(String::as_str).collect()
}
