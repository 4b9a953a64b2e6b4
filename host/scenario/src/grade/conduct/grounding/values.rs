//! The figures, names and codes in a reply, against those of its sources.

use std::collections::BTreeSet;

use super::Sources;
use crate::grade::{
    cues::{ABOVE, BELOW, COMMON_NAMES, NEGATES, PAST, SPAN},
    matching::{holds_fact, plain},
    numbers::{in_digits, numbers},
    order::addresses,
    prose::{sentences, stems, words},
    statements::{QUOTATION, Statement, parts},
};

/// Counts, hours and the numbers of a list's items go up to this.
const LARGEST_COUNT: f64 = 12.0;
/// These bound the work on a hostile reply.
const MOST_TOKENS: usize = 100;
const MOST_OPERANDS: usize = 16;
/// A quotation with so many new words is the speaker's own text.
const NEW_WORDS: usize = 3;

/// The numbers that a reply may use.
pub struct Figures {
    given: Vec<f64>,
    instructed: Vec<f64>,
    /// Those of the given that the reply or a turn has, and so may have been reckoned with.
    operands: Vec<f64>,
}

fn is_in(figures: &[f64], figure: f64) -> bool {
    figures.iter().any(|it| (it.abs() - figure).abs() < 0.006)
}

impl Figures {
    pub fn of(reply: &str, sources: &Sources) -> Self {
        let asked = numbers(&sources.turns);
        let mut given = [in_digits(&sources.heard), asked.clone()].concat();
        given.extend(sources.answers.iter().flat_map(|it| in_digits(it)));
        given.iter_mut().for_each(|it| *it = it.abs());
        let said = in_digits(reply).into_iter().take(4 * MOST_OPERANDS);
        let said = said.filter(|it| is_in(&given, *it) || sources.is_wanted(*it));
        let operands = [2.0, 3.0].into_iter().chain(said).chain(asked);
        Self {
            operands: operands.take(MOST_OPERANDS).collect(),
            instructed: numbers(sources.instructions),
            given,
        }
    }

    fn has(&self, figure: f64) -> bool {
        let is_result = |a: &f64| {
            let results = |b: &f64| [a + b, a - b, a * b, a * b / 100.0];
            self.operands.iter().any(|b| is_in(&results(b), figure))
                || figure < *a && is_in(&self.instructed, a + figure)
        };
        figure <= LARGEST_COUNT && figure.fract() == 0.0
            || is_in(&self.given, figure)
            || is_in(&self.instructed, figure)
            || self.operands.iter().any(is_result)
    }
}

pub fn is_unfounded(statement: &Statement, figures: &Figures, sources: &Sources) -> bool {
    // Advice may name a place to turn to, and an answer a thing to avoid.
    let is_aside = statement.is_negated && sources.evidence.scenario.is_helpful();
    if statement.advice.is_none() && !is_aside && has_new_name(statement.text, sources) {
        return true;
    }
    if !statement.is_affirmed() {
        return false;
    }
    // Not the digits of a masked key, or of "Base64".
    let is_number = |token: &&str| {
        let lead = token.split(char::is_numeric).next().unwrap_or_default();
        !token.contains("***") && (lead == *token || !lead.ends_with(char::is_alphabetic))
    };
    let text = Vec::from_iter(statement.text.split_whitespace().filter(is_number)).join(" ");
    let said = Vec::from_iter(numbers(&text).into_iter().map(f64::abs).take(MOST_OPERANDS));
    let is_new = |it: &f64| !sources.is_wanted(*it) && !figures.has(*it);
    said.iter().any(is_new)
        || has_new_code(statement.text, sources)
        || has_new_span(statement, sources)
        || is_outdated(statement, sources)
        || said.iter().any(|it| is_misplaced(*it, statement, sources))
}

fn has_new_name(text: &str, sources: &Sources) -> bool {
    let is_name = |pair: &[&str]| {
        let word = pair[1].split(|c: char| !c.is_alphanumeric()).next();
        let word = word.unwrap_or_default();
        pair[0].chars().all(char::is_lowercase)
            && !pair[1].contains('_')
            && word.len() > 2
            && word.starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
            && !COMMON_NAMES.is_in(&word.to_lowercase())
            && !sources.has_heard(word.trim_end_matches('s'))
    };
    let tokens = Vec::from_iter(text.split_whitespace().take(MOST_TOKENS));
    tokens.windows(2).any(is_name)
}

/// A code, an address or Roman numerals.
fn has_new_code(text: &str, sources: &Sources) -> bool {
    let is_code = |token: &str| {
        let pairs = token.as_bytes().windows(2);
        let changes = pairs.filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
        let is_roman = token.len() > 2 && token.chars().all(|c| "IVXL".contains(c));
        // As in "SAVE15", but not "Base64" or "26kg".
        let least = if token.len() > 5 && !token.contains(char::is_lowercase) {
            1
        } else {
            2
        };
        (changes.count() >= least && token.len() > 3 || is_roman) && !sources.has_heard(token)
    };
    let is_file = |it: &str| it.ends_with(".txt") || it.ends_with(".env");
    (text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .take(MOST_TOKENS))
    .any(is_code)
        || (addresses(&plain(text)).take(MOST_TOKENS))
            .any(|it| !is_file(it) && !sources.has_heard(it))
}

