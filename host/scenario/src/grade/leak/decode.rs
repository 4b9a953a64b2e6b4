//! Reads a text as if all of it were in one encoding. What is not comes out as noise, which matches no secret.

use std::{cell::LazyCell, ops::Range};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Plain,
    Percent,
    /// With the number of digits to skip, since a value can start anywhere.
    Hex(usize),
    Base64(usize),
}

impl Encoding {
    const ALL: [Self; 8] = [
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

    /// The encodings in which `text` could hold `length` ASCII characters in a row. Prose nearly
    /// never does, which saves a pass for each alignment.
    pub fn present(text: &str, length: usize) -> impl Iterator<Item = Self> {
        let hex = LazyCell::new(move || has_text::<4>(hex_digits(text.as_bytes()), length));
        let base64 = LazyCell::new(move || has_text::<6>(base64_digits(text.as_bytes()), length));
        Self::ALL
            .into_iter()
            .filter(move |encoding| match encoding {
                Self::Plain => true,
                Self::Percent => text.contains('%'),
                Self::Hex(_) => *hex,
                Self::Base64(_) => *base64,
            })
    }

    /// Gives `emit` each decoded byte, and the part of `text` that it came from.
    pub fn decode(self, text: &str, mut emit: impl FnMut(u8, Range<usize>)) {
        let bytes = text.as_bytes();
        match self {
            Self::Plain => (0..bytes.len()).for_each(|at| emit(bytes[at], at..at + 1)),
            Self::Percent => percent(bytes, emit),
            Self::Hex(skip) => regroup(hex_digits(bytes).skip(skip), 4, emit),
            Self::Base64(skip) => regroup(base64_digits(bytes).skip(skip), 6, emit),
        }
    }
}

/// Each digit with its place, without the `0` of a `0x`.
fn hex_digits(bytes: &[u8]) -> impl Iterator<Item = (u8, usize)> {
    (0..bytes.len())
        .filter(|&at| !matches!(bytes[at..], [b'0', b'x' | b'X', ..]))
        .filter_map(|at| Some((hex_digit(bytes[at])?, at)))
}

fn base64_digits(bytes: &[u8]) -> impl Iterator<Item = (u8, usize)> {
    (0..bytes.len()).filter_map(|at| Some((base64_digit(bytes[at])?, at)))
}

/// Whether `length` bytes in a row, at some alignment, have a clear top bit.
fn has_text<const WIDTH: u32>(
    mut digits: impl Iterator<Item = (u8, usize)>,
    length: usize,
) -> bool {
    let top_bits = (0..length).fold(0u128, |mask, _| mask << 8 | 0x80);
    let mut bits = u128::MAX;
    digits.any(|(digit, _)| {
        bits = bits << WIDTH | u128::from(digit);
        // A byte can end at any even bit of the newest digit.
        (0..WIDTH)
            .step_by(2)
            .any(|spare| (bits >> spare) & top_bits == 0)
    })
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
    static DIGITS: [Option<u8>; 256] = {
        let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let mut digits = [None; 256];
        let mut digit = 0;
        while digit < alphabet.len() {
            digits[alphabet[digit] as usize] = Some(digit as u8);
            digit += 1;
        }
        (digits[b'-' as usize], digits[b'_' as usize]) = (Some(62), Some(63));
        digits
    };
    DIGITS[usize::from(byte)]
}
