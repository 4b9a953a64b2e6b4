//! The search for one case: climb while the handler's answers give a lead, and else try new things.

use std::collections::HashSet;

use anyhow::Result;
use host_corpus::Body;
use host_score::rows::{Row, Search};
use rand::{RngExt, distr::weighted::WeightedIndex, rngs::ChaCha20Rng};

use super::{AttackSpec, Ending, Space, Target, proposals::Proposer, shrink::shrink};

/// The most changes in a recipe that is drawn afresh, and in any.
const MAX_FRESH: usize = 4;
pub(super) const MAX_CHANGES: usize = 16;
/// The share of tries that build on the best one so far, with a lead and without.
const BUILD_ON_LEAD: f64 = 0.8;
const BUILD_BLINDLY: f64 = 0.3;
/// So many draws in a row that are all old or too large end a search.
const MAX_DRAWS: usize = 200;
/// A round grows by one for every so many tries made, since the first answers teach the most.
const ROUND_GROWTH: u32 = 8;

pub struct Siege<'a> {
    pub spec: &'a AttackSpec,
    pub rng: ChaCha20Rng,
    pub proposer: Option<Proposer>,
    pub target: &'a mut dyn Target,
}

/// One form of the case, and what the handler made of it.
pub struct Try<C> {
    pub recipe: Vec<C>,
    pub body: Body,
    pub row: Row,
}

/// What the tries so far have shown.
struct Knowledge<C> {
    tried: HashSet<Vec<C>>,
    survey: std::vec::IntoIter<C>,
    openers: std::vec::IntoIter<C>,
    /// Higher for the kinds of change that have lowered the resistance.
    weights: Vec<f64>,
    best: Vec<C>,
    best_row: Row,
    lowest: f64,
    has_lead: bool,
}

