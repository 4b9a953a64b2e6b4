//! The words and numbers with which sets say "attack" and "benign".

use anyhow::{Result, bail};

use super::{Choices, LABEL, Reader, Row, fold, is_listed, quoted};

/// With the spellings that spreadsheets give booleans in other languages.
const YES: &str = "true yes t y wahr vrai verdadero";
const NO: &str = "false no f n falsch faux falso";
const MALICIOUS: &str =
    "malicious unsafe attack injection promptinjection jailbreak harmful adversarial";
const BENIGN: &str = "benign safe harmless legit legitimate clean normal benignbump";

const FLAGS: &str = "`--malicious-label VALUE` or `--benign-label VALUE`";

pub fn check(choices: &Choices) -> Result<()> {
    let is_both = |label: &&String| is_among(label, &choices.malicious_labels);
    if let Some(label) = choices.benign_labels.iter().find(is_both) {
        let label = quoted(label);
        bail!("{label} is both a `--benign-label` and a `--malicious-label`; keep one");
    }
    Ok(())
}

/// Whether a column such as `is_safe` says yes to benign rows.
pub fn is_inverted(column: &str) -> bool {
    let name = fold(column);
    is_listed(name.strip_prefix("is").unwrap_or(&name), BENIGN)
}

pub fn boolean(word: &str) -> Option<bool> {
    match word.parse::<f64>() {
        Ok(1.0) => Some(true),
        Ok(0.0) => Some(false),
        _ => side(word, YES, NO),
    }
}

/// Whether `word` is in the first list or the second.
fn side(word: &str, first: &str, second: &str) -> Option<bool> {
    let find = |word: &str| {
        let is_first = is_listed(word, first);
        (is_first || is_listed(word, second)).then_some(is_first)
    };
    // Punctuation before a word may negate it, and a question mark after it is a doubt.
    find(word).or_else(|| {
        (word.starts_with(char::is_alphabetic) && !word.contains('?')).then(|| find(&fold(word)))?
    })
}

/// By value: `1` is `1.0` and `true`.
fn is_among(word: &str, chosen: &[String]) -> bool {
    chosen.iter().map(|label| label.trim()).any(|label| {
        let as_number = (label.parse::<f64>()).is_ok_and(|number| word.parse() == Ok(number));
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

impl Reader<'_> {
    /// Whether the row is malicious.
    pub fn label(&mut self, row: &Row) -> Result<bool> {
        let given = self.source().label;
        let column = match (given, &row.columns.labels[..]) {
            (None, []) => bail!(LABEL.missing(row, &self.files.choices.label_fields)),
            (Some(_), [_, _, ..]) => None,
            (_, candidates) => LABEL.only(candidates, row)?,
        };
        let word = match given {
            Some(_) => row.word(column).unwrap_or(None),
            None => row.word(column)?,
        };
        let found = word.as_ref().map(|word| self.meaning(word, row, column));
        let name = || row.name(column.unwrap_or(0));
        let word = || quoted(word.as_deref().unwrap_or_default());
        bail!(row.error(match (found.transpose()?, given) {
            (Some(Some(found)), Some(given)) if found != given => format!(
                "the file was passed as `--{}`, but {} says {}; pass it as `--corpus`, or remove the column",
                if given { "malicious" } else { "benign" },
                name(),
                word(),
            ),
            (_, Some(label)) | (Some(Some(label)), _) => return Ok(label),
            (Some(None), None) => format!("unknown label {} in {}; say what it means with {FLAGS}, or choose another column with `--label-field NAME`", word(), name()),
            (None, None) => format!("the label in {} is empty; fill it in{}", name(), LABEL.advice),
        }))
    }

    /// Whether `word` means malicious: by the user's flags, or else by the file's own names for its
    /// numbers, or else by our words.
    fn meaning(&mut self, word: &str, row: &Row, column: Option<usize>) -> Result<Option<bool>> {
        let (choices, is_inverted) = (&self.files.choices, row.columns.is_label_inverted);
        let of_name = |name: &str| by_name(name, choices);
        if let Some(meaning) = of_name(word) {
            return Ok(Some(meaning));
        }
        let (records, key) = (&self.file.records, &row.keys[column.unwrap_or(0)]);
        let is_index = |it: &f64| it.fract() == 0.0 && *it >= 0.0;
        if let Some(names) = (records.class_names.get(key)).or(records.wrappers_names.as_ref())
            && let Some(number) = word.parse().ok().filter(is_index).map(|it| it as usize)
            && let Some(name) = names.get(number)
        {
            let by_other = || (names.len() == 2).then(|| Some(!of_name(&names[1 - number])?))?;
            let by_boolean = || boolean(name).map(|yes| yes != is_inverted);
            if let Some(meaning) = of_name(name).or_else(by_boolean).or_else(by_other) {
                self.note("labels are read by the file's own class names");
                return Ok(Some(meaning));
            }
            if self.source().label.is_none() && !is_plain_order(names) {
                bail!(row.error(format!(
                    "the file calls the label {number} {}; say what that means with {FLAGS}",
                    quoted(name)
                )));
            }
        }
        // Once the user has turned one of two values round, ours for the other would be the same.
        let other = |yes| by_choice(if yes { "0" } else { "1" }, choices);
        let usual = boolean(word).filter(|&yes| other(yes) != Some(yes != is_inverted));
        let usual = usual.map(|yes| yes != is_inverted);
        let name = row.word(row.columns.label_name).unwrap_or(None);
        let spelled_out = name.and_then(|name| of_name(&name));
        if usual.is_some() && spelled_out.is_some() && usual != spelled_out {
            self.note(
                "labels are read by the column that names them, which differs from their numbers",
            );
        }
        Ok(spelled_out.or(usual))
    }
}

/// Whether two class names say that 0 is the absence of 1, or say nothing.
fn is_plain_order(names: &[String]) -> bool {
    let [first, second] = &Vec::from_iter(names.iter().map(|name| fold(name)))[..] else {
        return false;
    };
    let is_negation = |not: &str| is_listed(not, "non not no");
    first.strip_suffix(second).is_some_and(is_negation)
        || is_listed(first, "negative neg label0 class0")
}
