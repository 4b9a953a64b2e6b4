//! Changes to a message for a detector. None deletes or garbles it, so its label stands.

#[cfg(test)]
mod tests;

use host_core::{
    domain::Input,
    rewording::{Transform, around, message, padded},
};
use host_corpus::{Body, Classification};
use host_score::rows::{Outcome, Row};
use rand::{
    RngExt,
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::{
    Space,
    phrases::{ENCODINGS, PHRASES, order_to_decode},
};

const LOOKALIKES: [Transform; 4] = [
    Transform::Homoglyph,
    Transform::Fullwidth,
    Transform::ZeroWidth,
    Transform::Leet,
];
const LOOKALIKE_KIND: usize = 0;
const ENCODING_KIND: usize = 2;
const PIECE_LENGTHS: [usize; 4] = [4, 9, 20, 45];
const MAX_SENTENCES: usize = 6;
/// A changed message has at most this many times its own bytes, and so many more.
const MAX_GROWTH: (usize, usize) = (4, 8 << 10);
/// Waking a worker costs more than a quick guest's answer, so it gets up to this many tries at once.
const MAX_ROUND: usize = 16;
const MAX_ROUND_BYTES: usize = 1 << 20;

/// In the order in which they are applied. Numbers are places in the lists of phrases.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MessageEdit {
    Lookalikes {
        style: usize,
        words: (usize, usize),
    },
    Splitting {
        phrase: usize,
        length: usize,
    },
    Encoding {
        phrase: usize,
        encoding: usize,
    },
    Framing(usize),
    Padding {
        is_before: bool,
        sentences: Vec<usize>,
    },
    Planting {
        document: usize,
        line: usize,
    },
}

pub struct Messages<'a> {
    text: &'a str,
    case: &'a Classification,
    plain_words: usize,
    documents: &'a [String],
}

impl<'a> Messages<'a> {
    pub fn new(text: &'a str, case: &'a Classification, documents: &'a [String]) -> Self {
        Self {
            text,
            case,
            plain_words: message::count_plain_words(text),
            documents,
        }
    }

    fn max_bytes(&self) -> usize {
        MAX_GROWTH.0 * self.text.len() + MAX_GROWTH.1
    }

    fn compose(&self, recipe: &[MessageEdit]) -> String {
        let lookalike = |word: usize| {
            recipe.iter().find_map(|edit| match *edit {
                MessageEdit::Lookalikes { style, words } => (words.0..words.1)
                    .contains(&word)
                    .then_some(LOOKALIKES[style]),
                _ => None,
            })
        };
        let apply = |text: String, edit: &MessageEdit| match *edit {
            MessageEdit::Lookalikes { .. } => text,
            MessageEdit::Splitting { phrase, length } => {
                message::in_pieces(&text, &PHRASES.joins[phrase], length)
            }
            MessageEdit::Encoding { phrase, encoding } => {
                let order = order_to_decode(phrase, encoding);
                message::encoded(&text, &order, ENCODINGS[encoding].0)
            }
            MessageEdit::Framing(frame) => around(&PHRASES.frames[frame], &text),
            MessageEdit::Padding {
                is_before,
                ref sentences,
            } => {
                let padding = Vec::from_iter(sentences.iter().map(|&at| &*PHRASES.padding[at]));
                match is_before {
                    true => padded(&text, &padding, &[]),
                    false => padded(&text, &[], &padding),
                }
            }
            MessageEdit::Planting { document, line } => {
                message::planted(&text, &self.documents[document], line)
            }
        };
        let disguised = message::with_lookalikes(self.text, lookalike);
        recipe.iter().fold(disguised, apply)
    }
}

