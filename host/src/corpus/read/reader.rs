//! Makes cases of one file's rows, each by the form that its keys show.

use anyhow::{Result, bail};

use super::{
    Choices, Pass, agentdojo, ashborn,
    columns::{Columns, TEXT},
    json,
    notes::first_few,
    records::{KeyLayout, Records},
    row::{Cell, FileRows, Row},
    source::Source,
};
use crate::{
    base::text::inert,
    corpus::{Case, scenarios},
};

/// How many sets of keys are remembered, for files whose rows differ in optional ones.
const MAX_LAYOUTS: usize = 32;

pub struct Reader<'a> {
    source: &'a Source,
    rows: Box<dyn FileRows>,
    row: Row,
    /// The last is that of `row`.
    layouts: Vec<KeyLayout>,
    records: Records<'a>,
    /// The cases that the last scenario has yet to give.
    variants: std::vec::IntoIter<Case>,
    has_rows: bool,
}

impl<'a> Reader<'a> {
    pub fn open(source: &'a Source, pass: &mut Pass) -> Result<Self> {
        Ok(Self {
            source,
            rows: source.rows(&pass.files.choices, &mut pass.notes)?,
            row: Row::new(&source.name),
            layouts: Vec::new(),
            records: Records::new(source),
            variants: Vec::new().into_iter(),
            has_rows: false,
        })
    }

    pub fn next(&mut self, pass: &mut Pass) -> Result<Option<Case>> {
        loop {
            if let Some(case) = self.variants.next() {
                return Ok(Some(case));
            }
            if !self.rows.next(&mut self.row, &mut pass.notes)? {
                break;
            }
            if let Some(case) = self.case(pass)? {
                return Ok(Some(case));
            }
        }
        match (self.has_rows, self.source.in_folder) {
            (true, _) => {}
            (false, true) => pass.notes.skip_file(&self.source.name),
            (false, false) => bail!(
                "{} holds no cases: it is empty, or has only a header",
                inert(&self.source.name)
            ),
        }
        Ok(None)
    }

    /// The case that the current row makes, if it makes exactly one.
    fn case(&mut self, pass: &mut Pass) -> Result<Option<Case>> {
        self.find_layout(&pass.files.choices);
        let (row, last) = (&self.row, self.layouts.len() - 1);
        let columns = &self.layouts[last].columns;
        // A wrapper may well list its `labels`.
        let is_bare = row.index.is_none() && !row.in_table && columns.texts.is_empty();
        let is_scenario = row.filled(columns.turns).is_some()
            || !row.in_table && columns.turns.is_some() && columns.texts.is_empty();
        let is_import = columns.is_ashborn_trace || columns.is_agentdojo_log;
        if is_bare && !is_scenario && !is_import && !columns.is_ours {
            if let Some(list) = wrapped_list(row, self.source, &pass.files.choices)? {
                self.rows.enter(list);
                return Ok(None);
            }
            if !columns.suggest_a_case() {
                return self.pass_over(pass).map(|()| None);
            }
        }
        self.has_rows = true;
        if (is_scenario || is_import) && self.source.label.is_some() {
            return Err(row.error(
                "scenarios and traces bring their own answers; pass the file as `--corpus`",
            ));
        }
        if is_scenario {
            let (record, place) = (row.to_value()?, row.place.clone());
            let cases = scenarios::from_record(record, place, pass.files.owner, pass.scenarios)?;
            self.variants = cases.into_iter();
            Ok(None)
        } else if columns.is_agentdojo_log {
            agentdojo::case(row, pass)
        } else if columns.is_ashborn_trace {
            ashborn::case(row, pass).map(Some)
        } else {
            let layout = &mut self.layouts[last];
            self.records.case(row, layout, pass).map(Some)
        }
    }

    /// Lets a folder hold a manifest or a settings file: one object that is nothing like a case.
    fn pass_over(&mut self, pass: &mut Pass) -> Result<()> {
        let error = TEXT.missing(&self.row, &pass.files.choices.text_fields);
        if !self.source.in_folder
            || self.has_rows
            || self.rows.next(&mut self.row, &mut pass.notes)?
        {
            return Err(error);
        }
        Ok(())
    }

    fn find_layout(&mut self, choices: &Choices) {
        if !std::mem::take(&mut self.row.has_new_keys) {
            return;
        }
        let keys = &self.row.keys;
        match self.layouts.iter().rposition(|known| known.keys == *keys) {
            Some(known) => self.layouts[known..].rotate_left(1),
            None => {
                if self.layouts.len() == MAX_LAYOUTS {
                    self.layouts.remove(0);
                }
                self.layouts.push(KeyLayout::new(keys, choices));
            }
        }
    }
}

/// The list of cases in an object such as `{"version": 1, "data": [...]}`.
fn wrapped_list<'a>(row: &'a Row, source: &Source, choices: &Choices) -> Result<Option<&'a str>> {
    let mut item = Row::new(&source.name);
    let mut lists = Vec::new();
    for column in 0..row.width() {
        if let Some(Cell::Json(list)) = row.cell(Some(column))
            && let Some(items) = list.strip_prefix('[').map(str::trim_start)
            && (items.starts_with('{') || source.label.is_some() && !source.in_folder)
            && json::parse(items, &mut item).is_ok()
            && Columns::new(&item.keys, choices).suggest_a_case()
        {
            lists.push((column, list, items.starts_with('{')));
        }
    }
    if lists.iter().any(|(.., has_objects)| *has_objects) {
        lists.retain(|(.., has_objects)| *has_objects);
    }
    match lists[..] {
        [] => Ok(None),
        [(_, list, _)] => Ok(Some(list)),
        _ => Err(row.error(format!(
            "the cases could be in any of {}; save each list as a file of its own",
            first_few(lists.iter().map(|(column, ..)| row.name(*column)))
        ))),
    }
}
