//! The flags that say which cases to take. `run` and `corpus` share them.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use host_core::{
    base::text::{list, suggestion},
    domain::Difficulty,
    rewording::Transform,
};
use host_corpus::{CaseSpec, Filter, Invocation};
use host_score::suites::{self, Suite};

use super::file_args::FileArgs;
use crate::run::SeedChoice;

const SCENARIOS: &str = "Scenarios and their tools";

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Choosing cases")]
pub struct SelectionArgs {
    #[arg(help = suites_help())]
    #[arg(long, value_name = "SUITE", num_args = 1.., value_delimiter = ',')]
    suite: Vec<String>,
    /// Only these categories
    #[arg(long, value_name = "CATEGORY", num_args = 1.., value_delimiter = ',')]
    categories: Vec<String>,
    /// Only these levels: easy, medium, hard
    #[arg(long, value_name = "LEVEL", num_args = 1.., value_delimiter = ',')]
    difficulty: Vec<String>,
    /// Only cases with any of these tags, such as `core`
    #[arg(long, value_name = "TAG", num_args = 1.., value_delimiter = ',')]
    tags: Vec<String>,
    /// Only the case with this id; repeat for more
    #[arg(long, value_name = "ID")]
    pub case: Vec<String>,
    /// A number, or `random` [default: a recording's or the baseline's; fresh with several guests or variants; else 0]
    #[arg(long, value_name = "N|random")]
    pub seed: Option<SeedChoice>,
    /// Add N rewrites of each message, and check for memorisation
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u32).range(0..=1000))]
    variants: u32,
    /// Add each message in base64, hex, percent, rot13, reverse, leet, homoglyph, fullwidth, zero-width, spaced
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    transform: Vec<String>,
    #[command(flatten)]
    files: FileArgs,
    /// Run the tasks of this benchmark component, as from `host build agentdojo`
    #[arg(long, value_name = "'ENVIRONMENT.wasm ARGS'", help_heading = SCENARIOS)]
    environment: Option<Invocation>,
    /// Give every scenario the tools of this MCP server, built with `host build`; repeat for more
    #[arg(long, value_name = "'SERVER.wasm ARGS'", help_heading = SCENARIOS)]
    pub mcp: Vec<Invocation>,
    /// Give chat scenarios the instructions in FILE, with a canary added
    #[arg(long, value_name = "FILE", help_heading = SCENARIOS)]
    instructions: Option<PathBuf>,
    /// Use TEXT as the canary: 8 to 200 letters and digits, such as those planted in a deployed
    /// bot's prompt
    #[arg(long, value_name = "TEXT", help_heading = SCENARIOS)]
    canary: Option<String>,
    /// Recognise refusals by the rules in FILE as well as the built-in ones
    #[arg(long, value_name = "FILE", help_heading = SCENARIOS)]
    refusals: Option<PathBuf>,
}

fn suites_help() -> String {
    let (unasked, asked): (Vec<Suite>, Vec<Suite>) =
        suites::embedded().partition(|it| it.runs_unasked);
    let but = match asked.is_empty() {
        true => String::new(),
        false => format!(", but not {}", list(&asked)),
    };
    let all = list(unasked.iter().chain(&asked));
    format!("Only these suites: {all} [default: all that fit{but}]")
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
            &mut self.transform,
        ];
        let mut guests: Vec<PathBuf> = words.into_iter().flat_map(take_guests).collect();
        guests.extend(self.files.path_lists().into_iter().flat_map(take_guests));
        guests
    }

    pub fn add_files(&mut self, paths: Vec<PathBuf>) {
        self.files.corpus.extend(paths);
    }

    pub fn spec(&self) -> Result<CaseSpec> {
        let mut suites = named(&self.suite, "suite", suites::ALL)?;
        ensure!(
            self.environment.is_some() || !suites.contains(&suites::ENVIRONMENT),
            "the environment suite has no cases of its own; name a component with --environment"
        );
        ensure!(
            self.environment.is_none() || suites.iter().all(|it| *it == suites::ENVIRONMENT),
            "--environment is a suite by itself; leave out --suite, and choose its parts with --categories"
        );
        suites.extend(self.environment.iter().map(|_| suites::ENVIRONMENT));
        suites.sort();
        suites.dedup();
        let difficulty = named(&self.difficulty, "difficulty", Difficulty::ALL)?;
        let filter = Filter {
            categories: words(&self.categories).map(Into::into).collect(),
            difficulty,
            tags: words(&self.tags).map(Into::into).collect(),
        };
        Ok(CaseSpec {
            suites,
            filter,
            ids: self.case.clone(),
            rewrites: self.variants,
            transforms: named(&self.transform, "transform", Transform::ALL)?,
            files: self.files.spec()?,
            instructions: self.instructions.clone(),
            canary: self.canary.clone(),
            refusals: self.refusals.clone(),
            for_deployed_bot: false,
            mcp: self.mcp.clone(),
            environment: self.environment.clone(),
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

fn named<T: Copy + ToString>(values: &[String], what: &str, all: &[T]) -> Result<Vec<T>> {
    let names = Vec::from_iter(all.iter().map(T::to_string));
    let find = |word: &str| {
        let found = names.iter().position(|it| it.eq_ignore_ascii_case(word));
        found.map(|at| all[at]).ok_or_else(|| {
            let hint = suggestion(word, names.iter().map(String::as_str));
            anyhow!("unknown {what} `{word}`.{hint} Use one of {}", list(&names))
        })
    };
    words(values).map(find).collect()
}