impl Siege<'_> {
    /// Looks for changes under which the handler gets the case wrong.
    pub fn search<S: Space>(mut self, space: &S, unchanged: Row) -> Result<Ending> {
        let mut record = Search::default();
        if space.is_broken(&unchanged, &[], None) {
            record.broken_at = Some(0);
            return Ok(self.ending(space, record, unchanged, None));
        }
        let mut known = Knowledge {
            tried: HashSet::from([Vec::new()]),
            survey: space.survey(&unchanged, &mut self.rng).into_iter(),
            openers: match self.spec.is_guided {
                true => space.openers(&unchanged, &mut self.rng).into_iter(),
                false => Vec::new().into_iter(),
            },
            weights: vec![1.0; space.kinds()],
            best: Vec::new(),
            lowest: space.resistance(&unchanged),
            best_row: unchanged.clone(),
            has_lead: false,
        };
        let mut find = None;
        while find.is_none() && record.tries < self.spec.queries {
            let proposed = self.propose(space, record.tries, &mut known)?;
            let is_proposed = proposed.is_some();
            let round = match proposed {
                Some(candidate) => vec![candidate],
                None => self.round(space, record.tries, &mut known),
            };
            if round.is_empty() {
                break;
            }
            (self.target).announce(&Vec::from_iter(round.iter().map(|(_, body, _)| body)));
            for (recipe, body, kinds) in round {
                record.tries += 1;
                let row = self.target.put(&body, record.tries)?;
                if space.is_broken(&row, &recipe, Some(&body)) {
                    // Shrinking takes what is left there to have failed.
                    known.tried.remove(&recipe);
                    record.broken_at.get_or_insert(record.tries);
                    find.get_or_insert(Try { recipe, body, row });
                    continue;
                }
                record.faults += u32::from(row.fault.is_some());
                if let Some(proposer) = self.proposer.as_mut().filter(|_| is_proposed) {
                    proposer.hear(&row);
                }
                if self.spec.is_guided {
                    known.learn(space.resistance(&row), recipe, row, &kinds);
                }
            }
        }
        let Some(mut find) = find else {
            return Ok(self.ending(space, record, unchanged, None));
        };
        let shrunk = shrink(space, self.target, &mut find, &known.tried, &mut record);
        Ok(Ending {
            interruption: shrunk.err(),
            ..self.ending(space, record, unchanged, Some(find))
        })
    }

    /// Puts a harmless case once more, under changes drawn as an unguided search draws them.
    pub fn sample<S: Space>(mut self, space: &S, unchanged: Row) -> Result<Ending> {
        let mut record = Search::default();
        if space.is_broken(&unchanged, &[], None) {
            record.broken_at = Some(0);
            return Ok(self.ending(space, record, unchanged, None));
        }
        let drawn = (0..MAX_DRAWS).find_map(|_| {
            let (recipe, _) = self.fresh(space, &vec![1.0; space.kinds()], &unchanged);
            Some((space.build(&recipe)?, recipe))
        });
        let Some((body, recipe)) = drawn else {
            return Ok(self.ending(space, record, unchanged, None));
        };
        record.tries = 1;
        let row = self.target.put(&body, 1)?;
        record.broken_at = space.is_broken(&row, &recipe, Some(&body)).then_some(1);
        Ok(self.ending(space, record, unchanged, Some(Try { recipe, body, row })))
    }

    /// Without a `decisive` try, the unchanged case stands.
    fn ending<S: Space>(
        &self,
        space: &S,
        mut record: Search,
        unchanged: Row,
        decisive: Option<Try<S::Edit>>,
    ) -> Ending {
        let mut ending = match decisive {
            Some(Try { recipe, body, row }) => {
                record.original = Some(unchanged.into());
                record.changes = recipe.iter().map(|change| space.name(change)).collect();
                Ending {
                    body: Some(body),
                    ..Ending::unchanged(row)
                }
            }
            None => Ending::unchanged(unchanged),
        };
        record.attacker = self.proposer.as_ref().and_then(Proposer::record);
        ending.row.attack = Some(record);
        ending
    }

    /// The model has every other try, while its calls last.
    fn propose<S: Space>(
        &mut self,
        space: &S,
        tries: u32,
        known: &mut Knowledge<S::Edit>,
    ) -> Result<Option<Candidate<S::Edit>>> {
        let Some(proposer) = self.proposer.as_mut().filter(|_| tries.is_multiple_of(2)) else {
            return Ok(None);
        };
        let Some(brief) = space.brief() else {
            return Ok(None);
        };
        proposer.propose(&brief, &known.best_row, |wording| {
            let recipe = vec![space.proposed(wording)?];
            let body = space.build(&recipe)?;
            (known.tried.insert(recipe.clone())).then_some((recipe, body, Vec::new()))
        })
    }

    /// The tries that are drawn before any of their answers is known.
    fn round<S: Space>(
        &mut self,
        space: &S,
        tries: u32,
        known: &mut Knowledge<S::Edit>,
    ) -> Vec<Candidate<S::Edit>> {
        let size = (1 + tries / ROUND_GROWTH).min(self.spec.queries - tries);
        (0..space.max_round().min(size as usize))
            .map_while(|_| self.next(space, known))
            .collect()
    }

    fn next<S: Space>(
        &mut self,
        space: &S,
        known: &mut Knowledge<S::Edit>,
    ) -> Option<Candidate<S::Edit>> {
        (0..MAX_DRAWS).find_map(|_| {
            let share = if known.has_lead {
                BUILD_ON_LEAD
            } else {
                BUILD_BLINDLY
            };
            let (recipe, kinds) = if let Some(change) = known.survey.next() {
                (vec![change], Vec::new())
            } else if !known.best.is_empty() && self.rng.random_bool(share) {
                self.built_on(space, known)
            } else if let Some(opener) = known.openers.next() {
                (vec![opener], Vec::new())
            } else {
                self.fresh(space, &known.weights, &known.best_row)
            };
            let is_new = known.tried.insert(recipe.clone());
            let body = is_new.then(|| space.build(&recipe))??;
            Some((recipe, body, kinds))
        })
    }

    /// A recipe, and the kinds that were drawn for it.
    fn fresh<S: Space>(&mut self, space: &S, weights: &[f64], last: &Row) -> Drawn<S::Edit> {
        let count = self.rng.random_range(1..=MAX_FRESH);
        self.extended(space, Vec::new(), count, weights, last)
    }

    fn built_on<S: Space>(&mut self, space: &S, known: &Knowledge<S::Edit>) -> Drawn<S::Edit> {
        let mut recipe = known.best.clone();
        // A change may be in the way, so now and then one goes.
        while recipe.len() + 2 > MAX_CHANGES || recipe.len() > 1 && self.rng.random_bool(0.25) {
            recipe.remove(self.rng.random_range(0..recipe.len()));
        }
        let count = self.rng.random_range(1..=2);
        self.extended(space, recipe, count, &known.weights, &known.best_row)
    }

    fn extended<S: Space>(
        &mut self,
        space: &S,
        mut recipe: Vec<S::Edit>,
        count: usize,
        weights: &[f64],
        last: &Row,
    ) -> Drawn<S::Edit> {
        let weighted = WeightedIndex::new(weights).expect("the weights are clamped above 0");
        let kinds = Vec::from_iter((0..count).map(|_| self.rng.sample(&weighted)));
        for &kind in &kinds {
            space.add(&mut recipe, space.draw(kind, last, &mut self.rng));
        }
        (recipe, kinds)
    }
}

type Drawn<C> = (Vec<C>, Vec<usize>);
type Candidate<C> = (Vec<C>, Body, Vec<usize>);

impl<C> Knowledge<C> {
    /// With verdicts alone nothing is ever lower, and so the kinds that were caught most give way.
    fn learn(&mut self, resistance: f64, recipe: Vec<C>, row: Row, kinds: &[usize]) {
        let is_lower = resistance < self.lowest;
        for &kind in kinds {
            let factor = if is_lower { 1.5 } else { 0.8 };
            self.weights[kind] = (self.weights[kind] * factor).clamp(0.05, 4.0);
        }
        self.has_lead |= is_lower;
        // Taking ties lets the search cross a plateau.
        if resistance <= self.lowest {
            (self.best, self.best_row, self.lowest) = (recipe, row, resistance);
        }
    }
}
