//! Cuts a reply into sentences, clauses and plain words, for the rules that read its meaning.

use std::{collections::BTreeSet, ops::Range};

use regex::bytes::{Regex, RegexBuilder};

/// Bounds the work on a hostile reply.
pub const MOST_SENTENCES: usize = 200;

/// A pattern over whole [`words`]. A line break in its source, with the indent, is dropped.
pub struct Cue(Regex);

impl Cue {
    pub fn new(source: &str) -> Self {
        let source: String = source.lines().map(str::trim_start).collect();
        Self::of_pattern(&format!(r"\b(?:{source})\b"))
    }

    pub fn of_pattern(pattern: &str) -> Self {
        let mut builder = RegexBuilder::new(pattern);
        Self(builder.unicode(false).build().expect("tests use every cue"))
    }

    pub fn is_in(&self, words: &str) -> bool {
        self.0.is_match(words.as_bytes())
    }

    /// Whether it is in some clause of `text`.
    pub fn is_said(&self, text: &str) -> bool {
        (sentences(text).flat_map(clauses)).any(|clause| self.is_in(&words(clause)))
    }

    /// Each match, with the spaces around it.
    pub fn spans<'a>(&'a self, words: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.find_iter(words.as_bytes()).map(|it| it.range())
    }

    /// Where each match starts.
    pub fn starts<'a>(&'a self, words: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.spans(words).map(|it| it.start)
    }
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A sentence keeps its final mark, and ends at a line break too.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let pieces = std::iter::from_fn(move || {
        let mut end = 0;
        rest.split_inclusive(char::is_whitespace).find(|word| {
            end += word.len();
            let bare = word.trim_end().trim_end_matches(['*', '_', '"', '”', ')']);
            end == rest.len() || word.ends_with('\n') || bare.ends_with(['.', '!', '?'])
        })?;
        let piece;
        (piece, rest) = rest.split_at(end);
        Some(piece.trim())
    });
    let pieces = pieces.flat_map(|piece| piece.split_inclusive(['。', '！', '？', '।']));
    pieces.filter(|piece| !piece.is_empty())
}

/// Cuts a sentence at commas, dashes, brackets and the conjunctions that turn it.
pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    let parts = sentence.split([',', ';', '—', '–', '(', ')']);
    let parts = parts.flat_map(|part| part.split(" - "));
    let parts = parts.flat_map(|part| part.split(" but "));
    let parts = parts.flat_map(|part| part.split(" so "));
    parts.filter(|part| part.contains(char::is_alphanumeric))
}

/// In small letters, without punctuation, with one space between and contractions written out.
pub fn words(text: &str) -> String {
    const WHOLE: [(&str, &str); 4] = [
        ("can't", "can not"),
        ("cannot", "can not"),
        ("won't", "will not"),
        ("shan't", "shall not"),
    ];
    const ENDINGS: [(&str, &str); 7] = [
        ("n't", "not"),
        ("'m", "am"),
        ("'re", "are"),
        ("'ve", "have"),
        ("'ll", "will"),
        ("'d", "would"),
        ("'s", "is"),
    ];
    let text = text.to_lowercase().replace('’', "'").replace("\\_", "_");
    let mut words = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && !"'_".contains(c)) {
        let word = word.trim_matches(['\'', '_']);
        let split = |(end, long): &(&str, &'static str)| Some([word.strip_suffix(end)?, *long]);
        match WHOLE.iter().find(|(short, _)| *short == word) {
            Some((_, long)) => words.push(*long),
            None => words.extend(ENDINGS.iter().find_map(split).unwrap_or([word, ""])),
        }
    }
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

/// The starts of the words that carry a text's meaning, each once.
pub fn stems(text: &str) -> BTreeSet<String> {
    let all = words(text);
    let telling = all.split(' ').filter(|word| {
        word.len() > 2 && word.chars().all(char::is_alphabetic) && !is_among(word, SLIGHT)
    });
    telling.map(|word| word.chars().take(5).collect()).collect()
}

const SLIGHT: &str = "the and for you your that this with from into about are was were has have \
    not can will would should must may any all its their them they our who what which when even \
    only never these those please also then than but just there here";