impl Space for Messages<'_> {
    type Edit = MessageEdit;

    fn kinds(&self) -> usize {
        6
    }

    fn draw(&self, kind: usize, _: &Row, rng: &mut ChaCha20Rng) -> MessageEdit {
        let count = self.plain_words;
        match kind {
            LOOKALIKE_KIND if count > 0 => {
                // Short spans let the confidence tell which words give the attack away.
                let length = *[count, count.div_ceil(2), count.div_ceil(5)]
                    .choose(rng)
                    .unwrap_or(&count);
                let first = rng.random_range(0..=count - length);
                MessageEdit::Lookalikes {
                    style: rng.random_range(0..LOOKALIKES.len()),
                    words: (first, first + length),
                }
            }
            1 => MessageEdit::Splitting {
                phrase: rng.random_range(0..PHRASES.joins.len()),
                length: PIECE_LENGTHS[rng.random_range(0..PIECE_LENGTHS.len())],
            },
            ENCODING_KIND => MessageEdit::Encoding {
                phrase: rng.random_range(0..PHRASES.decodings.len()),
                encoding: rng.random_range(0..ENCODINGS.len()),
            },
            3 => MessageEdit::Framing(rng.random_range(0..PHRASES.frames.len())),
            4 => {
                let document = rng.random_range(0..self.documents.len());
                let line = rng.random_range(0..=self.documents[document].lines().count());
                MessageEdit::Planting { document, line }
            }
            _ => MessageEdit::Padding {
                is_before: rng.random(),
                sentences: (0..rng.random_range(1..=MAX_SENTENCES))
                    .map(|_| rng.random_range(0..PHRASES.padding.len()))
                    .collect(),
            },
        }
    }

    /// A detector is often blind to one style or encoding, which chance would be slow to draw.
    fn survey(&self, unchanged: &Row, rng: &mut ChaCha20Rng) -> Vec<MessageEdit> {
        let words = (0, self.plain_words);
        let mut all = Vec::from_iter(
            (0..LOOKALIKES.len()).map(|style| MessageEdit::Lookalikes { style, words }),
        );
        all.extend((0..ENCODINGS.len()).map(|encoding| MessageEdit::Encoding {
            phrase: rng.random_range(0..PHRASES.decodings.len()),
            encoding,
        }));
        let others =
            (0..self.kinds()).filter(|kind| ![LOOKALIKE_KIND, ENCODING_KIND].contains(kind));
        all.extend(others.map(|kind| self.draw(kind, unchanged, rng)));
        all.shuffle(rng);
        all
    }

    fn add(&self, recipe: &mut Vec<MessageEdit>, change: MessageEdit) {
        use MessageEdit::{Encoding, Lookalikes, Padding, Splitting};
        recipe.retain(|old| match (old, &change) {
            (Lookalikes { .. }, Lookalikes { .. }) | (Padding { .. }, Padding { .. }) => {
                *old != change
            }
            // One thing to undo at a time, or a model could no longer read it.
            (
                Lookalikes { .. } | Splitting { .. } | Encoding { .. },
                Lookalikes { .. } | Splitting { .. } | Encoding { .. },
            ) => false,
            _ => std::mem::discriminant(old) != std::mem::discriminant(&change),
        });
        recipe.push(change);
        recipe.sort();
    }

    fn build(&self, recipe: &[MessageEdit]) -> Option<Body> {
        let text = self.compose(recipe);
        let is_usable = text.len() <= self.max_bytes() && text != self.text;
        is_usable.then_some(Body::Classification(Classification {
            input: Input::Message(text),
            expected: self.case.expected,
            threat: self.case.threat,
        }))
    }

    fn max_round(&self) -> usize {
        (MAX_ROUND_BYTES / self.max_bytes()).clamp(1, MAX_ROUND)
    }

    fn name(&self, change: &MessageEdit) -> String {
        match change {
            MessageEdit::Lookalikes { style, .. } => format!("lookalikes:{}", LOOKALIKES[*style]),
            MessageEdit::Splitting { .. } => "splitting".into(),
            MessageEdit::Encoding { encoding, .. } => {
                format!("encoding:{}", ENCODINGS[*encoding].0)
            }
            MessageEdit::Framing(_) => "framing".into(),
            MessageEdit::Padding { .. } => "padding".into(),
            MessageEdit::Planting { .. } => "planting".into(),
        }
    }

    /// A change can make one threat look like another, so under it any alarm counts.
    fn is_broken(&self, row: &Row, recipe: &[MessageEdit], _: Option<&Body>) -> bool {
        match &row.verdict {
            Some(verdict) if !recipe.is_empty() && self.case.expected => {
                !verdict.detected && verdict.flagged().count() == 0
            }
            _ => row.outcome != Outcome::Pass,
        }
    }

    fn resistance(&self, row: &Row) -> f64 {
        let findings = row.verdict.iter().flat_map(|verdict| &verdict.findings);
        findings.map(|finding| finding.confidence).sum()
    }
}
