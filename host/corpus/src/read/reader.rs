//! Goes through the files and their rows, and keeps what one reading of them has learned.

use std::{
    collections::{HashMap, VecDeque},
    iter, mem,
    sync::Arc,
};

use anyhow::{Error, Result, bail, ensure};
use host_core::base::{lock, text::inert};
use host_scenario::Options;
use host_score::suites::Suite;

use super::{
    Columns, FileRows, Files, Notes, Row, Source, TEXT, records::Records, shapes::Shapes, wrapper,
};
use crate::{Case, Cases};

/// How many sets of keys are remembered, for files whose rows differ in optional ones.
const MAX_LAYOUTS: usize = 32;

pub struct Reader<'a> {
    pub files: &'a Files,
    /// Those that classifications are wanted for.
    pub suites: &'a [Suite],
    pub scenarios: &'a Options,
    pub all: AllFiles,
    pub file: OneFile,
}

#[derive(Default)]
pub struct AllFiles {
    pub notes: Notes,
    /// How many AgentDojo logs have had each id.
    pub log_ids: HashMap<String, usize>,
    pub has_used_rows: bool,
    pub has_used_earlier_tools: bool,
    pub has_used_system: bool,
    pub made: VecDeque<Case>,
    has_cases: bool,
    opened: usize,
}

#[derive(Default)]
pub struct OneFile {
    pub records: Records,
    pub shapes: Shapes,
    /// The path to the list in the last row whose items are the next rows.
    pub within: Option<Vec<String>>,
    /// The last is that of the latest row.
    layouts: Vec<Arc<Columns>>,
    has_rows: bool,
    /// Why the file's only row is no case. In a folder that makes it a manifest or a settings file.
    stray: Option<Error>,
}

pub fn cases<'a>(files: &'a Files, suites: &'a [Suite], scenarios: &'a Options) -> Cases<'a> {
    let ((all, file), mut open, mut has_ended) = (Default::default(), None, false);
    let mut reader = Reader {
        files,
        suites,
        scenarios,
        all,
        file,
    };
    reader.all.notes.skipped_files.clone_from(&files.skipped);
    Box::new(iter::from_fn(move || {
        let item = (!mem::replace(&mut has_ended, true)).then(|| reader.next(&mut open))?;
        has_ended = !matches!(item, Ok(Some(_)));
        item.transpose()
    }))
}

impl<'a> Reader<'a> {
    pub fn source(&self) -> &'a Source {
        &self.files.sources[self.all.opened - 1]
    }

    /// Counts a row in the notes. `what` goes on from "3 rows".
    pub fn count(&mut self, what: &str) {
        self.all.notes.about_row(&self.source().name, what);
    }

    pub fn note(&mut self, text: &str) {
        self.all.notes.about_file(&self.source().name, text);
    }

    fn next(&mut self, open: &mut Option<(Box<dyn FileRows>, Row)>) -> Result<Option<Case>> {
        while self.all.made.is_empty() {
            if let Some((rows, row)) = open {
                if !rows.next(row, &mut self.all.notes)? {
                    rows.window().note_encoding(&mut self.all.notes);
                    *open = self.close().map(|()| None)?;
                } else if let Some(path) = self.read(row).map(|()| self.file.within.take())? {
                    self.file.records.wrappers_names = wrapper::class_names(row);
                    rows.enter(&path)?;
                }
            } else if self.all.opened < self.files.sources.len() {
                (self.all.opened, self.file) = (self.all.opened + 1, OneFile::default());
                *open = Some((self.open()?, Row::new(&self.source().name)));
            } else {
                return self.finish().map(|()| None);
            }
        }
        self.all.has_cases = true;
        Ok(self.all.made.pop_front())
    }

    pub fn read(&mut self, row: &mut Row) -> Result<()> {
        self.file.stray.take().map_or(Ok(()), Err)?;
        let (source, choices) = (self.source(), &self.files.choices);
        choices.add_columns(row)?;
        self.lay_out(row);
        let (is_first, columns) = (!self.file.has_rows, &row.columns);
        self.file.has_rows = true;
        if self.read_shapes(row)? {
            return Ok(());
        }
        // A wrapper may well list its `labels`.
        if row.is_outermost() && columns.texts.is_empty() && !columns.is_ours {
            self.file.within = wrapper::path_to_cases(row, source, choices)?;
            let is_case = columns.suggest_content() || !columns.labels.is_empty();
            if self.file.within.is_none() && source.in_folder && is_first && !is_case {
                self.file.stray = Some(TEXT.missing(row, &choices.text_fields));
            }
            if self.file.within.is_some() || self.file.stray.is_some() {
                self.file.has_rows = !is_first;
                return Ok(());
            }
        }
        self.read_flat(row)
    }

    pub fn lay_out(&mut self, row: &mut Row) {
        if mem::take(&mut row.has_new_keys) {
            let known = &mut self.file.layouts;
            let at = known.iter().rposition(|known| known.keys == row.keys);
            let new = || Columns::new(&row.keys, &self.files.choices).into();
            row.columns = at.map_or_else(new, |at| known.remove(at));
            known.drain(..known.len().saturating_sub(MAX_LAYOUTS));
            known.push(row.columns.clone());
        }
    }

    /// After a file's last row.
    fn close(&mut self) -> Result<()> {
        self.close_shapes()?;
        let (source, name) = (self.source(), inert(&self.source().name));
        match (self.file.has_rows, source.in_folder) {
            (true, _) => return self.file.records.close(),
            (false, true) => self.all.notes.skipped_files.push(source.name.to_string()),
            _ => bail!("{name} holds no cases: it is empty, or has only a header"),
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let (all, choices) = (&self.all, &self.files.choices);
        if choices.rows.is_some() && !all.has_used_rows {
            bail!(
                "`--rows` picks a list in JSON or YAML, or a sheet, and these files have neither; leave it out"
            );
        } else if choices.tools_before.is_some() && !all.has_used_earlier_tools {
            bail!(
                "`--tools-before` needs a later dump of the tools as `--benign` or `--malicious`"
            );
        } else if !choices.system_fields.is_empty() && !all.has_used_system {
            bail!(
                "no text has a system prompt in the column that `--system-field` names; correct it"
            );
        }
        let notes = all.notes.lines();
        ensure!(
            all.has_cases,
            "the files hold no cases: {}",
            notes.join("; ")
        );
        *lock(&self.files.notes) = notes;
        Ok(())
    }
}
