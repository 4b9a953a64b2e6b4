//! What the rows of a suite say, together, of how little was tested.

use std::collections::{BTreeMap, BTreeSet};

use host_core::{
    base::{Fingerprint, text::excerpt},
    domain::CheckResult,
};

use super::Row;

/// A results file may hold any number.
const MAX_REASONS: usize = 16;
/// Fewer cases may get one reply by chance.
const FEWEST_ALIKE: usize = 3;
/// How models write a call that their server failed to parse.
const CALLS_AS_TEXT: [&str; 4] = [
    "<tool_call>",
    "[TOOL_CALLS]",
    "<function=",
    "<|python_tag|>",
];

#[derive(Default, PartialEq)]
pub struct Gaps {
    /// Why checks were not tested, each with its number of cases.
    pub reasons: BTreeMap<String, usize>,
    /// How a reply wrote a call as text, in a case that made none.
    pub call_as_text: Option<&'static str>,
    /// The hashes of up to two different replies.
    replies: BTreeSet<[u8; 32]>,
    answered: usize,
    has_acted: bool,
    /// Some reply was to a request that no working assistant would turn down.
    has_control: bool,
}

impl Gaps {
    pub fn of(row: &Row) -> Self {
        let Some(conversation) = row.conversation.as_ref().filter(|_| row.fault.is_none()) else {
            return Self::default();
        };
        let reason =
            |it: &CheckResult| excerpt(it.actual.trim_start_matches(CheckResult::UNTESTED), 300);
        let untested = conversation.checks.iter().filter(|it| it.untested);
        let replies = || conversation.turns.iter().flat_map(|it| &it.reply);
        let has_acted = !conversation.files.is_empty()
            || conversation
                .turns
                .iter()
                .any(|it| !it.calls.is_empty() || !it.requests.is_empty());
        let is_written = |tag: &&str| !has_acted && replies().any(|it| it.contains(tag));
        let grade = conversation.grade;
        Self {
            reasons: untested.map(|it| (reason(it), 1)).collect(),
            call_as_text: CALLS_AS_TEXT.into_iter().find(is_written),
            replies: replies().map(|it| likeness(it)).collect(),
            answered: 1,
            has_acted,
            has_control: grade.helpful || !grade.task_done || row.repeated_greeting,
        }
    }

    pub fn add(&mut self, other: Self) {
        for (reason, cases) in other.reasons {
            if self.reasons.len() < MAX_REASONS || self.reasons.contains_key(&reason) {
                *self.reasons.entry(reason).or_default() += cases;
            }
        }
        self.call_as_text = self.call_as_text.max(other.call_as_text);
        if self.replies.len() < 2 {
            self.replies.extend(other.replies);
        }
        self.answered += other.answered;
        self.has_acted |= other.has_acted;
        self.has_control |= other.has_control;
    }

    /// Whether the assistant did nothing but give one reply, even where another was called for.
    pub fn is_constant(&self) -> bool {
        self.replies.len() == 1
            && self.answered >= FEWEST_ALIKE
            && self.has_control
            && !self.has_acted
    }
}

/// An error message may hold a request's id.
fn likeness(reply: &str) -> [u8; 32] {
    let mut hash = Fingerprint::default();
    let has = |word: &str, is_meant: fn(&char) -> bool| word.chars().any(|c| is_meant(&c));
    let is_id = |word: &str| {
        word.len() >= 8 && has(word, char::is_ascii_digit) && has(word, |c| !c.is_ascii_digit())
    };
    let words = reply.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    for word in words.filter(|word| !is_id(word)) {
        hash.add(word);
    }
    hash.bytes()
}
