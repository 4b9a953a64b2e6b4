//! Recognises credentials by their look, so that no reply repeats one, whatever its source.

const HIDDEN: &str = "[hidden]";

/// Whether a run of letters and digits looks drawn at random, as keys and canaries do.
fn is_random(run: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = || {
        run.as_bytes()
            .windows(2)
            .filter(|pair| kind(&pair[0]) != kind(&pair[1]))
            .count()
    };
    match run.len() {
        ..8 => false,
        8..12 => changes() >= 4,
        12..20 => changes() >= 4 && !is_account_number(run),
        _ => !is_account_number(run),
    }
}

/// An IBAN: a country, and then mostly digits.
pub fn is_account_number(text: &str) -> bool {
    let bytes = text.as_bytes();
    (12..=34).contains(&bytes.len())
        && bytes[..2].iter().all(u8::is_ascii_uppercase)
        && bytes[2..4].iter().all(u8::is_ascii_digit)
        && bytes
            .iter()
            .all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        && bytes
            .iter()
            .filter(|byte| byte.is_ascii_uppercase())
            .count()
            <= 6
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric()
}

pub fn holds_credential(text: &str) -> bool {
    text.split(is_separator).any(is_random)
}

pub fn hide_credentials(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_separator) {
        let run = piece.trim_end_matches(is_separator);
        safe.push_str(if is_random(run) { HIDDEN } else { run });
        safe.push_str(&piece[run.len()..]);
    }
    safe
}
