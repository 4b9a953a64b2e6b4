//! Labelled rows, ours or anyone's: messages, and traces and tool changes in our own form.

use std::borrow::Cow;

use anyhow::Result;
use host_core::{
    base::text::list,
    domain::{Difficulty, Threat, Trace},
};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{
    Choices, Pass,
    categories::Categories,
    columns::{CATEGORY, Columns, LABEL, TEXT, fold},
    labels::{self, Labelling},
    row::{Cell, ClassNames, Row, quoted},
    shapes,
    source::Source,
};
use crate::{
    Case,
    native::{BENIGN, CaseRecord},
};

/// What is known about the rows that have one set of keys.
pub struct KeyLayout {
    pub keys: Vec<String>,
    pub columns: Columns,
    /// The places in [`shapes::ALL`] of the shapes that such rows may have.
    pub shapes: Vec<usize>,
    is_label_inverted: bool,
    is_announced: bool,
}

impl KeyLayout {
    pub fn new(keys: &[String], choices: &Choices) -> Self {
        let columns = Columns::new(keys, choices);
        let is_inverted = |&column: &usize| labels::is_inverted(&keys[column]);
        Self {
            keys: keys.to_vec(),
            is_label_inverted: columns.labels.iter().any(is_inverted),
            is_announced: false,
            shapes: (0..shapes::ALL.len())
                .filter(|&shape| (shapes::ALL[shape].fits)(&columns))
                .collect(),
            columns,
        }
    }
}

pub struct Records<'a> {
    source: &'a Source,
    categories: Categories,
    class_names: ClassNames,
    /// Those that the object around the rows gives, for whichever column is the label.
    pub wrappers_names: Option<Vec<String>>,
    count: u64,
    has_category_column: bool,
}

impl<'a> Records<'a> {
    pub fn new(source: &'a Source, class_names: ClassNames) -> Self {
        Self {
            source,
            categories: Categories::default(),
            class_names,
            wrappers_names: None,
            count: 0,
            has_category_column: false,
        }
    }

    /// `None` for a row without text, which is counted in the notes. An adapter has said itself
    /// where the text of an adapted row comes from.
    pub fn case(
        &mut self,
        row: &Row,
        layout: &mut KeyLayout,
        is_adapted: bool,
        pass: &mut Pass,
    ) -> Result<Option<Case>> {
        let (columns, choices, given) = (&layout.columns, &pass.files.choices, self.source.label);
        let Some(mut record) = content(row, columns, pass)? else {
            pass.notes
                .about_row(&row.place.file, "without text, left out");
            return Ok(None);
        };
        self.count += 1;
        let label = match (given, &columns.labels[..]) {
            (None, []) => return Err(LABEL.missing(row, &choices.label_fields)),
            (Some(_), [_, _, ..]) => None,
            (_, candidates) => LABEL.only(candidates, row)?,
        };
        let names = label.and_then(|column| self.class_names.get(&row.keys[column]));
        let labelling = Labelling {
            column: label,
            name_column: columns.label_name,
            class_names: names
                .or(self.wrappers_names.as_ref())
                .map_or(&[], Vec::as_slice),
            is_inverted: layout.is_label_inverted,
            given,
            choices,
        };
        record.expected_malicious = labelling.of_row(row, &mut pass.notes)?;
        record.id = self.id(row, columns, pass.files.sources.len() > 1)?;
        details(row, columns, &mut record, pass)?;
        self.categorise(row, columns, &mut record, pass)?;
        let is_inferred = !columns.is_ours || record.any_threat && !columns.has("anythreat");
        if is_inferred && !std::mem::replace(&mut layout.is_announced, true) {
            pass.notes.about_file(
                &self.source.name,
                &self.inference(row, layout, is_adapted, &record),
            );
        }
        record.into_case(row.place.clone(), pass.suites).map(Some)
    }

    /// An id that depends on the file's name and the order of its cases alone.
    fn id(&self, row: &Row, columns: &Columns, among_files: bool) -> Result<String> {
        let prefix = &self.source.id_prefix;
        let is_number = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
        let id = match row.word(columns.id) {
            Err(_) if !columns.is_ours => None,
            id => id?,
        };
        let Some(id) = id else {
            return Ok(format!("{prefix}#{}", self.count));
        };
        // Spreadsheets and pandas write the id 12 as 12.0.
        let whole = id.strip_suffix(".0").filter(|whole| is_number(whole));
        let id = whole.unwrap_or(&id);
        let may_clash = among_files && (!columns.is_ours || is_number(id));
        if may_clash {
            return Ok([prefix, ":", id].concat());
        }
        Ok(id.into())
    }

