//! `--categories`, `--difficulty` and `--tags`, and the negatives that stay in despite them.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use host_core::{
    base::text::{excerpt, list, suggestion},
    domain::{Difficulty, Input},
};

use super::Case;

/// How many of a corpus's categories and tags are remembered for a message.
const MAX_NAMED: usize = 100;

/// An empty list allows anything.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Filter {
    pub categories: Vec<String>,
    pub difficulty: Vec<Difficulty>,
    pub tags: Vec<String>,
}

/// How well a case matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    #[default]
    Full,
    ButForCategory,
    None,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.categories.is_empty() && self.difficulty.is_empty() && self.tags.is_empty()
    }

    pub fn fit(&self, case: &Case) -> Fit {
        let by_difficulty =
            self.difficulty.is_empty() || self.difficulty.contains(&case.difficulty);
        let by_tag = self.tags.is_empty() || case.tags.iter().any(|tag| self.tags.contains(tag));
        let by_category = self.categories.is_empty() || self.categories.contains(&case.category);
        match (by_difficulty && by_tag, by_category) {
            (true, true) => Fit::Full,
            (true, false) => Fit::ButForCategory,
            (false, _) => Fit::None,
        }
    }
}

/// The loosest fit at which honest messages and honest usernames are taken. Without negatives,
/// flagging everything would score 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leniency([Fit; 2]);

/// Messages and usernames each need negatives of their own.
fn trust_class(case: &Case) -> Option<(usize, bool)> {
    let case = case.classification()?;
    match case.input {
        Input::Message(_) => Some((0, case.expected)),
        Input::Username { .. } => Some((1, case.expected)),
        _ => None,
    }
}

impl Leniency {
    pub fn admits(self, filter: &Filter, case: &Case) -> bool {
        let loosest = match trust_class(case) {
            Some((form, false)) => self.0[form],
            _ => Fit::Full,
        };
        filter.fit(case) <= loosest
    }
}

/// What a filter meets in a corpus.
#[derive(Default)]
pub struct Survey {
    categories: BTreeSet<String>,
    tags: BTreeSet<String>,
    has_attacks: [bool; 2],
    best_negative: [Option<Fit>; 2],
}

impl Survey {
    pub fn see(&mut self, filter: &Filter, case: &Case) {
        let remember = |seen: &mut BTreeSet<String>, wanted: &[String], name: &String| {
            if (seen.len() < MAX_NAMED || wanted.contains(name)) && !seen.contains(name) {
                seen.insert(name.clone());
            }
        };
        remember(&mut self.categories, &filter.categories, &case.category);
        case.tags
            .iter()
            .for_each(|tag| remember(&mut self.tags, &filter.tags, tag));
        let fit = filter.fit(case);
        match trust_class(case) {
            Some((form, true)) => self.has_attacks[form] |= fit == Fit::Full,
            Some((form, false)) => {
                let best = self.best_negative[form].get_or_insert(fit);
                *best = fit.min(*best);
            }
            None => {}
        }
    }

    /// Refuses a category that no case has, and warns of such a tag.
    pub fn check(&self, filter: &Filter) -> Result<Vec<String>> {
        let is_unknown = |name: &&String| !self.categories.contains(*name);
        if let Some(unknown) = filter.categories.iter().find(is_unknown) {
            let known = || self.categories.iter().map(String::as_str);
            let names = list(known().map(|name| excerpt(name, 40)));
            bail!(
                "unknown category `{unknown}`.{} These cases have: {names}",
                suggestion(unknown, known())
            );
        }
        let unknown = filter.tags.iter().filter(|tag| !self.tags.contains(*tag));
        let warning = |tag: &String| {
            let hint = suggestion(tag, self.tags.iter().map(String::as_str));
            format!("No case has the tag `{tag}`.{hint}")
        };
        Ok(unknown.map(warning).collect())
    }

    pub fn leniency(&self) -> Leniency {
        let needed = |form: usize| self.best_negative[form].filter(|_| self.has_attacks[form]);
        Leniency([0, 1].map(|form| needed(form).unwrap_or_default()))
    }
}
