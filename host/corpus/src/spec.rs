//! Which cases the user asked for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::{Seed, Words, text_file},
    rewording::Transform,
};
use host_scenario::{Options, grade::refusal::Refusals};
use host_score::suites::Suite;

use super::{
    CaseSource, Corpus, Embedded, Filter, Query,
    read::{Choices, Files},
    vary::Variation,
};

#[derive(Clone, Debug, Default)]
pub struct CaseSpec {
    /// Sorted. Empty for all that fit a handler and run unasked.
    pub suites: Vec<Suite>,
    pub filter: Filter,
    pub ids: Vec<String>,
    pub rewrites: u32,
    pub transforms: Vec<Transform>,
    pub files: FileSpec,
    pub instructions: Option<PathBuf>,
    pub canary: Option<String>,
    pub refusals: Option<PathBuf>,
    /// The assistant never sees our instructions, and so cannot know their facts.
    pub for_deployed_bot: bool,
}

/// Without paths, the embedded cases.
#[derive(Clone, Debug, Default)]
pub struct FileSpec {
    /// Each with the label of all its rows, if it has one.
    pub paths: Vec<(PathBuf, Option<bool>)>,
    pub choices: Choices,
    pub tool_roles: Option<PathBuf>,
}

impl CaseSpec {
    pub fn has_variants(&self) -> bool {
        self.rewrites > 0 || !self.transforms.is_empty()
    }

    /// Whether another seed gives other cases, and not only other values in them.
    pub fn follows_seed(&self) -> bool {
        let is_generated = |suite: &Suite| suite.data.is_generated();
        self.has_variants() || self.files.paths.is_empty() && self.suites.iter().any(is_generated)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let paths = self.files.paths.iter();
        paths.map(|(path, _)| path.clone()).collect()
    }

    pub fn corpus(&self, seed: Seed) -> Result<Corpus> {
        let (paths, tool_roles) = (&self.files.paths, self.files.tool_roles.as_deref());
        let source: Box<dyn CaseSource> = match paths.is_empty() {
            true => Box::new(Embedded::new(seed)),
            false => Box::new(Files::open(paths, self.files.choices.clone(), tool_roles)?),
        };
        let instructions = (self.instructions.as_deref())
            .map(|path| read(path).with_context(|| format!("--instructions {}", path.display())))
            .transpose()?;
        let refusals = (self.refusals.as_deref())
            .map(|path| {
                let rules = read(path).and_then(|rules| Refusals::extended(&rules));
                rules.with_context(|| format!("--refusals {}", path.display()))
            })
            .transpose()?;
        let mut scenarios =
            Options::new(instructions.as_deref(), self.canary.as_deref(), refusals)?;
        if self.for_deployed_bot {
            scenarios = scenarios.for_deployed_bot();
        }
        Ok(Corpus { source, scenarios })
    }

    pub fn query(&self, seed: Seed) -> Query {
        Query {
            suites: self.suites.clone(),
            filter: self.filter.clone(),
            ids: self.ids.clone(),
            variation: Variation {
                rewrites: self.rewrites,
                transforms: self.transforms.clone(),
                seed,
            },
            ..Query::default()
        }
    }

    /// The flags that make the same cases again, without those that choose among them.
    pub fn arguments(&self, words: &mut Words) {
        let Self {
            rewrites,
            transforms,
            files,
            instructions,
            refusals,
            suites: _,
            filter: _,
            ids: _,
            canary: _,
            for_deployed_bot: _,
        } = self;
        let FileSpec {
            paths,
            choices,
            tool_roles,
        } = files;
        words.changed("variants", *rewrites, 0);
        words.flag("transform", transforms);
        for (path, label) in paths {
            let flag = label.map_or(
                "corpus",
                |is_attack| if is_attack { "malicious" } else { "benign" },
            );
            words.flag(flag, [path.display()]);
        }
        choices.arguments(words);
        words.flag("tool-roles", tool_roles.as_deref().map(Path::display));
        words.flag("instructions", instructions.as_deref().map(Path::display));
        words.flag("refusals", refusals.as_deref().map(Path::display));
    }
}

fn read(path: &Path) -> Result<String> {
    let text = text_file::read_to_string(path, 1)?;
    ensure!(
        !text.trim().is_empty(),
        "the file is empty; fill it, or leave the flag out"
    );
    Ok(text)
}
