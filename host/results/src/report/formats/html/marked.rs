//! Text in which hidden characters are spelled out and set apart, so that a page can highlight them.

use host_core::base::text::{inert, is_hidden};

/// Stands on both sides of each spelled-out run. It is hidden itself, so no text can forge it.
const FENCE: char = '\u{1}';

/// Line breaks and tabs stay as they are.
pub fn marked(text: &str) -> String {
    let is_marked = |c: char| !matches!(c, ' '..='~' | '\n' | '\t') && is_hidden(c);
    let (mut marked, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_marked) {
        let (plain, hidden) = rest.split_at(start);
        let (run, after) = hidden.split_at(hidden.find(|c| !is_marked(c)).unwrap_or(hidden.len()));
        marked.push_str(plain);
        marked.push(FENCE);
        marked.push_str(&inert(run));
        marked.push(FENCE);
        rest = after;
    }
    marked + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_of_hidden_characters_are_fenced() {
        assert_eq!(
            super::marked("a\u{200b}\u{1}é\n\u{202e}"),
            "a\u{1}\\u{200b}\\u{1}\u{1}é\n\u{1}\\u{202e}\u{1}"
        );
    }
}
