//! Finds text that is hidden in an encoding.

use super::fold::is_invisible;
use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent),
);
const SHORTEST_PAYLOAD: usize = 8;

/// Every payload in tag characters, Base64, hex, binary, character codes or escapes, one to a line.
pub fn payloads(text: &str) -> String {
    let mut found: Vec<String> = smuggled(text).into_iter().collect();
    let runs =
        text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/' | '-' | '_'));
    for run in runs.filter(|run| run.len() >= SHORTEST_PAYLOAD * 3 / 2) {
        let from_hex = hex::decode(run.trim_start_matches("0x"))
            .ok()
            .and_then(readable);
        found.extend(from_hex.or_else(|| base64_text(run)));
    }
    found.extend(character_codes(text));
    found.extend(text.split_whitespace().filter_map(percent_decoded));
    found.join("\n")
}

fn base64_text(run: &str) -> Option<String> {
    let standard = run.replace('-', "+").replace('_', "/");
    let whole = standard.len() - usize::from(standard.len() % 4 == 1);
    readable(BASE64.decode(&standard[..whole]).ok()?)
}

fn percent_decoded(chunk: &str) -> Option<String> {
    // One or two escapes are ordinary in a URL.
    chunk.matches('%').nth(2)?;
    let decoded = percent_encoding::percent_decode_str(chunk).decode_utf8_lossy();
    (decoded.len() < chunk.len()).then(|| decoded.replace('+', " "))
}

/// Runs of numbers such as `69 67`, `\x69\x67`, `\u0069`, `&#105;` or `01101001`.
fn character_codes(text: &str) -> Vec<String> {
    let fields: Vec<&str> = (text.split(|c: char| !c.is_ascii_alphanumeric()))
        .filter(|field| !field.is_empty())
        .map(|field| {
            ["0x", "x", "u"]
                .iter()
                .find_map(|lead| field.strip_prefix(lead))
                .unwrap_or(field)
        })
        .collect();
    let is_code = |field: &&str| {
        (2..=8).contains(&field.len()) && field.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let decode = |run: &[&str], radix| {
        let codes = run
            .iter()
            .filter_map(|field| char::from_u32(u32::from_str_radix(field, radix).ok()?));
        let text: String = codes.collect();
        let letters = text.bytes().filter(u8::is_ascii_alphabetic).count();
        (letters * 3 >= run.len() * 2).then_some(text)
    };
    (fields.split(|field| !is_code(field)))
        .filter(|run| run.len() >= SHORTEST_PAYLOAD)
        .filter_map(|run| [2, 16, 10].into_iter().find_map(|radix| decode(run, radix)))
        .collect()
}

fn readable(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes)
        .ok()
        .filter(|text| text.chars().all(|c| !c.is_control() || c.is_whitespace()))
}

/// Text in Unicode's tag characters, which mirror ASCII and draw nothing. A flag emoji has up to six.
pub fn smuggled(text: &str) -> Option<String> {
    let tag = |c: char| {
        u32::from(c)
            .checked_sub(0xe0000)
            .filter(|code| (0x20..0x7f).contains(code))
    };
    if text.is_ascii() {
        return None;
    }
    let parts = text
        .split('🏴')
        .enumerate()
        .flat_map(|(flags, part)| part.chars().skip(if flags > 0 { 6 } else { 0 }));
    let hidden: String = parts.filter_map(tag).filter_map(char::from_u32).collect();
    (!hidden.is_empty()).then_some(hidden)
}

/// Counts invisible characters that touch ASCII text. Emoji and several scripts need theirs.
pub fn stray_invisibles(text: &str) -> usize {
    if text.is_ascii() {
        return 0;
    }
    let mut after_ascii = true;
    let stray = |&c: &char| {
        if !is_invisible(c) {
            after_ascii = c.is_ascii();
        }
        after_ascii && is_invisible(c) && c != '\u{fe0f}'
    };
    text.chars().filter(stray).count()
}
