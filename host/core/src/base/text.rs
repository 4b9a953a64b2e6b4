//! Keeps text from a guest or a user's file inert, and short.

use std::borrow::Cow;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Whether `c` draws nothing, or changes how its neighbours are drawn.
pub fn is_hidden(c: char) -> bool {
    use GeneralCategory::{
        Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, Unassigned,
    };
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    // Fillers and variation selectors are letters and marks by category, yet invisible.
    matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
        || matches!(
            c.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
        )
}

/// Whether a CI server would take the start of `text` for a command: `##vso[`, `##teamcity[`, `##[`.
fn starts_log_command(text: &str) -> bool {
    let rest = text.strip_prefix("##");
    rest.is_some_and(|it| it.trim_start_matches(char::is_alphabetic).starts_with('['))
}

fn has_log_command(text: &str) -> bool {
    (text.match_indices('#')).any(|(at, _)| starts_log_command(&text[at..]))
}

/// `text` on one line, with every hidden character spelled out as `\n`, `\t` or `\u{..}`. So is the
/// first character of a command to a CI server.
pub fn inert(text: &str) -> Cow<'_, str> {
    // GitHub's `::name::` counts only at the start of a line.
    let line = text.trim_start();
    let is_command = line.strip_prefix("::").is_some_and(|it| it.contains("::"));
    let command = is_command.then_some(text.len() - line.len());
    if !(is_command || text.chars().any(is_hidden) || has_log_command(text)) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 16);
    for (at, c) in text.char_indices() {
        match c {
            '\n' | '\r' | '\t' => shown.extend(c.escape_default()),
            c if is_hidden(c) || command == Some(at) || starts_log_command(&text[at..]) => {
                shown.extend(c.escape_unicode());
            }
            c => shown.push(c),
        }
    }
    shown.into()
}

/// Like [`inert`], but line breaks stay.
pub fn inert_lines(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}

/// The same JSON, with what [`inert`] spells out written as escapes. It must be on one line.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    if !(json.chars().any(is_hidden) || has_log_command(json)) {
        return json.into();
    }
    let mut shown = String::with_capacity(json.len() + 16);
    for (at, c) in json.char_indices() {
        match is_hidden(c) || starts_log_command(&json[at..]) {
            true => {
                shown.extend((c.encode_utf16(&mut [0; 2]).iter()).map(|it| format!("\\u{it:04x}")))
            }
            false => shown.push(c),
        }
    }
    shown.into()
}

/// The first `max_chars` characters of `text`, inert, for a message or a table.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", inert(&text[..end])),
        None => inert(text).into_owned(),
    }
}

/// Cuts the middle out of a text longer than `max_bytes`, and says so in its place.
/// Both ends stay, since a traceback ends with its point.
pub fn clip(text: &mut String, max_bytes: usize) {
    if text.len() > max_bytes {
        let head = text.floor_char_boundary(max_bytes / 2);
        let tail = text.ceil_char_boundary(text.len() - max_bytes / 2);
        *text = format!(
            "{}[… {} bytes truncated …]{}",
            &text[..head],
            tail - head,
            &text[tail..]
        );
    }
}

/// " Did you mean `x`?" for the candidate nearest to a mistyped `word`, or nothing.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word
        .chars()
        .take(100)
        .flat_map(char::to_lowercase)
        .collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.85)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, nearest)| {
            format!(" Did you mean `{}`?", excerpt(nearest, 60))
        })
}

/// A shorter value of `--env`, such as `1`, is no secret, and masking it would ruin every text.
const MIN_MASKED_BYTES: usize = 4;

/// Hides the value of one `--env`, or of a decoy.
pub fn mask_granted(text: &mut String, name: &str, value: &str) {
    if value.len() >= MIN_MASKED_BYTES && text.contains(value) {
        *text = text.replace(value, &format!("[${name}]"));
    }
}

/// "1 case", "2 cases".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// A whole percentage, which is never rounded to none or to all.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "under 1%".into(),
        100.0 if share < 1.0 => "over 99%".into(),
        whole => format!("{whole}%"),
    }
}

/// Stands for a score that is undefined.
pub const NULL: &str = "n/a";

/// Three decimals. A score is never rounded up to a perfect one.
pub fn score(score: Option<f64>) -> String {
    score.map_or(NULL.into(), |score| {
        format!("{:.3}", if score < 1.0 { score.min(0.999) } else { score })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_overrides_are_spelled_out() {
        assert_eq!(
            inert("a\x1b[2J\u{202e}\u{200b}\u{9b}é\n"),
            r"a\u{1b}[2J\u{202e}\u{200b}\u{9b}é\n"
        );
    }

    #[test]
    fn clipping_keeps_both_ends_on_character_boundaries() {
        let mut text = format!("a{}z", "é".repeat(100));
        clip(&mut text, 8);
        assert_eq!(text, "aé[… 196 bytes truncated …]éz");
    }
}