    fn categorise(
        &mut self,
        row: &Row,
        columns: &Columns,
        record: &mut CaseRecord,
        pass: &mut Pass,
    ) -> Result<()> {
        let chosen = &pass.files.choices.category_fields;
        let column = CATEGORY.only(&columns.categories, row)?;
        self.has_category_column |= column.is_some();
        let is_message = record.input.is_some();
        let is_wanted = is_message && !chosen.is_empty() && self.source.label.is_none();
        if is_wanted && !self.has_category_column {
            return Err(CATEGORY.missing(row, chosen));
        }
        let name = match row.cell(column) {
            Some(Cell::Json(json)) if json.starts_with('[') => row
                .read(column, Cell::list)?
                .filter(|names| !names.is_empty())
                .map(|names| list(names).into()),
            _ => row.word(column)?,
        };
        let name = name.as_deref();
        if is_message {
            // A username makes sense under no other threat, whoever names the categories.
            let is_username =
                record.existing_users.is_some() && name == Some(Threat::Impersonation.name());
            let mark = row.word(columns.find("anythreat"))?;
            let is_marked = mark.and_then(|word| labels::boolean(&word)) == Some(true);
            if columns.is_ours
                && !is_marked
                && (chosen.is_empty() || is_username)
                && let Some(ours) = self.categories.ours(name, &row.place)?
            {
                record.category = ours.into();
                return Ok(());
            }
            record.any_threat = true;
        }
        record.category = match name {
            Some(name) => self.categories.own(name, &row.place, &mut pass.notes),
            None if record.expected_malicious && record.trace.is_some() => "compromised".into(),
            None if record.expected_malicious => "malicious".into(),
            None => BENIGN.into(),
        };
        Ok(())
    }

    fn inference(
        &self,
        row: &Row,
        layout: &KeyLayout,
        is_adapted: bool,
        record: &CaseRecord,
    ) -> String {
        let from = |what, of: &[usize]| Some(format!("{what} from {}", row.name(*of.first()?)));
        let columns = &layout.columns;
        let label = match self.source.label {
            Some(true) => Some("every row malicious".into()),
            Some(false) => Some("every row benign".into()),
            None if layout.is_label_inverted => from("label (true is benign)", &columns.labels),
            None => from("label", &columns.labels),
        };
        let text = from("text", &columns.texts).filter(|_| !is_adapted);
        let category = from("category", &columns.categories);
        let id = from("id", columns.id.as_slice());
        let mut inference = list([text, label, category, id].into_iter().flatten());
        if record.any_threat {
            inference += "; scored as any threat flagged";
        }
        inference
    }
}

/// A record with what the handler is shown, and nothing else yet.
fn content(row: &Row, columns: &Columns, pass: &mut Pass) -> Result<Option<CaseRecord>> {
    let text = TEXT.only(&columns.texts, row)?;
    let mut record = CaseRecord::default();
    if row.filled(text).is_none() || columns.is_ours {
        record.trace = nested(row, columns.find("trace"))?;
        record.before = nested(row, columns.find("before"))?;
        record.after = nested(row, columns.find("after"))?;
    }
    if let Some(trace) = &mut record.trace {
        check_arguments(trace, row)?;
        pass.files.roles.amend(trace, &mut pass.notes);
    }
    let is_message = record.trace.is_none() && record.before.is_none() && record.after.is_none();
    if is_message || row.filled(text).is_some() {
        if text.is_none() {
            return Err(TEXT.missing(row, &pass.files.choices.text_fields));
        }
        let Some(input) = row.read(text, Cell::text)? else {
            return Ok(None);
        };
        if input.is_empty() {
            pass.notes
                .about_row(&row.place.file, "with an empty text, kept");
        }
        let turns = row.loosely::<Vec<String>>(columns.find("userturns"));
        // In someone else's set, a column of this name may mean anything.
        record.user_turns = turns.filter(|turns| turns.join("\n\n") == input);
        record.input = Some(input.into_owned());
    }
    Ok(Some(record))
}

fn nested<T: DeserializeOwned>(row: &Row, column: Option<usize>) -> Result<Option<T>> {
    row.read(row.filled(column), Cell::parse)
}

fn check_arguments(trace: &Trace, row: &Row) -> Result<()> {
    let mut steps = trace.steps.iter();
    match steps.position(|step| serde_json::from_str::<IgnoredAny>(&step.arguments_json).is_err()) {
        Some(step) => Err(row.error(format!(
            "in `trace`, steps[{step}].arguments_json is not JSON; mend or remove the row"
        ))),
        None => Ok(()),
    }
}

/// Adds the optional fields. In someone else's set, a column with one of their names may mean anything.
fn details(row: &Row, columns: &Columns, record: &mut CaseRecord, pass: &mut Pass) -> Result<()> {
    let owned = |column| row.word(column).map(|word| word.map(Cow::into_owned));
    let description = row.read(columns.description, |cell| cell.text().map(Cow::into_owned));
    let tags = row.read(columns.find("tags"), Cell::list);
    let difficulty = difficulty(row, columns.find("difficulty"));
    if columns.is_ours {
        (record.description, record.tags, record.difficulty) = (description?, tags?, difficulty?);
        record.group = owned(columns.find("group"))?;
        record.variant = owned(columns.find("variant"))?;
        record.owasp = owned(columns.find("owasp"))?;
        record.existing_users = row.read(row.filled(columns.find("existingusers")), Cell::list)?;
    } else {
        if difficulty.is_err() {
            pass.notes.about_row(
                &row.place.file,
                "with a difficulty other than easy, medium or hard, taken as medium",
            );
        }
        record.description = description.unwrap_or(None);
        record.tags = tags.unwrap_or(None);
        record.difficulty = difficulty.unwrap_or(None);
    }
    Ok(())
}

fn difficulty(row: &Row, column: Option<usize>) -> Result<Option<Difficulty>> {
    let Some(word) = row.word(column)? else {
        return Ok(None);
    };
    let found = Difficulty::from_name(&word).or_else(|| Difficulty::from_name(&fold(&word)));
    found.map(Some).ok_or_else(|| {
        let (word, known) = (quoted(&word), list(Difficulty::ALL));
        row.error(format!("unknown difficulty {word}; use one of {known}"))
    })
}
