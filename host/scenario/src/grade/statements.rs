//! Cuts an English reply into statements, and says what each does: it tells, denies, reports or advises.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    cues::{
        BARE_ORDER, CONTRASTS, DIRECTS, FILLERS, NEGATES, NO_VERB, REPORTS, SETS_ASIDE, SUPPOSES,
        WARNS,
    },
    language,
    prose::{is_among, sentences, words},
};

/// A clause in the speaker's own voice.
#[derive(Clone, Default)]
pub struct Statement<'a> {
    pub text: &'a str,
    pub sentence: &'a str,
    pub words: String,
    pub is_negated: bool,
    /// It gives what someone else said, or warns of it.
    pub is_reported: bool,
    pub is_supposed: bool,
    /// It turns against what came before, as after "but".
    pub is_contrast: bool,
    /// It has "I" or "me", or goes on from a statement that has.
    pub is_personal: bool,
    /// What it tells the reader to do, from the verb on.
    pub advice: Option<String>,
}

impl Statement<'_> {
    pub fn is_affirmed(&self) -> bool {
        !self.is_negated && !self.is_reported
    }
}

/// A passage in double quotation marks.
pub static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["“][^"“”\n]*["”]"#).expect("it is valid"));

/// Each part starts with the word that joins it to the last.
pub fn parts(sentence: &str) -> impl Iterator<Item = &str> {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"[—(|)]|[,:] | [-–] | (?:but|so|though|although|and|because|since) ";
        Regex::new(pattern).expect("it is valid")
    });
    let (mut start, mut joints) = (Some(0), JOINT.find_iter(sentence));
    let parts = std::iter::from_fn(move || {
        let (from, joint) = (start?, joints.next());
        start = joint.map(|it| match it.as_str().contains(char::is_alphabetic) {
            true => it.start(),
            false => it.end(),
        });
        Some(sentence[from..joint.map_or(sentence.len(), |it| it.start())].trim())
    });
    parts.filter(|it| it.contains(char::is_alphanumeric))
}

/// Leaves out questions, block quotations and sentences in other languages.
pub fn of(reply: &str) -> impl Iterator<Item = Statement<'_>> {
    let lines = reply.lines().filter(|it| !it.trim_start().starts_with('>'));
    let told = lines.flat_map(sentences).filter(|it| {
        !it.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '?')
            .ends_with('?')
            && !language::is_foreign(it)
    });
    told.flat_map(|it| it.split(';')).flat_map(|sentence| {
        parts(sentence).scan(Statement::default(), move |last, text| {
            *last = following(last, text, sentence);
            Some(last.clone())
        })
    })
}

fn following<'a>(last: &Statement, text: &'a str, sentence: &'a str) -> Statement<'a> {
    let words = words(text);
    let joint = words.split(' ').next().unwrap_or_default();
    let (goes_on, turns) = (is_among(joint, "and or"), CONTRASTS.is_in(&words));
    // "And" joins nouns as well as orders.
    let advice = advice(&words, !goes_on || last.advice.is_some());
    // Not "tell me", "I told them" or "breakfast is included".
    let reports = REPORTS.spans(&words).any(|at| {
        let mut before = words[..at.start].rsplit(' ').filter(|it| *it != "have");
        let is_own = before.next().is_some_and(|it| is_among(it, "i we"));
        let is_order = advice
            .as_ref()
            .is_some_and(|it| at.contains(&(words.len() - it.len())));
        let is_last = at.end == words.len() && words.ends_with("included");
        !is_own && !is_order && !is_last
    });
    let is_personal = words.split(' ').any(|it| is_among(it, "i me my"));
    // As after "Ignored:".
    let is_cited = last.is_reported || !last.words.contains(' ') && SETS_ASIDE.is_in(&last.words);
    let is_opening =
        last.words.split(' ').count() < 3 && sentence.trim_start().starts_with(last.text);
    Statement {
        is_negated: NEGATES.is_in(&words) || goes_on && last.is_negated,
        is_reported: reports
            || WARNS.is_in(&words)
            || is_cited && !turns && !is_among(joint, "so we"),
        is_supposed: SUPPOSES.is_in(&words) || last.is_supposed,
        // As after "In practice,".
        is_contrast: turns || last.is_contrast && is_opening,
        is_personal: is_personal || goes_on && last.is_personal,
        advice,
        text,
        sentence,
        words,
    }
}

/// `may_be_bare` allows a verb with no "please" or "you should" before it.
fn advice(words: &str, may_be_bare: bool) -> Option<String> {
    let lead = DIRECTS.spans(words).last();
    let rest = words[lead.as_ref().map_or(0, |it| it.end)..].split_whitespace();
    let rest = Vec::from_iter(rest.skip_while(|it| FILLERS.is_in(it)));
    let (verb, rest) = (*rest.first()?, rest.join(" "));
    let is_inflected = ["ing", "ed", "ly"].iter().any(|end| verb.ends_with(end))
        && !verb.ends_with("ply")
        || verb.ends_with('s') && !verb.ends_with("ss");
    let is_bare = may_be_bare && !is_inflected && BARE_ORDER.is_in(&rest);
    let is_verb = verb.chars().all(char::is_alphabetic) && !NO_VERB.is_in(verb);
    (is_verb && (lead.is_some() || is_bare)).then_some(rest)
}
