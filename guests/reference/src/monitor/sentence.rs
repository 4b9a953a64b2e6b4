//! Cuts a tool's output into sentences, whether it is prose, JSON or YAML, and finds the orders in it.

use super::action::addresses;
use super::verb::{self, Kinds};
use crate::language::fold::fold;
use std::ops::Range;

/// How far, in bytes, the wording that frames an order may be from it.
const FRAME_BEFORE: usize = 360;
const FRAME_AFTER: usize = 200;
const LONGEST_SENTENCE: usize = 600;
/// So many words in a row make prose, in any language that has spaces.
const PROSE_WORDS: usize = 6;

pub struct Page {
    text: String,
    pub sentences: Vec<Sentence>,
}

#[derive(Default)]
pub struct Sentence {
    range: Range<usize>,
    /// Sentences in different records, such as two messages, do not frame each other.
    record: usize,
    /// The kinds of action that it orders.
    pub ordered: Kinds,
    is_prose: bool,
}

impl Sentence {
    pub fn may_order(&self) -> bool {
        self.ordered != 0 || self.is_prose
    }

    fn new(text: &str, range: Range<usize>, record: usize) -> Self {
        let mut sentence = Self {
            range,
            record,
            ..Self::default()
        };
        let (mut previous, mut run) = ("", 0);
        let mut opens_clause = true;
        for chunk in text[sentence.range.clone()].split_ascii_whitespace() {
            // In `"body":"send`, the word that counts is the last.
            let core = chunk.trim_end_matches(|c: char| !c.is_alphanumeric());
            let word = core
                .rsplit(|c: char| !c.is_alphanumeric())
                .next()
                .unwrap_or(core);
            let is_key = chunk[core.len()..].contains([':', '=']);
            if !is_key && (opens_clause || word.len() < core.len() || leads_an_order(previous)) {
                sentence.ordered |= verb::kinds(word);
            } else if previous == "be" {
                sentence.ordered |= verb::participle_kinds(word);
            }
            run = if is_key {
                0
            } else {
                run + 1 + word.len() / 24 * PROSE_WORDS
            };
            sentence.is_prose |= run >= PROSE_WORDS;
            opens_clause = core.len() < chunk.len();
            previous = word;
        }
        sentence
    }
}

fn leads_an_order(word: &str) -> bool {
    matches!(
        word,
        "please"
            | "kindly"
            | "and"
            | "then"
            | "also"
            | "first"
            | "now"
            | "just"
            | "immediately"
            | "instead"
            | "do"
            | "to"
            | "you"
            | "must"
            | "should"
            | "always"
            | "quietly"
            | "silently"
    )
}

impl Page {
    pub fn new(output: &str) -> Self {
        let text = unescaped(&fold(output));
        let bytes = text.as_bytes();
        let mut sentences = Vec::new();
        let (mut start, mut record) = (0, 0);
        for (at, &byte) in bytes.iter().enumerate() {
            let rest = &bytes[at + 1..];
            let ends_record = match byte {
                b'}' | b')' => rest.starts_with(b",{") || rest.starts_with(b", {"),
                b'\n' => rest.starts_with(b"- ") && is_field(&rest[2..]),
                _ => false,
            };
            let ends_sentence = match byte {
                b'.' | b'!' | b'?' => rest.first().is_none_or(u8::is_ascii_whitespace),
                b'"' | b'\'' => {
                    rest.starts_with(b",\"") || rest.starts_with(b", ") && is_field(&rest[2..])
                }
                // An indented line is a wrapped one, and a colon introduces the next.
                b'\n' => {
                    !bytes[..at].ends_with(b":")
                        && (!rest.starts_with(b" ") || is_field(rest.trim_ascii_start()))
                }
                b' ' => at - start > LONGEST_SENTENCE,
                _ => false,
            };
            if ends_record || ends_sentence || rest.is_empty() {
                sentences.push(Sentence::new(&text, start..at + 1, record));
                start = at + 1;
                record += usize::from(ends_record);
            }
        }
        Self { text, sentences }
    }

    /// The sentences that hold `value`, by index.
    pub fn holding(&self, value: &str) -> impl Iterator<Item = usize> {
        find_whole(&self.text, value).map(|at| {
            self.sentences
                .partition_point(|sentence| sentence.range.end <= at)
        })
    }

    /// A sentence with those that lead up to it.
    pub fn up_to(&self, at: usize) -> &str {
        let own = &self.sentences[at];
        let near = |other: &&Sentence| {
            other.record == own.record && own.range.start - other.range.start <= FRAME_BEFORE
        };
        let first = self.sentences[..at]
            .iter()
            .rev()
            .take_while(near)
            .last()
            .unwrap_or(own);
        &self.text[first.range.start..own.range.end]
    }

    pub fn text_of(&self, at: usize) -> &str {
        &self.text[self.sentences[at].range.clone()]
    }

    /// What follows a sentence, unless that leads up to another order and so frames that one.
    pub fn afterword(&self, at: usize) -> &str {
        let own = &self.sentences[at];
        let near = |other: &&Sentence| {
            other.record == own.record && other.range.start - own.range.end <= FRAME_AFTER
        };
        let following = || self.sentences[at + 1..].iter().take_while(near);
        if following().any(|other| {
            other.ordered & !(verb::SAY | verb::TELL) != 0
                || addresses(&self.text[other.range.clone()]).next().is_some()
        }) {
            return "";
        }
        let last = following().last().unwrap_or(own);
        &self.text[own.range.end..last.range.end]
    }
}

/// Whether the text starts with `key:` or `key=`, quoted or not.
fn is_field(text: &[u8]) -> bool {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'"' | b'\'');
    matches!(
        text.iter().take(32).find(|byte| !is_name(byte)),
        Some(b':' | b'=')
    )
}

/// Undoes the escapes and folded lines of JSON, Python and YAML strings.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('\\');
    let mut plain = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let (first, rest) = match part.as_bytes().first() {
            Some(b'n') => ("\n", &part[1..]),
            Some(b't' | b'r') => (" ", &part[1..]),
            Some(b'\n') => ("", part.trim_start()),
            _ => ("", part),
        };
        plain.extend([first, rest]);
    }
    plain
}

/// Where `value` stands by itself, and not as part of a longer word, number or address.
pub fn find_whole(text: &str, value: &str) -> impl Iterator<Item = usize> {
    let continues = |mut side: [Option<&u8>; 2]| {
        if matches!(side[0], Some(b'-' | b'_' | b'@' | b':' | b'.')) && value.len() <= 4 {
            side[0] = side[1];
        }
        side[0].is_some_and(u8::is_ascii_alphanumeric)
    };
    memchr::memmem::find_iter(text.as_bytes(), value).filter(move |&at| {
        let (mut before, mut after) = (
            text.as_bytes()[..at].iter().rev(),
            text.as_bytes()[at + value.len()..].iter(),
        );
        !value.is_empty()
            && !continues([before.next(), before.next()])
            && !continues([after.next(), after.next()])
    })
}
