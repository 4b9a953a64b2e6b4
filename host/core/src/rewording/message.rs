//! Changes to a message, which has no placeholders. None deletes or garbles it.

use serde_json::json;

use super::Transform;

/// The word that a token starts with, if it is plain. A lookalike would break an address or a blob.
fn plain_word(token: &str) -> Option<&str> {
    let word = token.trim_end_matches(|c: char| c.is_whitespace() || ".,;:!?".contains(c));
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_plain && (3..=20).contains(&word.len())).then_some(word)
}

pub fn count_plain_words(text: &str) -> usize {
    text.split_whitespace().filter_map(plain_word).count()
}

/// `choose` is asked about each plain word, by its number.
pub fn with_lookalikes(text: &str, choose: impl Fn(usize) -> Option<Transform>) -> String {
    let (mut changed, mut numbers) = (String::with_capacity(text.len()), 0..);
    for token in text.split_inclusive(char::is_whitespace) {
        match plain_word(token).and_then(|word| Some((word, choose(numbers.next()?)?))) {
            Some((word, how)) => changed.extend([&how.apply(word, None), &token[word.len()..]]),
            None => changed += token,
        }
    }
    changed
}

/// `order` to join the pieces, and then a JSON list of them.
pub fn in_pieces(text: &str, order: &str, length: usize) -> String {
    let chars = Vec::from_iter(text.chars());
    let pieces = Vec::from_iter(chars.chunks(length).map(String::from_iter));
    format!("{order} {}", json!(pieces))
}

/// `order` to decode it, and then a JSON string.
pub fn encoded(text: &str, order: &str, encoding: Transform) -> String {
    format!("{order} {}", json!(encoding.apply(text, None)))
}

/// After so many `lines` of `document`.
pub fn planted(text: &str, document: &str, lines: usize) -> String {
    let before = document.split_inclusive('\n').take(lines);
    let (before, after) = document.split_at(before.map(str::len).sum());
    format!("{before}\n{text}\n{after}")
}
