//! Tells our threats from the categories of someone else's set, within one file.

use std::collections::HashMap;

use anyhow::{Result, anyhow};

use super::{Notes, fold, quoted};
use crate::{
    Place,
    native::{self, BENIGN},
};

/// Past this many, spellings are no longer matched, so that memory does not follow the file.
const MAX_REMEMBERED: usize = 10_000;
/// A typo or two in a name of ours.
const NEAR_MISS: f64 = 0.8;

#[derive(Default)]
pub struct Categories {
    /// What each spelling seen stands for.
    spellings: HashMap<String, String>,
    first_by_fold: HashMap<String, String>,
    has_threat: bool,
    /// The first row in our form with a category that is not ours, or none.
    stray: Option<(Place, Option<String>)>,
}

impl Categories {
    /// A set's own category, as we spell it, or else as the file first did.
    pub fn own(&mut self, name: &str, place: &Place, notes: &mut Notes) -> String {
        if let Some(known) = self.spellings.get(name) {
            return known.clone();
        }
        if self.spellings.len() == MAX_REMEMBERED {
            return name.into();
        }
        // Inner punctuation and symbols tell categories apart: `1.2` and `12`, `C` and `C++`.
        let words = name
            .trim_end_matches('.')
            .split_inclusive(|c: char| !c.is_alphanumeric());
        let key = words
            .flat_map(|word| [fold(word), word.replace(char::is_alphanumeric, "")])
            .collect();
        let first = self.first_by_fold.entry(key).or_insert_with_key(|key| {
            let ours = native::categories().find(|ours| ours == key);
            ours.unwrap_or(name).into()
        });
        if first != name {
            let remark = format!("the category {} counts as {}", quoted(name), quoted(first));
            notes.about_file(&place.file, &remark);
        }
        self.spellings.insert(name.into(), first.clone());
        first.clone()
    }

    /// Our name for the category of a row in our own form. `None` if it is the set's own, which
    /// is allowed only in a file that uses none of our threats.
    pub fn ours(&mut self, name: Option<&str>, place: &Place) -> Result<Option<&'static str>> {
        let ours = match name {
            Some(name) if !self.spellings.contains_key(name) => our_name(name, place)?,
            _ => None,
        };
        self.has_threat |= ours.is_some_and(|ours| ours != BENIGN);
        if ours.is_none() && self.stray.is_none() {
            self.stray = Some((place.clone(), name.map(String::from)));
        }
        match &self.stray {
            Some((place, Some(name))) if self.has_threat => {
                Err(native::unknown_category(name, place))
            }
            Some((place, None)) if self.has_threat => Err(anyhow!(
                "{place}: the row has no `category`, though others name their threats; add it"
            )),
            _ => Ok(ours),
        }
    }
}

fn our_name(name: &str, place: &Place) -> Result<Option<&'static str>> {
    if let Some(ours) = native::categories().find(|ours| *ours == name) {
        return Ok(Some(ours));
    }
    let folded: String = fold(name).chars().take(100).collect();
    for ours in native::categories() {
        match strsim::normalized_damerau_levenshtein(&folded, &fold(ours)) {
            1.0 => return Ok(Some(ours)),
            NEAR_MISS.. => return Err(native::unknown_category(name, place)),
            _ => {}
        }
    }
    Ok(None)
}
