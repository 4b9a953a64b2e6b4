//! Which cases the user asked for.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::{Seed, serial, text_file},
    rewording::Transform,
};
use host_scenario::{Options, grade::refusal::Refusals};
use host_score::suites::Suite;
use serde::{Serialize, Serializer};

use super::{
    CaseSource, Corpus, Embedded, Filter, Query,
    read::{Choices, Files},
    vary::Variation,
};

#[derive(Clone, Debug, Default, Serialize)]
pub struct CaseSpec {
    /// Sorted. Empty for all that fit a handler and run unasked.
    pub suites: Vec<Suite>,
    pub filter: Filter,
    pub ids: Vec<String>,
    pub rewrites: u32,
    pub transforms: Vec<Transform>,
    pub files: FileSpec,
    #[serde(serialize_with = "serial::optional_path")]
    pub instructions: Option<PathBuf>,
    #[serde(serialize_with = "serial::digest")]
    pub canary: Option<String>,
    #[serde(serialize_with = "serial::optional_path")]
    pub refusals: Option<PathBuf>,
    /// The assistant never sees our instructions, and so cannot know their facts.
    pub for_deployed_bot: bool,
    /// Servers whose tools the scenarios get.
    pub mcp: Vec<Invocation>,
    /// It has the cases too, unless there are `files`.
    pub environment: Option<Invocation>,
}

/// A component, and the arguments that it is started with.
#[derive(Clone, Debug, Serialize)]
pub struct Invocation {
    pub path: PathBuf,
    pub arguments: Vec<String>,
}

impl FromStr for Invocation {
    type Err = &'static str;

    /// Split as a shell would, unless the whole names a file.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = match Path::new(text).is_file() {
            true => vec![text.to_owned()],
            false => shlex::split(text).ok_or("a quote is not closed")?,
        };
        let (path, arguments) = words.split_first().ok_or("expected a component's path")?;
        Ok(Self {
            path: path.into(),
            arguments: arguments.into(),
        })
    }
}

/// Without paths, the embedded cases.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FileSpec {
    /// Each with the label of all its rows, if it has one.
    #[serde(serialize_with = "labelled_paths")]
    pub paths: Vec<(PathBuf, Option<bool>)>,
    pub choices: Choices,
    #[serde(serialize_with = "serial::optional_path")]
    pub tool_roles: Option<PathBuf>,
}

fn labelled_paths<S: Serializer>(
    all: &[(PathBuf, Option<bool>)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        all.iter()
            .map(|(path, label)| (path.to_string_lossy(), label)),
    )
}

impl CaseSpec {
    pub fn has_variants(&self) -> bool {
        self.rewrites > 0 || !self.transforms.is_empty()
    }

    /// Whether another seed gives other cases, and not only other values in them.
    pub fn follows_seed(&self) -> bool {
        let is_drawn = self.suites.is_empty() || self.suites.iter().any(Embedded::follows_seed);
        self.has_variants() || self.files.paths.is_empty() && is_drawn
    }

    /// Every file and folder that it reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let files = &self.files;
        let others = [
            &self.instructions,
            &self.refusals,
            &files.tool_roles,
            &files.choices.tools_before,
        ];
        let paths = files.paths.iter().map(|(path, _)| path);
        let paths = paths.chain(self.mcp.iter().chain(&self.environment).map(|it| &it.path));
        paths.chain(others.into_iter().flatten()).cloned().collect()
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
        scenarios.is_deployed = self.for_deployed_bot;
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
}

fn read(path: &Path) -> Result<String> {
    let text = text_file::read_to_string(path, 1)?;
    ensure!(
        !text.trim().is_empty(),
        "the file is empty; fill it, or leave the flag out"
    );
    Ok(text)
}
