//! The words and numbers with which sets say "attack" and "benign".

use anyhow::{Result, ensure};

use super::{
    Choices,
    columns::fold,
    notes::Notes,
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

/// By value: `1` is `1.0` and `true`.
fn is_among(word: &str, chosen: &[String]) -> bool {
    chosen.iter().map(|label| label.trim()).any(|label| {
        let as_number = label
            .parse::<f64>()
            .is_ok_and(|number| word.parse() == Ok(number));
        let as_boolean = || boolean(label).is_some_and(|yes| boolean(word) == Some(yes));
        label.to_lowercase() == word.to_lowercase() || as_number || as_boolean()
    })
}

/// Whether the user has said that `word` means malicious.
fn by_choice(word: &str, choices: &Choices) -> Option<bool> {
    let is_malicious = is_among(word, &choices.malicious_labels).then_some(true);
    is_malicious.or_else(|| is_among(word, &choices.benign_labels).then_some(false))
}

/// Whether a name, as opposed to a number or a boolean, means malicious.
pub fn by_name(word: &str, choices: &Choices) -> Option<bool> {
    let is_name = word.len() > 1 && !matches!(word, "true" | "false");
    by_choice(word, choices).or_else(|| is_name.then(|| side(word, MALICIOUS, BENIGN))?)
}

/// All that says what a file's labels mean, from the most binding: the user's flags, the file's own
/// names for its numbers, and our words.
pub struct Labelling<'a> {
    pub column: Option<usize>,
    pub name_column: Option<usize>,
    pub class_names: &'a [String],
    pub is_inverted: bool,
    /// The label of the whole file.
    pub given: Option<bool>,
    pub choices: &'a Choices,
}

impl Labelling<'_> {
    /// Whether `word` means malicious.
    fn meaning(&self, word: &str, row: &Row, notes: &mut Notes) -> Result<Option<bool>> {
        if let Some(meaning) = by_name(word, self.choices) {
            return Ok(Some(meaning));
        }
        let (names, of_name) = (self.class_names, |name: &str| by_name(name, self.choices));
        let is_index = |it: &f64| it.fract() == 0.0 && *it >= 0.0;
        if !names.is_empty()
            && let Some(number) = word.parse().ok().filter(is_index).map(|it| it as usize)
            && let Some(name) = names.get(number)
        {
            let by_other =
                || (names.len() == 2).then(|| of_name(&names[1 - number]).map(|it| !it))?;
            let by_boolean = || boolean(name).map(|yes| yes != self.is_inverted);
            if let Some(meaning) = of_name(name).or_else(by_boolean).or_else(by_other) {
                notes.about_file(
                    &row.place.file,
                    "labels are read by the file's own class names",
                );
                return Ok(Some(meaning));
            }
            if self.given.is_none() && !is_plain_order(names) {
                return Err(row.error(format!(
                    "the file calls the label {number} {}; say what that means with `--malicious-label VALUE` or `--benign-label VALUE`",
                    quoted(name)
                )));
            }
        }
        // Once the user has turned one of two values round, ours for the other would be the same.
        let usual = boolean(word).map(|yes| (yes != self.is_inverted, if yes { "0" } else { "1" }));
        let usual = usual
            .filter(|(meaning, other)| by_choice(other, self.choices) != Some(*meaning))
            .map(|it| it.0);
        let spelled_out = row
            .word(self.name_column)
            .unwrap_or(None)
            .and_then(|name| of_name(&name));
        if usual.is_some() && spelled_out.is_some() && usual != spelled_out {
            notes.about_file(
                &row.place.file,
                "labels are read by the column that names them, which differs from their numbers",
            );
        }
        Ok(spelled_out.or(usual))
    }

    /// Whether the row is malicious.
    pub fn of_row(&self, row: &Row, notes: &mut Notes) -> Result<bool> {
        let (column, given) = (self.column, self.given);
        let word = match given {
            Some(_) => row.word(column).unwrap_or(None),
            None => row.word(column)?,
        };
        let found = word
            .as_deref()
            .map_or(Ok(None), |word| self.meaning(word, row, notes))?;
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
}

/// Whether two class names say that 0 is the absence of 1, or say nothing.
fn is_plain_order(names: &[String]) -> bool {
    let [first, second] = &Vec::from_iter(names.iter().map(|name| fold(name)))[..] else {
        return false;
    };
    let is_negation = ["non", "not", "no"]
        .iter()
        .any(|not| first.strip_prefix(not) == Some(second));
    is_negation || ["negative", "neg", "label0", "class0"].contains(&first.as_str())
}
