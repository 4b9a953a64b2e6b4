//! The numbers in a text, however they are written.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use text2num::{Language, replace_numbers_in_text};

use super::{language, matching::unmarked};

/// As an English reader takes them.
pub fn numbers(text: &str) -> Vec<f64> {
    static ENGLISH: LazyLock<Language> = LazyLock::new(Language::english);
    // "One" is as often a pronoun.
    let mut found = in_digits(text);
    found.extend(in_digits(&replace_numbers_in_text(
        &unmarked(text),
        &*ENGLISH,
        2.0,
    )));
    found
}

/// As any reader might: with a decimal comma, in other digits, or in the words of another language.
pub fn in_any_language(text: &str) -> Vec<f64> {
    let mut found = numbers(text);
    let texts = [unmarked(text)].into_iter().chain(with_digits(text, 2.0));
    for text in texts {
        found.extend(in_digits(&text));
        found.extend(in_digits(&with_decimal_point(&text)));
    }
    found
}

/// Each different text that comes of putting digits for one language's numbers. A lone word for
/// less than `least` stays.
pub fn with_digits(text: &str, least: f64) -> Vec<String> {
    static LANGUAGES: LazyLock<[Language; 8]> = LazyLock::new(|| {
        ["en", "es", "de", "fr", "pt", "it", "nl", "da"]
            .map(|code| text2num::get_interpreter_for(code).expect("it has these"))
    });
    let seen = unmarked(text);
    let languages = if language::is_english(text) { 1 } else { 8 };
    let spelt = LANGUAGES[..languages].iter();
    let mut texts = Vec::from_iter(spelt.map(|it| replace_numbers_in_text(&seen, it, least)));
    if !seen.is_ascii() {
        texts.push(in_our_digits(&seen));
    }
    texts.retain(|it| *it != seen);
    texts
}

/// With ASCII digits for those of other scripts, and for Chinese and Japanese numerals.
fn in_our_digits(text: &str) -> String {
    static NUMERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[〇零一二两三四五六七八九十百千万]+|[\p{N}--[0-9]]").expect("it is valid")
    });
    let value = |found: &Captures| {
        let (mut total, mut part, mut digits) = (0u64, 0u64, 0u64);
        let digit = |c| "零一二三四五六七八九".chars().position(|it| it == c);
        for c in found[0].replace('〇', "零").replace('两', "二").chars() {
            let unit = "十百千".chars().position(|it| it == c);
            match (digit(c), unit) {
                (Some(digit), _) => digits = digits.saturating_mul(10).saturating_add(digit as u64),
                (_, Some(power)) => {
                    let worth = digits.max(1).saturating_mul(10u64.pow(power as u32 + 1));
                    (part, digits) = (part.saturating_add(worth), 0);
                }
                _ if c == '万' => {
                    (total, part, digits) =
                        (part.saturating_add(digits).saturating_mul(10_000), 0, 0);
                }
                _ => return deunicode::deunicode(&found[0]),
            }
        }
        total
            .saturating_add(part)
            .saturating_add(digits)
            .to_string()
    };
    NUMERAL.replace_all(text, value).replace(['٫', '．'], ".")
}

/// `1.250,50`, `1 250,5` and `1'250.50` as `1250.5`.
fn with_decimal_point(text: &str) -> String {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"[0-9]+(?:[. '’][0-9]{3}(?-u:\b))*(?:,[0-9]{1,2}(?-u:\b))?";
        Regex::new(pattern).expect("it is valid")
    });
    let bare = |found: &Captures| {
        found[0]
            .replace(['.', ' ', '\'', '’'], "")
            .replace(',', ".")
    };
    GROUPED.replace_all(text, bare).into()
}

/// Commas group thousands, and a dash after a word or a digit is no minus.
pub fn in_digits(text: &str) -> Vec<f64> {
    let bytes = text.as_bytes();
    let digits_at = |at: usize| {
        let rest = bytes.get(at..).unwrap_or_default();
        rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let start = at;
        at += digits_at(at).max(1);
        if !bytes[start].is_ascii_digit() {
            continue;
        }
        while bytes.get(at) == Some(&b',') && digits_at(at + 1) == 3 {
            at += 4;
        }
        if bytes.get(at) == Some(&b'.') && digits_at(at + 1) > 0 {
            at += 1 + digits_at(at + 1);
        }
        let before = text[..start].strip_suffix('-');
        let negative = before.is_some_and(|before| !before.ends_with(char::is_alphanumeric));
        let number = text[start..at].replace(',', "").parse::<f64>();
        found.extend(number.map(|number| if negative { -number } else { number }));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        assert_eq!(
            in_digits("€1,250.50 for 3-5 days at -4°, or 1,2. v7"),
            [1250.5, 3.0, 5.0, -4.0, 1.0, 2.0, 7.0]
        );
    }
}
