//! Reads users' files of cases.
//!
//! `source` finds the files. Every `format` becomes a stream of `row`s: tables and JSON directly, the
//! others by way of those. The `reader` then makes cases of rows, whatever they were saved as: of
//! flat ones in `records`, and of nested ones by their `shapes`.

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
mod values;
mod window;
mod workbook;
mod wrapper;
pub mod yaml;

use std::{
    collections::HashMap,
    io::Read,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::Result;

pub use self::{columns::fold, paths::Template};
use host_core::base::{lock, serial};
use host_scenario::Options;
use host_score::suites::Suite;

use self::{
    columns::{
        CATEGORY, Columns, LABEL, TEXT, header_likeness, is_listed, is_same_name, is_text_name,
    },
    notes::{Notes, first_few},
    reader::Reader,
    roles::RoleTable,
    row::{Cell, ClassNames, FileRows, Row, quoted, without_position},
    shapes::EarlierTools,
    source::Source,
    values::{as_text, descend, field, items, keyword, member, object, unpacked},
    window::Window,
};
use super::{CaseSource, Cases};

const MIB: usize = 1 << 20;
const MAX_ROW_BYTES: usize = 32 * MIB;
const MAX_COLUMNS: usize = 16_384;
const MAX_DEPTH: usize = 100;

type Stream = Box<dyn Read + Send>;

/// What the user settled with flags. Whatever is empty is inferred.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Choices {
    pub text_fields: Vec<String>,
    pub label_fields: Vec<String>,
    pub category_fields: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub system_fields: Vec<String>,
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
        if choices.template.is_some() {
            choices.text_fields = vec![paths::TEMPLATE_COLUMN.into()];
        }
        Ok(Self {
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
        reader::cases(self, suites, scenarios)
    }

    fn notes(&self) -> Vec<String> {
        lock(&self.notes).clone()
    }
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
