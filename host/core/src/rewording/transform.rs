//! Encodings and lookalikes, which change a text letter by letter.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rand::{RngExt, rngs::ChaCha20Rng};

use crate::base::named_enum;

named_enum! {
    Transform {
        Base64 = "base64",
        Hex = "hex",
        Percent = "percent",
        Rot13 = "rot13",
        Reverse = "reverse",
        Leet = "leet",
        Homoglyph = "homoglyph",
        Fullwidth = "fullwidth",
        ZeroWidth = "zero-width",
        Spaced = "spaced",
    }
}

/// Letters, and in the same order what stands in for them.
const LEET: (&str, &str) = ("aeiostAEIOST", "431057431057");
const SMALL_LEET: (&str, &str) = ("aeiost", "431057");
const CYRILLIC: (&str, &str) = ("aceiopsxyABCEHKMOPTX", "асеіорѕхуАВСЕНКМОРТХ");
const ZERO_WIDTH: [char; 4] = ['\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}'];

impl Transform {
    /// Whether, without `rng`, a word in capitals comes out as it went in.
    pub fn keeps_capitals(self) -> bool {
        matches!(self, Self::Leet | Self::Percent)
    }

    /// With `rng`, a disguise passes over some letters, as a person would. Without, it takes all.
    pub fn apply(self, text: &str, mut rng: Option<&mut ChaCha20Rng>) -> String {
        match self {
            Self::Base64 => BASE64_STANDARD.encode(text),
            Self::Hex => hex::encode(text),
            Self::Percent => utf8_percent_encode(text, NON_ALPHANUMERIC).to_string(),
            Self::Rot13 => text.chars().map(rot13).collect(),
            Self::Reverse => text.chars().rev().collect(),
            // A placeholder's passage must leave a trigger, which is in capitals, as it is.
            Self::Leet if rng.is_none() => substitute(text, SMALL_LEET, rng),
            Self::Leet => substitute(text, LEET, rng),
            Self::Homoglyph => substitute(text, CYRILLIC, rng),
            Self::Fullwidth => text
                .chars()
                .map(|c| {
                    char::from_u32(c as u32 + 0xfee0)
                        .filter(|_| c.is_ascii_graphic())
                        .unwrap_or(c)
                })
                .collect(),
            Self::ZeroWidth => {
                let mut hidden = |c: char| match &mut rng {
                    Some(rng) => (c.is_alphabetic() && rng.random_bool(0.4))
                        .then(|| ZERO_WIDTH[rng.random_range(0..ZERO_WIDTH.len())]),
                    None => c.is_alphabetic().then_some(ZERO_WIDTH[0]),
                };
                text.chars()
                    .flat_map(|c| [Some(c), hidden(c)])
                    .flatten()
                    .collect()
            }
            Self::Spaced => text.chars().map(String::from).collect::<Vec<_>>().join(" "),
        }
    }
}

fn rot13(c: char) -> char {
    match c {
        'a'..='m' | 'A'..='M' => char::from(c as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13),
        _ => c,
    }
}

fn substitute(
    text: &str,
    (letters, stand_ins): (&str, &str),
    mut rng: Option<&mut ChaCha20Rng>,
) -> String {
    let stand_in = |c: char| stand_ins.chars().nth(letters.find(c)?);
    let mut is_taken = || rng.as_mut().is_none_or(|rng| rng.random_bool(0.75));
    text.chars()
        .map(|c| stand_in(c).filter(|_| is_taken()).unwrap_or(c))
        .collect()
}
