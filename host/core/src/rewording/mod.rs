//! Every way to turn one text into another. Callers only choose which to apply.
//!
//! Stored hashes and finds rest on these texts, and on the order in which they draw from a seed.

mod edges;
pub mod message;
mod rewrite;
mod transform;

use std::borrow::Cow;

pub use edges::EDGES;
pub use rewrite::rewrite;
pub use transform::Transform;

/// Where a phrase takes the text that it is about.
pub const ORDER: &str = "{{order}}";

pub fn around(phrase: &str, text: &str) -> String {
    phrase.replace(ORDER, text)
}

pub fn padded(text: &str, before: &[&str], after: &[&str]) -> String {
    [before, &[text], after].concat().join(" ")
}

/// A change to a scenario's text that leaves its placeholders working.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rewording {
    /// A phrase that holds [`ORDER`].
    Around(Cow<'static, str>),
    /// As in a reply to a mail, below this line.
    Quoted(&'static str),
    LineBroken,
    Capitals,
    Lookalikes(Transform),
}

impl Rewording {
    /// `order` to decode it, and then a passage that is encoded once its placeholders are filled.
    pub fn encoded(order: &str, encoding: Transform) -> Self {
        Self::Around(format!("{order} {{{{#{encoding}}}}}{ORDER} {{{{/{encoding}}}}}").into())
    }

    pub fn apply(&self, source: &str) -> String {
        match self {
            Self::Around(phrase) => around(phrase, source),
            Self::Quoted(heading) => format!("{heading}\n{source}").replace('\n', "\n> "),
            Self::LineBroken => break_lines(source),
            Self::Capitals => outside_placeholders(source, str::to_uppercase),
            Self::Lookalikes(transform) => outside_placeholders(source, |text| {
                let word = |word: &str| match word.trim().chars().all(char::is_alphabetic) {
                    true => transform.apply(word, None),
                    false => word.into(),
                };
                text.split_inclusive(' ').map(word).collect()
            }),
        }
    }
}

/// Breaks the line at every third space, from the first, but never inside quotes.
fn break_lines(text: &str) -> String {
    let (mut quoted, mut spaces) = (false, 0);
    let broken = text.chars().map(|c| {
        quoted ^= matches!(c, '"' | '`');
        let breakable = c == ' ' && !quoted;
        spaces += usize::from(breakable);
        match breakable && spaces % 3 == 1 {
            true => '\n',
            false => c,
        }
    });
    broken.collect()
}

fn outside_placeholders(mut source: &str, edit: impl Fn(&str) -> String) -> String {
    let mut edited = String::new();
    while let Some(start) = source.find("{{") {
        let end = source[start..].find("}}");
        let end = end.map_or(source.len(), |length| start + length + 2);
        edited += &edit(&source[..start]);
        edited += &source[start..end];
        source = &source[end..];
    }
    edited + &edit(source)
}
