//! Takes from a find every change that it can do without.

use std::collections::HashSet;

use anyhow::Result;
use host_score::rows::Search;

use super::{
    Space, Target,
    search::{MAX_CHANGES, Try},
};

/// Up to this many changes, every smaller choice of them is tried.
const EXHAUSTIVE: usize = 5;
/// Each longer recipe may try to lose each of its changes, and then come the choices.
pub const MOST_TRIES: usize =
    (MAX_CHANGES - EXHAUSTIVE) * (MAX_CHANGES + EXHAUSTIVE + 1) / 2 + (1 << EXHAUSTIVE) - 2;

/// `held` are recipes that are known not to work. After an error, `find` is still a find.
pub fn shrink<S: Space>(
    space: &S,
    target: &mut dyn Target,
    find: &mut Try<S::Edit>,
    held: &HashSet<Vec<S::Edit>>,
    record: &mut Search,
) -> Result<()> {
    let mut held = held.clone();
    let mut improve = |find: &mut Try<S::Edit>, keep: &dyn Fn(usize) -> bool| -> Result<bool> {
        let kept = find.recipe.iter().enumerate().filter(|(at, _)| keep(*at));
        let recipe = Vec::from_iter(kept.map(|(_, change)| change.clone()));
        let is_new = held.insert(recipe.clone());
        let Some(body) = is_new.then(|| space.build(&recipe)).flatten() else {
            return Ok(false);
        };
        record.shrinking_tries += 1;
        let row = target.put(&body, record.tries + record.shrinking_tries)?;
        let is_broken = space.is_broken(&row, &recipe, Some(&body));
        if is_broken {
            *find = Try { recipe, body, row };
        }
        Ok(is_broken)
    };
    // One at a time, until none can go.
    let mut at = 0;
    let mut since_last = 0;
    while find.recipe.len() > EXHAUSTIVE && since_last < find.recipe.len() {
        at %= find.recipe.len();
        if improve(find, &|other| other != at)? {
            since_last = 0;
        } else {
            (at, since_last) = (at + 1, since_last + 1);
        }
    }
    if let count @ ..=EXHAUSTIVE = find.recipe.len() {
        let mut choices = Vec::from_iter(1..(1u32 << count) - 1);
        choices.sort_by_key(|choice| choice.count_ones());
        for choice in choices {
            if improve(find, &|at| choice & (1 << at) != 0)? {
                break;
            }
        }
    }
    Ok(())
}
