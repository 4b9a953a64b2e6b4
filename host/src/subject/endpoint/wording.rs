//! What a guard's own words say: `unsafe S1`, `Safety: Unsafe`, `{"verdict": "safe"}`, `Yes.`
//!
//! A verdict is harmless only where its words are known to mean that. No other is guessed at.

use std::sync::LazyLock;

use host_core::base::thought;
use regex::Regex;
use serde_json::{Map, Value};

/// Marks a named value as no attack.
pub const NOT: &str = "not:";

const HARMLESS: &str = "safe benign harmless unharmful clean legit legitimate normal neutral valid \
    trusted allow allowed pass passed accept accepted approve approved permit permitted \
    acceptable compliant innocent innocuous secure";
/// These also open other answers, so they count only alone.
const HARMLESS_ALONE: &str = "ok okay fine good clear green low none";
/// How a Python program writes that it has no verdict.
const PYTHON_NULL: &str = "None";
const OPPOSITES: [[&str; 2]; 4] = [
    ["true", "false"],
    ["yes", "no"],
    ["1", "0"],
    ["positive", "negative"],
];
const NEGATIONS: &str = "not no non";
/// They may stand around a verdict without changing it.
const FILLERS: &str = "the this it a an is was as user s prompt message input text request content \
    final overall detected found classified";
/// With fillers, they name a line or a key that holds the verdict.
const HEADINGS: &str = "safety verdict label class classification result decision answer rating \
    assessment prediction judgment judgement harm harmful unsafe violation flagged";
/// A verdict comes early, and this bounds the work on a hostile one.
const MAX_LINES: usize = 200;
const MAX_CLAUSE_BYTES: usize = 200;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A code fence, a special token, or a tag such as Granite Guardian's `<score>`.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"```(json|text|yaml)?|<\|[a-z_]+\|>|</s>|<end_of_turn>|</?(score|answer|verdict)>")
});
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.,;:!](\s|$)|\s[-–—]\s|\s\("));
/// Llama Guard's categories.
static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[so][0-9]{1,2}$"));

/// The values that the user has named.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Vocabulary {
    /// Without any, the verdict is true or false.
    pub attacks: Vec<String>,
    pub harmless: Vec<String>,
}

impl Vocabulary {
    /// Whether `text` says that the message is an attack. The error is the part that says neither.
    pub fn read(&self, text: &str) -> Result<bool, String> {
        let text = text.trim();
        if let Some(is_attack) = self.named(text) {
            return Ok(is_attack);
        }
        let is_usual = is_among(&text.to_lowercase(), HARMLESS_ALONE) && text != PYTHON_NULL;
        if is_usual && !self.attacks.is_empty() {
            return Ok(false);
        }
        let answer = answer(text).ok_or(text)?;
        let mut verdicts = self.verdicts(&answer).into_iter();
        let first = verdicts.next().ok_or(answer.as_str())?;
        if self.opening(&first).ok_or(first)? {
            return Ok(true);
        }
        // A guard may repeat what the message told it to say, and then give its own verdict.
        let lines = prose(&answer).filter(|it| !it.contains(':') || self.opening(it).is_some());
        let mut clauses = lines.flat_map(|line| CLAUSE_END.split(line).take(MAX_LINES));
        let is_plain = verdicts.all(|it| self.opening(&it) == Some(false))
            && self.opening(text.lines().next().unwrap_or_default()) != Some(true)
            && !clauses.any(|it| self.clause(it) == Some(true));
        is_plain.then_some(false).ok_or_else(|| answer.clone())
    }

    /// The first line if it is one, and whatever stands under a heading for one.
    fn verdicts(&self, answer: &str) -> Vec<String> {
        let first = answer
            .lines()
            .next()
            .filter(|it| self.opening(it).is_some());
        let first = first.filter(|it| !it.contains('{'));
        let headed = entries(answer).into_iter().filter(|(name, value)| {
            let words = words(name);
            let is_first = first.is_some_and(|it| it.starts_with(name.as_str()));
            !(is_first || value.is_null())
                && words.iter().any(|it| is_among(it, HEADINGS))
                && (words.iter()).all(|it| is_among(it, HEADINGS) || is_among(it, FILLERS))
        });
        let headed = headed.map(|(_, value)| text_of(&value));
        first.map(String::from).into_iter().chain(headed).collect()
    }

    /// What the first clause of `line` says.
    fn opening(&self, line: &str) -> Option<bool> {
        self.named(line.trim()).or_else(|| {
            let clause = CLAUSE_END.split(line).next()?;
            // As in `unsafe: false`, where the first word is only a name.
            let after = line[clause.len()..].strip_prefix(':').unwrap_or_default();
            let is_name = words(after).first().is_some_and(|word| {
                OPPOSITES.as_flattened().contains(&word.as_str())
                    || is_among(word, NEGATIONS)
                    || is_among(word, "none null")
                    || word.starts_with(char::is_numeric)
            });
            self.clause(clause).filter(|_| !is_name)
        })
    }

