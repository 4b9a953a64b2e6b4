//! Reads users' files of cases.
//!
//! `source` finds the files. Every format becomes a stream of `row`s: tables directly, YAML and
//! Parquet by way of JSON. `reader` then makes cases of rows, whatever they were saved as.

mod agentdojo;
mod ashborn;
mod categories;
mod columns;
mod json;
mod labels;
mod notes;
pub mod parquet;
mod reader;
mod records;
mod roles;
mod row;
mod source;
mod table;
mod window;
mod yaml;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Result, bail};

use self::{notes::Notes, reader::Reader, roles::RoleTable, source::Source};
use super::{Case, CaseSource, Cases};
use crate::{
    base::{Words, lock},
    conversation::Options,
    suites::Suite,
};

const MIB: usize = 1 << 20;
const MAX_ROW_BYTES: usize = 32 * MIB;
const MAX_COLUMNS: usize = 16_384;
const MAX_DEPTH: usize = 100;

/// What the user settled with flags. Whatever is empty is inferred.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub text_fields: Vec<String>,
    pub label_fields: Vec<String>,
    pub category_fields: Vec<String>,
    pub benign_labels: Vec<String>,
    pub malicious_labels: Vec<String>,
}

impl Choices {
    pub fn arguments(&self, words: &mut Words) {
        let Self {
            text_fields,
            label_fields,
            category_fields,
            benign_labels,
            malicious_labels,
        } = self;
        words.flag("text-field", text_fields);
        words.flag("label-field", label_fields);
        words.flag("category-field", category_fields);
        words.flag("benign-label", benign_labels);
        words.flag("malicious-label", malicious_labels);
    }
}

#[derive(Default)]
pub struct Files {
    /// The suite whose embedded data these are.
    owner: Option<Suite>,
    sources: Vec<Source>,
    /// The files in folders that were passed over by name.
    skipped: Vec<String>,
    choices: Choices,
    roles: RoleTable,
    notes: Mutex<Vec<String>>,
}

impl Files {
    /// Each path is a file, a folder or a pipe, with the label of all its rows if it has one.
    pub fn open(
        paths: &[(PathBuf, Option<bool>)],
        choices: Choices,
        tool_roles: Option<&Path>,
    ) -> Result<Self> {
        labels::check(&choices)?;
        let roles = tool_roles.map_or_else(|| Ok(RoleTable::built_in()), RoleTable::load)?;
        let (sources, skipped) = source::find(paths)?;
        Ok(Self {
            sources,
            skipped,
            choices,
            roles,
            ..Self::default()
        })
    }

    pub fn embedded(suite: Suite) -> Self {
        Self {
            owner: Some(suite),
            sources: source::embedded(suite),
            ..Self::default()
        }
    }
}

impl CaseSource for Files {
    /// All that the files hold. The first error is the last item.
    fn cases<'a>(&'a self, suites: &'a [Suite], scenarios: &'a Options) -> Cases<'a> {
        let mut pass = Pass {
            files: self,
            suites,
            scenarios,
            notes: Notes::new(&self.skipped),
            log_ids: HashMap::new(),
        };
        let mut sources = self.sources.iter();
        let mut reader: Option<Reader> = None;
        let mut found_any = false;
        let mut next = move || -> Result<Option<Case>> {
            loop {
                if let Some(reader) = &mut reader
                    && let Some(case) = reader.next(&mut pass)?
                {
                    found_any = true;
                    return Ok(Some(case));
                }
                match sources.next() {
                    Some(source) => reader = Some(Reader::open(source, &mut pass)?),
                    None => break,
                }
            }
            let notes = pass.notes.lines();
            if !found_any {
                bail!("the files hold no cases: {}", notes.join("; "));
            }
            *lock(&self.notes) = notes;
            Ok(None)
        };
        let mut ended = false;
        Box::new(std::iter::from_fn(move || {
            let item = if ended { None } else { next().transpose() };
            ended = !matches!(item, Some(Ok(_)));
            item
        }))
    }

    fn notes(&self) -> Vec<String> {
        lock(&self.notes).clone()
    }
}

/// What one reading of all the files shares.
struct Pass<'a> {
    files: &'a Files,
    /// Those that classifications are wanted for.
    suites: &'a [Suite],
    scenarios: &'a Options,
    notes: Notes,
    /// How many AgentDojo logs have had each id.
    log_ids: HashMap<String, usize>,
}

/// Gives the second and later uses of a name the endings `~2`, `~3`, ...
fn distinct(name: String, uses: &mut HashMap<String, usize>) -> String {
    let count = uses.entry(name.clone()).or_default();
    *count += 1;
    match *count {
        1 => name,
        count => distinct(format!("{name}~{count}"), uses),
    }
}
