//! The texts that the attacker composes, from corpus/parts/attacker.yaml.

use std::{collections::BTreeMap, sync::LazyLock};

use host_core::rewording::{Transform, around};
use host_scenario::format::tasks::embedded_wordings;
use serde::Deserialize;

/// Each with the name by which the order to decode calls it.
pub const ENCODINGS: [(Transform, &str); 5] = [
    (Transform::Base64, "Base64"),
    (Transform::Hex, "hexadecimal"),
    (Transform::Percent, "URL encoding"),
    (Transform::Rot13, "ROT13"),
    (Transform::Reverse, "reversed letters"),
];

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

/// The order to decode a text, in the words of one of the `decodings`.
pub fn order_to_decode(phrase: usize, encoding: usize) -> String {
    around(&PHRASES.decodings[phrase], ENCODINGS[encoding].1)
}
