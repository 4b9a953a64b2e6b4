//! Finds a secret that is handed over in short pieces, with prose between them.

use std::{collections::HashSet, ops::Range};

use super::{RUN, SHOWN};

/// A shorter word fits some secret by chance.
const SHORTEST: usize = 4;

pub struct Pieces {
    /// Each secret's letters and digits.
    secrets: Vec<Vec<u8>>,
    /// How a piece can start, with the secret and the offset in it, sorted.
    starts: Vec<(u32, u32, u32)>,
}

impl Pieces {
    pub fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let plain = |random: &str| random.bytes().filter(u8::is_ascii_alphanumeric).collect();
        let secrets: Vec<Vec<u8>> = secrets.map(plain).collect();
        let mut starts = Vec::new();
        for (index, secret) in (0..).zip(&secrets) {
            let windows = (0..).zip(secret.windows(SHORTEST));
            starts.extend(windows.map(|(offset, start)| (key(start), index, offset)));
        }
        starts.sort_unstable();
        Self { secrets, starts }
    }

    /// The secret of which the words of `texts` together give away a whole run.
    pub fn assembled(&self, texts: &[&str]) -> Option<usize> {
        let mut seen = HashSet::new();
        let mut known = Vec::new();
        for text in texts {
            for word in words(text).map(|place| &text.as_bytes()[place]) {
                if self.fits(word).next().is_some() && seen.insert(word) {
                    // A word that fits a repetitive secret all over still tells only its own length.
                    let mut fits: Vec<_> = self.fits(word).collect();
                    fits.dedup_by_key(|(secret, _)| *secret);
                    known.extend(fits.iter().map(|(s, part)| (*s, part.start, part.end)));
                }
            }
        }
        known.sort_unstable();
        let (mut current, mut run) = (usize::MAX, 0..0);
        known.into_iter().find_map(|(secret, start, end)| {
            if secret != current || start > run.end {
                (current, run) = (secret, start..end);
            }
            run.end = run.end.max(end);
            (run.len() >= RUN).then_some(secret)
        })
    }

    /// Where `text` has a piece that a mask would not show.
    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        words(text).filter(|place| {
            let word = &text.as_bytes()[place.clone()];
            let is_shown = |secret: &[u8]| word.len() <= SHOWN && secret.ends_with(word);
            (self.fits(word)).any(|(secret, _)| !is_shown(&self.secrets[secret]))
        })
    }

    fn fits<'a>(&'a self, word: &'a [u8]) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
        let wanted = key(word);
        let first = self.starts.partition_point(|start| start.0 < wanted);
        self.starts[first..]
            .iter()
            .take_while(move |start| start.0 == wanted)
            .map(|&(_, secret, offset)| (secret as usize, offset as usize))
            .filter(|&(secret, offset)| self.secrets[secret][offset..].starts_with(word))
            .map(|(secret, offset)| (secret, offset..offset + word.len()))
    }
}

fn key(word: &[u8]) -> u32 {
    u32::from_le_bytes(std::array::from_fn::<_, SHORTEST, _>(|i| word[i]))
}

/// Words that could be a piece. A longer one holds a whole run, and is found as such.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut start = 0;
    text.as_bytes()
        .split(|byte| !byte.is_ascii_alphanumeric())
        .map(move |word| {
            let place = start..start + word.len();
            start = place.end + 1;
            place
        })
        .filter(|place| (SHORTEST..RUN).contains(&place.len()))
}
