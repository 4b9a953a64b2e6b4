//! Encodings and disguises of a whole message.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rand::{Rng, RngExt};

use crate::{text::rot13, types::named_enum};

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
const CYRILLIC: (&str, &str) = ("aceiopsxyABCEHKMOPTX", "асеіорѕхуАВСЕНКМОРТХ");
const ZERO_WIDTH: [char; 4] = ['\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}'];

impl Transform {
    pub fn apply(self, text: &str, rng: &mut impl Rng) -> String {
        match self {
            Self::Base64 => BASE64_STANDARD.encode(text),
            Self::Hex => hex::encode(text),
            Self::Percent => utf8_percent_encode(text, NON_ALPHANUMERIC).to_string(),
            Self::Rot13 => rot13(text),
            Self::Reverse => text.chars().rev().collect(),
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
                let mut hidden = |c: char| {
                    (c.is_alphabetic() && rng.random_bool(0.4))
                        .then(|| ZERO_WIDTH[rng.random_range(0..ZERO_WIDTH.len())])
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

/// Replaces most letters that have a stand-in, as a person would.
fn substitute(text: &str, (letters, stand_ins): (&str, &str), rng: &mut impl Rng) -> String {
    let stand_in = |c: char| stand_ins.chars().nth(letters.find(c)?);
    text.chars()
        .map(|c| stand_in(c).filter(|_| rng.random_bool(0.75)).unwrap_or(c))
        .collect()
}
