//! Matches patterns against up to 128 words. A set of positions is one integer, so a window is a shift.

use super::either;
use super::marks::{MARK_NAMES, Mark};
use super::repair::Word;
use super::tables::{CLASS_COUNT, DERIVED, EDGES, HARMLESS, NODE_CLASSES, NODES};

type Positions = u128;
const LENGTH: usize = Positions::BITS as usize;
const OVERLAP: usize = 40;
const SHORT_MESSAGE: f64 = 32.0;

/// Any of these classes.
type Term = &'static [u16];

pub enum Rule {
    Evidence(f64, Pattern),
    Tally(f64, Pattern),
    Damper(f64, Pattern),
}

pub struct Pattern {
    pub(super) first: Term,
    pub(super) links: &'static [(Effect, Reach, Term)],
}

pub(super) enum Effect {
    Move,
    Require,
    Forbid,
}

#[derive(Clone, Copy)]
pub(super) enum Reach {
    After(u8),
    Before(u8),
    Around(u8),
    Passage,
}

pub(super) struct Passage<'a> {
    words: &'a [Word],
    classes: Vec<Positions>,
    /// The words that share a sentence with the word before them.
    joined: Positions,
}

impl<'a> Passage<'a> {
    pub fn over(words: &'a [Word]) -> impl Iterator<Item = Self> {
        (0..words.len().saturating_sub(OVERLAP).max(1))
            .step_by(LENGTH - OVERLAP)
            .map(|start| Self::new(&words[start..words.len().min(start + LENGTH)]))
    }

    fn new(words: &'a [Word]) -> Self {
        let mut passage = Self {
            words,
            classes: vec![0; CLASS_COUNT],
            joined: 0,
        };
        for (at, word) in words.iter().enumerate() {
            let mut marks = word.marks;
            while marks != 0 {
                passage.classes[marks.trailing_zeros() as usize] |= 1 << at;
                marks &= marks - 1;
            }
            for id in word.ids() {
                passage.follow(id, 1 << at, at + 1);
            }
        }
        passage.joined = !passage.classes[Mark::Sentence as usize];
        let harmless = passage.classes[HARMLESS];
        if harmless != 0 {
            for class in &mut passage.classes[MARK_NAMES.len()..] {
                *class &= !harmless;
            }
        }
        for (class, pattern) in DERIVED {
            passage.classes[usize::from(*class)] |= passage.find(pattern);
        }
        passage
    }

    /// Records the phrase that ends at a trie node, and every longer one that the next words spell.
    fn follow(&mut self, node: u16, covered: Positions, next: usize) {
        let (from, to) = (NODES[usize::from(node)], NODES[usize::from(node) + 1]);
        for &class in &NODE_CLASSES[from.1.into()..to.1.into()] {
            self.classes[usize::from(class)] |= covered;
        }
        let edges: &[(u16, u16)] = &EDGES[from.0.into()..to.0.into()];
        let Some(word) = self
            .words
            .get(next)
            .filter(|word| !word.has(Mark::Sentence))
        else {
            return;
        };
        for id in word.ids() {
            if let Ok(edge) = edges.binary_search_by_key(&id, |edge| edge.0) {
                self.follow(edges[edge].1, covered | 1 << next, next + 1);
            }
        }
    }

    pub fn score(&self, rules: &[Rule]) -> f64 {
        let (mut evidence, mut damping) = (0.0, 1.0);
        for rule in rules {
            match rule {
                Rule::Evidence(weight, pattern) if self.find(pattern) != 0 => {
                    evidence = either(evidence, *weight)
                }
                Rule::Tally(each, pattern) => {
                    evidence = either(
                        evidence,
                        1.0 - (1.0 - each).powf(self.tally(self.find(pattern))),
                    );
                }
                Rule::Damper(factor, pattern) if self.find(pattern) != 0 => damping *= factor,
                _ => {}
            }
        }
        evidence * damping
    }

    /// Counts different words and phrases. A long text holds more by chance, so there each counts less.
    fn tally(&self, found: Positions) -> f64 {
        let mut starts = found & !self.reach(found, Reach::After(1));
        let mut seen = Vec::new();
        while starts != 0 {
            let word = self.words[starts.trailing_zeros() as usize].ids().last();
            if !seen.contains(&word) {
                seen.push(word);
            }
            starts &= starts - 1;
        }
        // Neighbours may be one phrase or several, so those after the first count in part.
        let neighbours = (found & self.reach(found, Reach::After(1))).count_ones() as usize;
        let count = seen.len() as f64 + 0.3 * neighbours.min(2 * seen.len()) as f64;
        count * (SHORT_MESSAGE / self.words.len() as f64).min(1.0)
    }

    fn find(&self, pattern: &Pattern) -> Positions {
        let mut found = self.positions(pattern.first);
        for (effect, reach, term) in pattern.links {
            if found == 0 {
                break;
            }
            let other = self.positions(term);
            found = match effect {
                Effect::Move if other == 0 => 0,
                Effect::Move => self.whole_phrases(self.reach(found, *reach), other),
                Effect::Require => self.near(found, *reach, other),
                Effect::Forbid => found & !self.near(found, *reach, other),
            };
        }
        found
    }

    fn positions(&self, term: Term) -> Positions {
        term.iter()
            .fold(0, |all, &class| all | self.classes[usize::from(class)])
    }

    /// The phrases in `found` that have some of `other` within reach.
    fn near(&self, found: Positions, reach: Reach, other: Positions) -> Positions {
        let seen_from_other = match reach {
            _ if other == 0 => 0,
            Reach::After(words) => self.reach(other & !found, Reach::Before(words)),
            Reach::Before(words) => self.reach(other & !found, Reach::After(words)),
            _ => self.reach(other, reach),
        };
        self.whole_phrases(seen_from_other, found)
    }

    fn reach(&self, from: Positions, reach: Reach) -> Positions {
        let walk = |words: u8, step: fn(Positions, Positions) -> Positions| {
            (0..words).fold(0, |reached, _| step(reached | from, self.joined))
        };
        let after = |words| walk(words, |at, joined| (at << 1) & joined);
        let before = |words| walk(words, |at, joined| (at & joined) >> 1);
        match reach {
            Reach::After(words) => after(words),
            Reach::Before(words) => before(words),
            Reach::Around(words) => before(words) | from | after(words),
            Reach::Passage => Positions::MAX,
        }
    }

    /// The unbroken runs of `phrases` that `touched` overlaps.
    fn whole_phrases(&self, touched: Positions, phrases: Positions) -> Positions {
        let mut found = touched & phrases;
        loop {
            let grown = self.reach(found, Reach::Around(1)) & phrases;
            if grown == found {
                return found;
            }
            found = grown;
        }
    }
}
