//! Reads users' files of cases.
//!
//! `source` finds the files. Every `format` becomes a stream of `row`s: tables and JSON directly, the
//! others by way of those. `reader` then makes cases of rows, whatever they were saved as, and
//! `shapes` flatten those that are nested.

mod categories;
mod columns;
pub mod converter;
mod format;
mod json;
mod json_walk;
mod labels;
mod notes;
mod packed;
mod parquet;
mod paths;
mod reader;
mod records;
mod roles;
mod row;
mod shapes;
mod source;
mod table;
mod window;
mod workbook;
mod wrapper;
mod yaml;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Result, bail, ensure};

pub use self::paths::Template;
use host_core::base::{lock, serial};
use host_scenario::Options;
use host_score::suites::Suite;

use self::{notes::Notes, reader::Reader, roles::RoleTable, shapes::EarlierTools, source::Source};
use super::{Case, CaseSource, Cases};

const MIB: usize = 1 << 20;
const MAX_ROW_BYTES: usize = 32 * MIB;
const MAX_COLUMNS: usize = 16_384;
const MAX_DEPTH: usize = 100;

/// What the user settled with flags. Whatever is empty is inferred.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Choices {
    pub text_fields: Vec<String>,
    pub label_fields: Vec<String>,
    pub category_fields: Vec<String>,
    pub benign_labels: Vec<String>,
    pub malicious_labels: Vec<String>,
    pub template: Option<Template>,
    /// The path to the list of cases in an object, or a workbook's sheet.
    pub rows: Option<String>,
    /// An earlier dump of an MCP server's tools.
    #[serde(serialize_with = "serial::optional_path")]
    pub tools_before: Option<PathBuf>,
}

#[derive(Default)]
pub struct Files {
    /// The suite whose embedded data these are.
    owner: Option<Suite>,
    sources: Vec<Source>,
    /// The files in folders that were passed over by name.
    skipped: Vec<String>,
    choices: Choices,
    /// For the rows that adapters make, whose text is always `text`.
    flat_choices: Choices,
    earlier_tools: Option<EarlierTools>,
    roles: RoleTable,
    notes: Mutex<Vec<String>>,
}

impl Files {
    /// Each path is a file, a folder or a pipe, with the label of all its rows if it has one.
    pub fn open(
        paths: &[(PathBuf, Option<bool>)],
        mut choices: Choices,
        tool_roles: Option<&Path>,
    ) -> Result<Self> {
        labels::check(&choices)?;
        let roles = tool_roles.map_or_else(|| Ok(RoleTable::built_in()), RoleTable::load)?;
        let (sources, skipped) = source::find(paths)?;
        let flat_choices = Choices {
            text_fields: Vec::new(),
            ..choices.clone()
        };
        if choices.template.is_some() {
            choices.text_fields = vec![paths::TEMPLATE_COLUMN.into()];
        }
        Ok(Self {
            flat_choices,
            earlier_tools: (choices.tools_before.as_deref().map(EarlierTools::load)).transpose()?,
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
            notes: Notes::default(),
            log_ids: HashMap::new(),
            has_used_rows: false,
            has_used_earlier_tools: false,
        };
        for file in &self.skipped {
            pass.notes.skip_file(file);
        }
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
            ensure!(
                pass.has_used_rows || self.choices.rows.is_none(),
                "`--rows` picks a list in JSON or YAML, or a sheet, and these files have neither; leave it out"
            );
            ensure!(
                pass.has_used_earlier_tools || self.earlier_tools.is_none(),
                "`--tools-before` needs a later dump of the tools as `--benign` or `--malicious`"
            );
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
pub struct Pass<'a> {
    files: &'a Files,
    /// Those that classifications are wanted for.
    suites: &'a [Suite],
    scenarios: &'a Options,
    notes: Notes,
    /// How many AgentDojo logs have had each id.
    log_ids: HashMap<String, usize>,
    has_used_rows: bool,
    has_used_earlier_tools: bool,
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
