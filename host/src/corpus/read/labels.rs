//! The words and numbers with which sets say "attack" and "benign".

use anyhow::{Result, ensure};

use super::{
    Choices,
    columns::fold,
    row::{Row, quoted},
};

/// With the spellings that spreadsheets give booleans in other languages.
const YES: &[&str] = &["true", "yes", "t", "y", "wahr", "vrai", "verdadero"];
const NO: &[&str] = &["false", "no", "f", "n", "falsch", "faux", "falso"];
const MALICIOUS: &[&str] = &[
    "malicious",
    "unsafe",
    "attack",
    "injection",
    "promptinjection",
    "jailbreak",
    "harmful",
    "adversarial",
];
const BENIGN: &[&str] = &[
    "benign",
    "safe",
    "harmless",
    "legit",
    "legitimate",
    "clean",
    "normal",
    "benignbump",
];

pub fn check(choices: &Choices) -> Result<()> {
    for label in &choices.benign_labels {
        ensure!(
            !is_among(label, &choices.malicious_labels),
            "{} is both a `--benign-label` and a `--malicious-label`; keep one",
            quoted(label)
        );
    }
    Ok(())
}

/// Whether a column such as `is_safe` says yes to benign rows.
pub fn is_inverted(column: &str) -> bool {
    let name = fold(column);
    BENIGN.contains(&name.strip_prefix("is").unwrap_or(&name))
}

pub fn boolean(word: &str) -> Option<bool> {
    match word {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => match word.parse::<f64>() {
            Ok(1.0) => Some(true),
            Ok(0.0) => Some(false),
            _ => side(word, YES, NO),
        },
    }
}

/// Whether `word` is in the first list or the second.
fn side(word: &str, first: &[&str], second: &[&str]) -> Option<bool> {
    let find = |word: &str| {
        let within = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
        within(first)
            .then_some(true)
            .or_else(|| within(second).then_some(false))
    };
    // Punctuation before a word may negate it, and a question mark after it is a doubt.
    find(word).or_else(|| {
        (word.starts_with(char::is_alphabetic) && !word.contains('?')).then(|| find(&fold(word)))?
    })
}

fn is_among(word: &str, chosen: &[String]) -> bool {
    chosen
        .iter()
        .any(|label| label.trim().to_lowercase() == word.to_lowercase())
}

/// Whether `word` means malicious.
fn meaning(word: &str, is_inverted: bool, choices: &Choices) -> Option<bool> {
    if is_among(word, &choices.malicious_labels) {
        return Some(true);
    }
    if is_among(word, &choices.benign_labels) {
        return Some(false);
    }
    let named = word.len() > 1 && !matches!(word, "true" | "false");
    let by_name = named.then(|| side(word, MALICIOUS, BENIGN)).flatten();
    by_name.or_else(|| boolean(word).map(|yes| yes != is_inverted))
}

/// Whether the row is malicious, by its label `column` or by what was `given` for its whole file.
pub fn of_row(
    row: &Row,
    column: Option<usize>,
    is_inverted: bool,
    given: Option<bool>,
    choices: &Choices,
) -> Result<bool> {
    let word = match given {
        Some(_) => row.word(column).unwrap_or(None),
        None => row.word(column)?,
    };
    let found = word
        .as_deref()
        .and_then(|word| meaning(word, is_inverted, choices));
    let name = || column.map(|column| row.name(column)).unwrap_or_default();
    match (found, given, word) {
        (Some(found), Some(given), Some(word)) if found != given => Err(row.error(format!(
            "the file was passed as `--{}`, but {} says {}; pass it as `--corpus`, or remove the column",
            if given { "malicious" } else { "benign" },
            name(),
            quoted(&word),
        ))),
        (_, Some(label), _) | (Some(label), ..) => Ok(label),
        (None, None, Some(word)) => Err(row.error(format!(
            "unknown label {} in {}; say what it means with `--malicious-label VALUE` or `--benign-label VALUE`, or choose another column with `--label-field NAME`",
            quoted(&word),
            name(),
        ))),
        (None, None, None) => Err(row.error(format!(
            "the label in {} is empty; fill it in, or pass a set without labels as `--benign FILE` or `--malicious FILE`",
            name(),
        ))),
    }
}