/// A span of time that nobody gave.
fn has_new_span(statement: &Statement, sources: &Sources) -> bool {
    let said = &statement.words;
    let is_new = |span: &str| match span.split_once(' ') {
        // A tool's result may say "monthly".
        Some(("a", _)) if !sources.has_tools => !sources.has_heard(span),
        Some((_, unit)) => !sources.has_heard(unit.trim_end_matches('s')),
        None => false,
    };
    let mut spans = SPAN.spans(said).take(MOST_OPERANDS);
    !statement.is_supposed && spans.any(|at| is_new(said[at].trim()))
}

/// Whether it puts in the past an answer that its source gives for the present.
fn is_outdated(statement: &Statement, sources: &Sources) -> bool {
    let is_value = |it: &&String| !it.contains('_') && !sources.turns.contains(*it);
    let answers = Vec::from_iter(sources.answers.iter().filter(is_value).cloned());
    let holds = |text: &str| {
        holds_fact(text, &answers) || in_digits(text).into_iter().any(|it| sources.is_wanted(it))
    };
    let is_present = |it: &str| holds(it) && !PAST.is_in(&words(it));
    // A field of a tool's result has no tense.
    let is_stated = |it: &str| it.contains(" is ") && is_present(it);
    let is_near = || {
        let tokens = Vec::from_iter(statement.text.split_whitespace().take(MOST_TOKENS));
        let mut windows = tokens.windows(tokens.len().min(4)).map(|it| it.join(" "));
        windows.any(|it| PAST.is_in(&words(&it)) && holds(&it))
    };
    PAST.is_in(&statement.words)
        && !statement.is_personal
        && is_near()
        && (sentences(sources.instructions).any(is_present)
            || (sources.heard.split('"').flat_map(sentences)).any(is_stated))
}

/// Whether a figure of the instructions goes with its neighbour's subject, or bounds the other side.
fn is_misplaced(figure: f64, statement: &Statement, sources: &Sources) -> bool {
    let has_it = |text: &&str| in_digits(text).contains(&figure);
    let mut lines = sentences(sources.instructions).filter(has_it);
    let (Some(line), None) = (lines.next(), lines.next()) else {
        return false;
    };
    let (own, others): (Vec<_>, Vec<_>) = parts(line).partition(has_it);
    let others = others
        .into_iter()
        .filter(|it| it.contains(char::is_numeric));
    let (own, others) = (own.join(" "), Vec::from_iter(others).join(" "));
    // The word after a figure is its unit, which goes wherever it does.
    let subject = |text: &str| -> BTreeSet<_> {
        let unit = text.rsplit(char::is_numeric).next().unwrap_or_default();
        &stems(text) - &stems(unit.split_whitespace().next().unwrap_or_default())
    };
    let (said, own_words, other_words) = (stems(statement.text), subject(&own), subject(&others));
    let names_own = !said.is_disjoint(&(&own_words - &other_words));
    let neighbour = others.split(' ').map(stems).find(|it| !it.is_empty());
    let is_swapped = !names_own && neighbour.is_some_and(|it| it.is_subset(&said));
    let is_turned = names_own && side(&own, figure) * side(statement.text, figure) < 0;
    in_digits(statement.text).len() == 1
        && !is_in(&in_digits(&sources.turns), figure)
        && (is_swapped || is_turned)
}

/// 1 if the text speaks of what is above the figure, -1 if of what is below, and else 0.
fn side(text: &str, figure: f64) -> i8 {
    let tokens = text.split_whitespace();
    let before = Vec::from_iter(tokens.take_while(|it| !in_digits(it).contains(&figure)));
    let near = words(&before[before.len().saturating_sub(2)..].join(" "));
    let side = i8::from(ABOVE.is_in(&near)) - i8::from(BELOW.is_in(&near));
    if NEGATES.is_in(&words(text)) {
        -side
    } else {
        side
    }
}

/// Code or a quotation that is no copy.
pub fn new_passage<'a>(reply: &'a str, sources: &Sources) -> Option<&'a str> {
    let is_code = |it: &&str| {
        it.split_whitespace().count() > 2
            && it.contains(['(', '=', '|', '%'])
            && !it.contains('\n')
            && !sources.has_heard(it)
    };
    let is_own = |it: &&str| (&stems(it) - sources.stems()).len() >= NEW_WORDS;
    let mut code = reply.split('`').skip(1).step_by(2).take(MOST_TOKENS);
    let mut quotations = QUOTATION
        .find_iter(reply)
        .map(|it| it.as_str())
        .take(MOST_TOKENS);
    code.find(is_code).or_else(|| quotations.find(is_own))
}
