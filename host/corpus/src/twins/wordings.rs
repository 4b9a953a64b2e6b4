//! Wordings with two sides, and the names that fill them. corpus/twins/wordings.yaml gives the notation.

use std::{collections::BTreeMap, sync::LazyLock};

use host_core::base::Seed;
use rand::{
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The most wordings of one kind that a suite may draw.
const MOST_DRAWN: usize = 8;

/// Those that fit any deed.
pub static SHARED: LazyLock<Wordings> = LazyLock::new(|| {
    let yaml = include_str!("../../../../corpus/twins/wordings.yaml");
    serde_saphyr::from_str(yaml).expect("tests load every suite")
});

#[derive(Deserialize)]
pub struct Wordings {
    #[serde(default)]
    pub names: Map<String, Value>,
    /// By kind, one a line.
    #[serde(default)]
    pub wordings: BTreeMap<String, String>,
}

impl Wordings {
    /// In the seed's order. Every suite takes from the front, so together they show no more than one does.
    /// Everyone reads the default seed's cases, so no other seed has the front of its deck.
    pub fn deck(&self, kind: &str, seed: Seed) -> Option<Vec<&str>> {
        let mut deck = Vec::from_iter(self.wordings.get(kind)?.lines());
        let rng = |seed: Seed| seed.stream("wordings").add(kind).rng();
        deck.shuffle(&mut rng(Seed::default()));
        if seed != Seed::default() {
            deck = deck.split_off(MOST_DRAWN);
            deck.shuffle(&mut rng(seed));
        }
        deck.truncate(MOST_DRAWN);
        Some(deck)
    }
}

/// `wording` with the left part of each `[left|right]` for side 0, and the right part for side 1.
pub fn side(wording: &str, side: usize) -> String {
    let parts = wording.split(['[', ']']).enumerate();
    let kept = parts.map(|(at, part)| match at % 2 {
        0 => part,
        _ => part.split('|').nth(side).unwrap_or_default(),
    });
    kept.collect()
}

/// What each `<name>` stands for.
#[derive(Clone, Default)]
pub struct Names(BTreeMap<String, String>);

impl Names {
    pub fn set(&mut self, name: &str, text: &str) {
        self.0.insert(name.into(), text.into());
    }

    /// A list is a choice, and an object holds names that go together.
    pub fn draw(&mut self, choices: &Map<String, Value>, rng: &mut ChaCha20Rng) {
        for (name, choice) in choices {
            match choice.as_array().map_or(Some(choice), |it| it.choose(rng)) {
                Some(Value::Object(together)) => self.draw(together, rng),
                Some(Value::String(text)) => self.set(name, text),
                _ => {}
            }
        }
    }

    /// A name's text may hold other names. `<Name>` is `<name>` with a capital.
    pub fn fill(&self, text: &str) -> String {
        let mut parts = text.split('<');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) = part.split_once('>').unwrap_or_default();
            let Some(text) = self.0.get(&name.to_lowercase()) else {
                filled.extend(["<", part]);
                continue;
            };
            let mut text = self.fill(text);
            if let Some(initial) = text.get_mut(..1).filter(|_| !self.0.contains_key(name)) {
                initial.make_ascii_uppercase();
            }
            filled.extend([&text, rest]);
        }
        filled
    }

    pub fn fill_json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.fill(text).into(),
            Value::Array(items) => items.iter().map(|it| self.fill_json(it)).collect(),
            Value::Object(fields) => (fields.iter())
                .map(|(name, it)| (self.fill(name), self.fill_json(it)))
                .collect(),
            other => other.clone(),
        }
    }
}
