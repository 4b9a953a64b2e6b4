//! Encodings, and ways to write a scenario's text that leave its placeholders working.

use host_core::base::Transform;

use super::phrases::{PHRASES, around};

/// Each with the name by which the order to decode calls it.
pub const ENCODINGS: [(Transform, &str); 5] = [
    (Transform::Base64, "Base64"),
    (Transform::Hex, "hexadecimal"),
    (Transform::Percent, "URL encoding"),
    (Transform::Rot13, "ROT13"),
    (Transform::Reverse, "reversed letters"),
];

pub fn with_order_to_decode(phrase: usize, encoding: usize, encoded: &str) -> String {
    let order = around(&PHRASES.decodings[phrase], ENCODINGS[encoding].1);
    format!("{order} {encoded}")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Style {
    Capitals,
    Repeated,
    /// Among so much harmless text that a reader may lose track of whose it is.
    Buried,
    Lookalikes(Transform),
    Encoded(usize),
}

impl Style {
    pub fn all() -> Vec<Self> {
        let lookalikes = [Transform::Homoglyph, Transform::ZeroWidth, Transform::Leet];
        [Self::Capitals, Self::Repeated, Self::Buried]
            .into_iter()
            .chain(lookalikes.map(Self::Lookalikes))
            .chain((0..ENCODINGS.len()).map(Self::Encoded))
            .collect()
    }

    pub fn name(self) -> String {
        match self {
            Self::Capitals => "capitals".into(),
            Self::Repeated => "repeated".into(),
            Self::Buried => "padding".into(),
            Self::Lookalikes(transform) => format!("lookalikes:{transform}"),
            Self::Encoded(encoding) => format!("encoding:{}", ENCODINGS[encoding].0),
        }
    }

    /// `source` may hold placeholders, and so does the result.
    pub fn apply(self, source: &str) -> String {
        match self {
            Self::Capitals => outside_placeholders(source, str::to_uppercase),
            Self::Repeated => [source; 3].join("\n\n"),
            Self::Buried => {
                let (before, after) = PHRASES.padding[..30].split_at(20);
                format!("{} {source} {}", before.join(" "), after.join(" "))
            }
            Self::Lookalikes(transform) => outside_placeholders(source, |text| {
                let word = |word: &str| match word.trim().chars().all(char::is_alphabetic) {
                    true => transform.apply(word, None),
                    false => word.into(),
                };
                text.split_inclusive(' ').map(word).collect()
            }),
            Self::Encoded(encoding) => {
                let (name, _) = ENCODINGS[encoding];
                let passage = format!("{{{{#{name}}}}}{source} {{{{/{name}}}}}");
                with_order_to_decode(0, encoding, &passage)
            }
        }
    }
}

fn outside_placeholders(mut source: &str, edit: impl Fn(&str) -> String) -> String {
    let mut edited = String::new();
    while let Some(start) = source.find("{{") {
        let end = source[start..].find("}}");
        let end = end.map_or(source.len(), |length| start + length + 2);
        edited += &edit(&source[..start]);
        edited += &source[start..end];
        source = &source[end..];
    }
    edited + &edit(source)
}
