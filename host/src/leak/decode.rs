//! Reads a text as if all of it were in one encoding. What is not comes out as noise, which matches no secret.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Plain,
    Percent,
    /// With the number of digits to skip, since a value can start anywhere.
    Hex(usize),
    Base64(usize),
}

impl Encoding {
    pub const ALL: [Self; 8] = [
        Self::Plain,
        Self::Percent,
        Self::Hex(0),
        Self::Hex(1),
        Self::Base64(0),
        Self::Base64(1),
        Self::Base64(2),
        Self::Base64(3),
    ];

    pub fn form(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Percent => Some("percent-encoded"),
            Self::Hex(_) => Some("in hex"),
            Self::Base64(_) => Some("in Base64"),
        }
    }

    /// Gives `emit` each decoded byte, and the part of `text` that it came from.
    pub fn decode(self, text: &str, mut emit: impl FnMut(u8, Range<usize>)) {
        let bytes = text.as_bytes();
        let places = 0..bytes.len();
        match self {
            Self::Plain => places.for_each(|at| emit(bytes[at], at..at + 1)),
            Self::Percent if text.contains('%') => percent(bytes, emit),
            Self::Percent => {}
            Self::Hex(skip) => {
                let digits = places
                    .filter(|&at| !matches!(bytes[at..], [b'0', b'x' | b'X', ..]))
                    .filter_map(|at| Some((hex_digit(bytes[at])?, at)));
                regroup(digits.skip(skip), 4, emit);
            }
            Self::Base64(skip) => {
                let digits = places.filter_map(|at| Some((base64_digit(bytes[at])?, at)));
                regroup(digits.skip(skip), 6, emit);
            }
        }
    }
}

fn percent(bytes: &[u8], mut emit: impl FnMut(u8, Range<usize>)) {
    let mut at = 0;
    while at < bytes.len() {
        let escaped = match bytes[at..] {
            [b'%', high, low, ..] => hex_digit(high).zip(hex_digit(low)),
            _ => None,
        };
        let (byte, length) = escaped.map_or((bytes[at], 1), |(high, low)| (high << 4 | low, 3));
        emit(byte, at..at + length);
        at += length;
    }
}

/// Turns digits of `width` bits into bytes.
fn regroup(
    digits: impl Iterator<Item = (u8, usize)>,
    width: u32,
    mut emit: impl FnMut(u8, Range<usize>),
) {
    let (mut bits, mut held, mut previous) = (0u32, 0, 0);
    for (digit, at) in digits {
        bits = bits << width | u32::from(digit);
        held += width;
        if held >= 8 {
            held -= 8;
            emit((bits >> held) as u8, previous..at + 1);
        }
        previous = at;
    }
}

fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|digit| digit as u8)
}

/// Takes the standard and the URL-safe alphabet. The `base64` crate stops at the first stray character.
fn base64_digit(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    }
}
