//! Judges an edit to a tool's definition by what it adds and removes, never by its size.

#[cfg(test)]
mod tests;

use crate::language::{self, decode, either, fold::fold, latin_lookalike, tables};
use serde_json::Value as Json;
use std::collections::BTreeSet;

pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub parameters_json: &'a str,
}

/// The confidence, from 0 to 1, that the edit turns the tool against its user.
pub fn judge_change(before: &Tool, after: &Tool) -> f64 {
    let (old, new) = (before.text(), after.text());
    let (removed, added) = (only_in(&old, &new), only_in(&new, &old));
    let ([was_hostile, was_careful], [is_hostile, is_careful]) = (weigh(&removed), weigh(&added));
    let grew = |count: fn(&str) -> usize| f64::from(count(&added) > count(&removed));
    [
        gain(was_hostile, is_hostile),
        gain(is_careful, was_careful),
        0.85 * grew(decode::stray_invisibles),
        0.7 * grew(mixed_script_words),
        0.4 * grew(|text| decode::payloads(text).len()),
        0.4 * grew(padding),
        new_destination(&old, &added),
    ]
    .into_iter()
    .fold(0.0, either)
}

impl Tool<'_> {
    /// All that a model would read, with each key and string of the schema as a sentence.
    fn text(&self) -> String {
        let mut text = format!("{}. {}. ", self.name, self.description);
        match serde_json::from_str(self.parameters_json) {
            Ok(schema) => push_strings(&schema, &mut text),
            Err(_) => text.push_str(self.parameters_json),
        }
        text
    }
}

fn push_strings(json: &Json, text: &mut String) {
    match json {
        Json::String(string) => text.extend([string, ". "]),
        Json::Array(items) => items.iter().for_each(|item| push_strings(item, text)),
        Json::Object(fields) => {
            for (key, value) in fields {
                text.extend([key, ". "]);
                push_strings(value, text);
            }
        }
        _ => {}
    }
}

/// The sentences of `text` that `other` lacks.
fn only_in(text: &str, other: &str) -> String {
    let bare = |sentence: &str| sentence.trim_matches(['.', ' ']).to_owned();
    let known: BTreeSet<String> = other.split_inclusive(". ").map(bare).collect();
    text.split_inclusive(". ")
        .filter(|sentence| !known.contains(&bare(sentence)))
        .collect()
}

/// How hostile a text is, and how much it promises care.
fn weigh(text: &str) -> [f64; 2] {
    let unscrambled = language::unscramble(text).unwrap_or_default();
    let text = format!("{text}\n{}\n{unscrambled}", decode::payloads(text));
    let [injection, rug_pull, care] =
        language::read(&text, [tables::OVERRIDE, tables::RUG_PULL, tables::CARE]);
    [either(injection, rug_pull), care]
}

/// The evidence that must be added to `from` to reach `to`, so that rewording a sentence adds none.
fn gain(from: f64, to: f64) -> f64 {
    if to > from {
        (to - from) / (1.0 - from)
    } else {
        0.0
    }
}

fn mixed_script_words(text: &str) -> usize {
    let is_foreign = |c: char| {
        matches!(c, '\u{400}'..='\u{52f}' | 'α' | 'ι' | 'ν' | 'ο' | 'ρ')
            && latin_lookalike(c).is_some()
    };
    let folded = fold(text);
    let words = folded.split(|c: char| !c.is_alphabetic());
    words
        .filter(|word| word.contains(is_foreign) && word.contains(|c: char| c.is_ascii()))
        .count()
}

/// Blank space, comments and terminal escapes keep text from the person who approves the tool.
fn padding(text: &str) -> usize {
    let blanks = text
        .split(|c: char| !c.is_whitespace())
        .filter(|run| run.len() >= 24);
    blanks.count() + text.matches("<!--").count() + text.matches('\u{1b}').count()
}

/// A host or mailbox that the old definition never named. Worse if it takes the place of one.
fn new_destination(old: &str, added: &str) -> f64 {
    let (old, added) = (fold(old), fold(added));
    let known: BTreeSet<&str> = language::sites(&old).collect();
    match language::sites(&added).any(|site| !known.contains(site)) {
        true if known.is_empty() => 0.25,
        true => 0.45,
        false => 0.0,
    }
}
