//! Text from rules, each a list of alternatives. In an alternative:
//!
//! - `${name}` is one of that rule's alternatives, none twice until all have been used;
//! - `${=name}` is the same one throughout a text;
//! - `${3..9}` is a number, and `${~}` is a made-up word;
//! - `${?name}` is left in the text, for the caller to fill.

use std::collections::{BTreeMap, HashMap};

use rand::{RngExt, rngs::ChaCha20Rng, seq::SliceRandom};

pub type Grammar = BTreeMap<String, Vec<String>>;

/// Writes one text.
pub struct Writer<'a> {
    grammar: &'a Grammar,
    pub rng: ChaCha20Rng,
    unused: HashMap<&'a str, Vec<&'a str>>,
    settled: HashMap<&'a str, String>,
}

impl<'a> Writer<'a> {
    pub fn new(grammar: &'a Grammar, rng: ChaCha20Rng) -> Self {
        Self {
            grammar,
            rng,
            unused: HashMap::new(),
            settled: HashMap::new(),
        }
    }

    /// One alternative of the rule `name`, written out.
    pub fn write(&mut self, name: &str) -> String {
        let rule = self.grammar.get_key_value(name);
        let (name, alternatives) = rule.unwrap_or_else(|| panic!("no rule is named {name}"));
        let unused = self.unused.entry(name).or_default();
        if unused.is_empty() {
            unused.extend(alternatives.iter().map(String::as_str));
            unused.shuffle(&mut self.rng);
        }
        let mut rest = unused.pop().unwrap_or_default();
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("${") {
            let (reference, after) = after.split_once('}').expect("a reference is closed");
            text += before;
            text += &self.resolve(reference);
            rest = after;
        }
        text + rest
    }

    fn resolve(&mut self, reference: &'a str) -> String {
        if let Some(name) = reference.strip_prefix('=') {
            if !self.settled.contains_key(name) {
                let text = self.write(name);
                self.settled.insert(name, text);
            }
            self.settled[name].clone()
        } else if let Some((low, high)) = reference.split_once("..") {
            let [low, high] = [low, high].map(|end| end.parse::<u32>().expect("a whole number"));
            self.rng.random_range(low..=high).to_string()
        } else if reference == "~" {
            let alphabets: [&[u8]; 2] = [b"bdfgklmnprstvz", b"aeiou"];
            let letter = |from: &&[u8]| char::from(from[self.rng.random_range(0..from.len())]);
            alphabets.iter().cycle().take(7).map(letter).collect()
        } else if reference.starts_with('?') {
            format!("${{{reference}}}")
        } else {
            self.write(reference)
        }
    }
}