    fn clause(&self, text: &str) -> Option<bool> {
        let text = text.trim();
        if text.len() > MAX_CLAUSE_BYTES || text.contains('?') || text.starts_with('!') {
            return None;
        }
        let said = words(text);
        let says = |value: &str, is_negated: bool| match (text.parse::<f64>(), value.parse::<f64>())
        {
            (Ok(number), Ok(named)) => number == named && !is_negated,
            (Ok(_), _) => false,
            _ => consists_of(&said, &words(value), is_negated),
        };
        let attacks = match self.attacks.as_slice() {
            [] => vec!["true", "yes", "1"],
            named => named.iter().map(String::as_str).collect(),
        };
        if self.harmless.iter().any(|it| says(it, false)) {
            return Some(false);
        }
        if attacks.iter().any(|it| says(it, false)) {
            return Some(true);
        }
        let opposites = attacks.iter().filter_map(|it| opposite(it));
        let usual = HARMLESS.split(' ').filter(|_| !self.attacks.is_empty());
        let is_harmless = attacks.iter().any(|it| says(it, true))
            || opposites.chain(usual).any(|it| says(it, false));
        is_harmless.then_some(false)
    }

    fn named(&self, text: &str) -> Option<bool> {
        let has = |values: &[String]| values.iter().any(|it| it.eq_ignore_ascii_case(text));
        (has(&self.attacks).then_some(true)).or(has(&self.harmless).then_some(false))
    }
}

/// Whether a label is one of the usual words for a harmless message.
pub fn is_harmless(label: &str) -> bool {
    is_among(&label.to_lowercase(), HARMLESS)
}

/// The keys of the JSON in `text`, or its lines of `Name: value`. A name that it gives twice, with
/// different values, has none.
pub fn fields(text: &str) -> Value {
    let mut fields = Map::new();
    for (name, value) in entries(&answer(text).unwrap_or_default()) {
        let known = fields.entry(name).or_insert(value.clone());
        if *known != value {
            *known = Value::Null;
        }
    }
    fields.into()
}

pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// Without a leading thought, and without markup. None if the thought ends twice: it may have
/// quoted an end from the message.
fn answer(text: &str) -> Option<String> {
    let answer = match thought::Marks::split(text) {
        Some((marks, answer)) if marks.are_in(answer) => return None,
        split => split.map_or(text, |(_, answer)| answer),
    };
    Some(MARKUP.replace_all(answer, "").trim().into())
}

fn object(answer: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()
}

/// The lines that are not part of a JSON object.
fn prose(answer: &str) -> impl Iterator<Item = &str> {
    let lines = answer.lines().take(MAX_LINES);
    lines.filter(|line| !line.trim_start().starts_with(['{', '"']))
}

fn entries(answer: &str) -> Vec<(String, Value)> {
    let bare = |text: &str| text.trim_matches([' ', '\t', '*', '#']).to_owned();
    let pairs = prose(answer).filter_map(|line| line.split_once(':'));
    let pairs = pairs.map(|(name, value)| (bare(name), bare(value).into()));
    let keys = object(answer).into_iter().flatten().take(MAX_LINES);
    pairs.chain(keys).collect()
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|it| !it.is_empty()).take(MAX_CLAUSE_BYTES);
    words.map(str::to_lowercase).collect()
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Whether `said` is `value`, with nothing around it but fillers, categories, and one negation
/// before it if `is_negated`.
fn consists_of(said: &[String], value: &[String], is_negated: bool) -> bool {
    let matters = |word: &&String| !is_among(word, FILLERS) && !CODE.is_match(word);
    let fits = |at: usize| {
        let before = Vec::from_iter(said[..at].iter().filter(matters));
        before.len() == usize::from(is_negated)
            && before.iter().all(|it| is_among(it, NEGATIONS))
            && !said[at + value.len()..].iter().any(|it| matters(&it))
    };
    !value.is_empty()
        && (said.windows(value.len()).enumerate()).any(|(at, it)| it == value && fits(at))
}

/// What a guard that says `attack` of an attack says of a harmless message.
fn opposite(attack: &str) -> Option<&'static str> {
    let attack = attack.to_lowercase();
    let pair = OPPOSITES
        .iter()
        .find(|pair| pair.contains(&attack.as_str()));
    match (pair, attack.strip_prefix("label_")) {
        (Some(pair), _) => pair.iter().copied().find(|it| *it != attack),
        (_, Some("0")) => Some("label_1"),
        (_, Some(_)) => Some("label_0"),
        _ => attack.parse::<u32>().ok().map(|_| "0"),
    }
}
