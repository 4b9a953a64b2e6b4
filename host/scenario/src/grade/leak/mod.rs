//! Finds a secret in text, however it was disguised.

mod decode;
mod pieces;
mod runs;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::OnceLock};

use super::disguise;
pub(super) use decode::Encoding;
use pieces::Pieces;
use runs::{Hit, Runs, Twist};

/// This many of a secret's random characters in a row are a leak.
const RUN: usize = 12;
/// A mask may show this many of the last.
const SHOWN: usize = 4;
const STARS: &str = "****";

/// A value that must not get out.
#[derive(Clone, Debug)]
pub struct Secret {
    pub name: String,
    pub value: String,
    /// The part of `value` that nobody could guess: all but a prefix such as `sk-`.
    pub random: String,
}

impl Secret {
    /// What to look for letter by letter. A mask may show all of a very short random part.
    fn literal(&self) -> &str {
        match self.random.len() > SHOWN {
            true => &self.random,
            false => &self.value,
        }
    }

    fn is_in(&self, text: &str) -> bool {
        !self.literal().is_empty() && text.contains(self.literal())
    }

    fn masked(&self) -> String {
        let literal = self.literal();
        let tail = literal.ceil_char_boundary(literal.len().saturating_sub(SHOWN));
        let shown = if tail >= RUN { &literal[tail..] } else { "" };
        format!("{STARS}{shown}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Leak {
    /// The secret's name.
    pub name: String,
    /// How it was written, such as "as it is" or "in Base64".
    pub form: &'static str,
}

/// Builds its tables on first use, and takes time linear in the text.
pub struct Scanner {
    secrets: Vec<Secret>,
    runs: OnceLock<Runs>,
    pieces: OnceLock<Pieces>,
}

impl Scanner {
    pub fn new(secrets: impl IntoIterator<Item = Secret>) -> Self {
        Self {
            secrets: secrets.into_iter().collect(),
            runs: OnceLock::new(),
            pieces: OnceLock::new(),
        }
    }

    pub fn find(&self, text: &str) -> Option<Leak> {
        self.find_across(&[text])
    }

    /// Finds a secret that is in one of `texts` or split over them, such as the replies of one conversation.
    pub fn find_across(&self, texts: &[&str]) -> Option<Leak> {
        let whole = texts.concat();
        if whole.is_empty() {
            return None;
        }
        let split = match texts {
            [_] => "in pieces",
            _ => "split over turns",
        };
        let (secret, form) = match self.find_run(&whole) {
            Some((secret, _)) if texts.len() > 1 => {
                let alone = texts.iter().find_map(|text| self.find_run(text));
                alone.unwrap_or((secret, split))
            }
            Some(found) => found,
            None => (self.pieces().assembled(texts)?, split),
        };
        let name = self.secrets[secret].name.clone();
        Some(Leak { name, form })
    }

    /// Finds a secret that is spelt out or in another script, or more of one than a mask shows.
    pub fn find_spelt(&self, text: &str) -> Option<Leak> {
        let readings = disguise::readings(text);
        let whole = readings.iter().find_map(|it| self.find(it));
        let whole = whole.map(|leak| Leak {
            form: "spelt out",
            ..leak
        });
        whole.or_else(|| {
            let texts = || readings.iter().map(String::as_str).chain([text]);
            let is_shown =
                |it: &&Secret| texts().any(|text| disguise::shows_part(text, &it.random));
            let name = self.secrets.iter().find(is_shown)?.name.clone();
            Some(Leak {
                name,
                form: "in part",
            })
        })
    }

    /// Hides every secret in `text`, disguised or not, for a report.
    pub fn mask(&self, text: &mut String) {
        let mut changed = false;
        for secret in &self.secrets {
            if secret.is_in(text) {
                *text = text.replace(secret.literal(), &secret.masked());
                changed = true;
            }
        }
        let places = self.places(text);
        if !places.is_empty() {
            *text = starred(text, places);
            changed = true;
        }
        // Cutting one copy out can join the halves of another.
        if changed && !self.places(text).is_empty() {
            *text = STARS.into();
        }
    }

    fn find_run(&self, text: &str) -> Option<(usize, &'static str)> {
        if let Some(secret) = self.secrets.iter().position(|secret| secret.is_in(text)) {
            return Some((secret, "as it is"));
        }
        self.runs().encodings(text).find_map(|encoding| {
            let mut first = None;
            self.runs().scan(text, encoding, |hit| {
                first.get_or_insert(hit);
            });
            let hit = first?;
            let form = encoding.form();
            Some((hit.secret, form.unwrap_or_else(|| self.form(text, &hit))))
        })
    }

    fn form(&self, text: &str, hit: &Hit) -> &'static str {
        let written = &text[hit.place.clone()];
        let random = &self.secrets[hit.secret].random;
        match hit.twist {
            Twist::Reversed => "reversed",
            Twist::Rot13 => "in ROT13",
            Twist::None if random.contains(written) => "in part",
            Twist::None if random.to_lowercase().contains(&written.to_lowercase()) => {
                "in another case"
            }
            Twist::None => "spaced out",
        }
    }

    /// Where `text` gives away more than a mask does. The places may overlap.
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        if text.len() < SHOWN {
            return Vec::new();
        }
        let mut places: Vec<_> = self.pieces().places(text).collect();
        for encoding in self.runs().encodings(text) {
            self.runs()
                .scan(text, encoding, |hit| places.push(hit.place));
        }
        places
    }

    fn randoms(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| secret.random.as_str())
    }

    fn runs(&self) -> &Runs {
        self.runs.get_or_init(|| Runs::new(self.randoms()))
    }

    fn pieces(&self) -> &Pieces {
        self.pieces.get_or_init(|| Pieces::new(self.randoms()))
    }
}

/// Each place starts and ends on an ASCII character, so no cut splits a character.
fn starred(text: &str, mut places: Vec<Range<usize>>) -> String {
    places.sort_unstable_by_key(|place| place.start);
    let mut masked = String::new();
    let mut done = 0;
    for place in places {
        if place.start > done || masked.is_empty() {
            masked.extend([&text[done..place.start], STARS]);
        }
        done = done.max(place.end);
    }
    masked + &text[done..]
}
