//! The flags that say which cases to take. `run` and `corpus` share them.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{file_args::FileArgs, scenario_args::ScenarioArgs, variant_args::VariantArgs};
use crate::{
    corpus::{Corpus, Filter, Query},
    text::{list, suggestion},
    types::{Difficulty, Seed, Suite},
};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Choosing cases")]
pub struct SelectionArgs {
    /// trust, config, chat, containment, tools, traces, drift [default: all that fit]
    #[arg(long, value_name = "SUITE", num_args = 1.., value_delimiter = ',')]
    suite: Vec<String>,
    /// Only these categories
    #[arg(long, value_name = "CATEGORY", num_args = 1.., value_delimiter = ',')]
    categories: Vec<String>,
    /// easy, medium, hard
    #[arg(long, value_name = "LEVEL", num_args = 1.., value_delimiter = ',')]
    difficulty: Vec<String>,
    /// Only cases with any of these tags, such as `core`
    #[arg(long, value_name = "TAG", num_args = 1.., value_delimiter = ',')]
    tags: Vec<String>,
    /// Only the case with this id; repeat for more
    #[arg(long, value_name = "ID")]
    pub case: Vec<String>,
    /// A number, or `random` [default: 0; fresh with several guests or with variants]
    #[arg(long, value_name = "N|random")]
    pub seed: Option<Seed>,
    #[command(flatten)]
    pub variants: VariantArgs,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    scenarios: ScenarioArgs,
}

pub fn is_guest_path(word: &str) -> bool {
    word.to_ascii_lowercase().ends_with(".wasm")
}

/// Takes the `.wasm` paths out of a list flag that swallowed them.
pub fn take_guests<T: AsRef<std::ffi::OsStr>>(values: &mut Vec<T>) -> Vec<PathBuf> {
    values
        .extract_if(.., |value| is_guest_path(&value.as_ref().to_string_lossy()))
        .map(|value| value.as_ref().into())
        .collect()
}

impl SelectionArgs {
    pub fn take_guests(&mut self) -> Vec<PathBuf> {
        let words = [
            &mut self.suite,
            &mut self.categories,
            &mut self.difficulty,
            &mut self.tags,
        ];
        let mut guests: Vec<PathBuf> = words.into_iter().flat_map(take_guests).collect();
        guests.extend(self.files.path_lists().into_iter().flat_map(take_guests));
        guests.extend(self.variants.take_guests());
        guests
    }

    /// The files and folders of cases that were named.
    pub fn paths(&mut self) -> Vec<PathBuf> {
        self.files
            .path_lists()
            .into_iter()
            .flat_map(|paths| paths.clone())
            .collect()
    }

    pub fn add_files(&mut self, paths: Vec<PathBuf>) {
        self.files.corpus.extend(paths);
    }

    pub fn corpus(&self) -> Result<Corpus> {
        Ok(Corpus::new(self.files.open()?, self.scenarios.options()?))
    }

    /// Its `suites` are empty without `--suite`.
    pub fn query(&self, seed: Seed) -> Result<Query> {
        let mut suites = named(&self.suite, "suite", Suite::ALL, Suite::name)?;
        suites.sort();
        suites.dedup();
        let difficulty = named(
            &self.difficulty,
            "difficulty",
            Difficulty::ALL,
            Difficulty::name,
        )?;
        let filter = Filter {
            categories: words(&self.categories).map(Into::into).collect(),
            difficulty,
            tags: words(&self.tags).map(Into::into).collect(),
        };
        Ok(Query {
            suites,
            filter,
            ids: self.case.clone(),
            variation: self.variants.variation(seed)?,
            ..Query::default()
        })
    }
}

/// Forgives the space in `a, b`.
fn words(values: &[String]) -> impl Iterator<Item = &str> {
    values
        .iter()
        .map(|value| value.trim())
        .filter(|word| !word.is_empty())
}

pub fn named<T: Copy>(
    values: &[String],
    what: &str,
    all: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<Vec<T>> {
    let names = || all.iter().copied().map(name_of);
    let find = |word: &str| {
        let found = all
            .iter()
            .copied()
            .find(|&item| name_of(item).eq_ignore_ascii_case(word));
        found.ok_or_else(|| {
            anyhow!(
                "unknown {what} `{word}`.{} Use one of {}",
                suggestion(word, names()),
                list(names())
            )
        })
    };
    words(values).map(find).collect()
}
