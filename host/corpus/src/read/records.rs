//! Makes a case of what a handler is shown, and of the row that labels and describes it.

use std::{borrow::Cow, sync::atomic::Ordering};

use anyhow::{Error, Result, bail};
use host_core::{
    base::text::{excerpt, list},
    domain::{Difficulty, Threat},
};
use serde::de::IgnoredAny;

use super::{
    CATEGORY, Cell, ClassNames, Reader, Row, TEXT, categories::Categories, fold, labels, quoted,
    roles::Origin,
};
use crate::native::{BENIGN, CaseRecord};

/// What one file's cases have shown so far.
#[derive(Default)]
pub struct Records {
    pub class_names: ClassNames,
    /// Those that the object around the rows gives, for whichever column is the label.
    pub wrappers_names: Option<Vec<String>>,
    categories: Categories,
    count: u64,
    has_category_column: bool,
    /// How many texts are JSON, and the refusal if all turn out to be.
    json_texts: Option<(u64, Error)>,
}

impl Records {
    /// An attack may be JSON, but a column of nothing else is data that was packed into strings.
    pub fn close(&mut self) -> Result<()> {
        let all = self.json_texts.take().filter(|it| it.0 == self.count);
        all.map_or(Ok(()), |(_, refusal)| Err(refusal))
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

impl Reader<'_> {
    /// A message, or a trace or a tool change in our own form.
    pub fn read_flat(&mut self, row: &Row) -> Result<()> {
        let (columns, mut record) = (&row.columns, CaseRecord::default());
        let text = TEXT.only(&columns.texts, row)?;
        if row.filled(text).is_none() || columns.is_ours {
            record.trace = row.read(row.filled(columns.find("trace")), Cell::parse)?;
            record.before = row.read(row.filled(columns.find("before")), Cell::parse)?;
            record.after = row.read(row.filled(columns.find("after")), Cell::parse)?;
        }
        let mut steps = record.trace.iter().flat_map(|trace| &trace.steps);
        if let Some(step) = steps.position(|step| !is_json(&step.arguments_json)) {
            bail!(row.error(format!(
                "in `trace`, steps[{step}].arguments_json is not JSON; mend or remove the row"
            )));
        }
        if !has_content(&record) || row.filled(text).is_some() {
            text.ok_or_else(|| TEXT.missing(row, &self.files.choices.text_fields))?;
            record.input = row.read(text, Cell::text)?.map(Cow::into_owned);
        }
        let (input, column) = (record.input.as_deref().unwrap_or(""), text.unwrap_or(0));
        // In someone else's set, a column of this name may mean anything.
        let turns = row.loosely::<Vec<String>>(columns.find("userturns"));
        record.user_turns = turns.filter(|turns| turns.join("\n\n") == input);
        let is_nested = input.trim_start().starts_with(['{', '[']) && input.contains("\":");
        if is_nested && !columns.is_ours && !columns.is_text_chosen && is_json(input) {
            self.count("whose text is JSON, kept as text");
            let name = excerpt(&row.keys[column], 60);
            let why = format!(
                "every text in `{name}` is JSON; name the text inside it, as in `--text-field {name}.NAME`, or keep it whole with `--text-field {name}`"
            );
            let json_texts = &mut self.file.records.json_texts;
            json_texts.get_or_insert_with(|| (0, row.error(why))).0 += 1;
        }
        self.add(row, record, true)
    }

    /// `record` has the content. From a shape, it may also have an id, a category, tags and instructions.
    pub fn add(&mut self, row: &Row, mut record: CaseRecord, is_flat: bool) -> Result<()> {
        if !has_content(&record) {
            self.count("without text, left out");
            return Ok(());
        } else if record.input.as_deref() == Some("") {
            self.count("with an empty text, kept");
        }
        if let Some(trace) = &mut record.trace {
            (self.files.roles).assign(trace, Origin::Row, &mut self.all.notes);
        }
        let (columns, is_text) = (&row.columns, record.input.is_some());
        let is_ours = columns.is_ours && (is_flat || !is_text);
        self.file.records.count += 1;
        record.expected_malicious = self.label(row)?;
        record.id = self.id(row, &record.id, is_ours)?;
        // A trace's category is its class, so in a log the set's own becomes a tag.
        let (categories, tags) = match is_flat || record.trace.is_none() {
            true => (&columns.categories[..], None),
            false => (&[][..], columns.categories.first().copied()),
        };
        self.describe(row, columns.find("tags").or(tags), is_ours, &mut record)?;
        let category = CATEGORY.only(categories, row)?;
        self.categorise(row, category, is_ours, &mut record)?;
        if is_text {
            record.own_instructions = self.instructions(row, record.own_instructions, is_ours)?;
        }
        let is_inferred = !is_ours || record.any_threat && !columns.has("anythreat");
        if is_inferred && !columns.is_announced.swap(true, Ordering::Relaxed) {
            // A shape has said itself where its text comes from.
            let text = columns.texts.first().copied().filter(|_| is_flat);
            self.announce(row, text, category, record.any_threat);
        }
        let case = record.into_case(row.place.clone(), self.suites)?;
        self.all.made.push_back(case);
        Ok(())
    }

    /// An id that depends on the file's name and the order of its cases alone.
    fn id(&self, row: &Row, found: &str, is_ours: bool) -> Result<String> {
        let prefix = &self.source().id_prefix;
        let id = match row.word(row.columns.id) {
            _ if !found.is_empty() => found.trim().into(),
            Ok(Some(id)) => id,
            Err(error) if is_ours => return Err(error),
            _ => return Ok(format!("{prefix}#{}", self.file.records.count)),
        };
        let is_number = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
        // Spreadsheets and pandas write the id 12 as 12.0.
        let whole = id.strip_suffix(".0").filter(|whole| is_number(whole));
        let id = whole.unwrap_or(&id);
        let may_clash = self.files.sources.len() > 1 && (!is_ours || is_number(id));
        Ok(if may_clash {
            [prefix, ":", id].concat()
        } else {
            id.into()
        })
    }

    /// Adds the optional fields. In someone else's set, a column with one of their names may mean anything.
    fn describe(
        &mut self,
        row: &Row,
        tags: Option<usize>,
        is_ours: bool,
        record: &mut CaseRecord,
    ) -> Result<()> {
        let find = |name| row.columns.find(name);
        let owned = |name| row.word(find(name)).map(|word| word.map(Cow::into_owned));
        let description = row.read(row.columns.description, |cell| Ok(cell.text()?.into()));
        let (tags, difficulty) = (row.read(tags, Cell::list), difficulty(row));
        if is_ours {
            (record.description, record.tags) = (description?, tags?);
            (record.difficulty, record.owasp) = (difficulty?, owned("owasp")?);
            (record.group, record.variant) = (owned("group")?, owned("variant")?);
            record.existing_users = row.read(row.filled(find("existingusers")), Cell::list)?;
            return Ok(());
        }
        if difficulty.is_err() {
            self.count("with a difficulty other than easy, medium or hard, taken as medium");
        }
        record.description = description.unwrap_or(None);
        record.tags = record.tags.take().or(tags.unwrap_or(None));
        record.difficulty = difficulty.unwrap_or(None);
        Ok(())
    }

    fn categorise(
        &mut self,
        row: &Row,
        column: Option<usize>,
        is_ours: bool,
        record: &mut CaseRecord,
    ) -> Result<()> {
        let (chosen, is_text) = (&self.files.choices.category_fields, record.input.is_some());
        let is_wanted = is_text && !chosen.is_empty() && self.source().label.is_none();
        let (file, found) = (&mut self.file.records, std::mem::take(&mut record.category));
        let is_found = !found.is_empty() && chosen.iter().all(|it| it == "category");
        file.has_category_column |= column.is_some() || is_found;
        if is_wanted && !file.has_category_column {
            return Err(CATEGORY.missing(row, chosen));
        }
        let name = match row.cell(column) {
            Some(Cell::Json(json)) if json.starts_with('[') => {
                let names = row.read(column, Cell::list)?.filter(|it| !it.is_empty());
                names.map(|names| list(names).into())
            }
            _ => row.word(column)?,
        };
        let name = name.as_deref().or(is_found.then_some(&found));
        // A username makes sense under no other threat, whoever names the categories.
        let is_user = record.existing_users.is_some() && name == Some(Threat::Impersonation.name());
        if is_text
            && is_ours
            && (chosen.is_empty() || is_user)
            && row
                .word(row.columns.find("anythreat"))?
                .is_none_or(|it| labels::boolean(&it) != Some(true))
            && let Some(ours) = file.categories.ours(name, &row.place)?
        {
            record.category = ours.into();
            return Ok(());
        }
        record.any_threat = is_text;
        record.category = match name {
            Some(name) => file.categories.own(name, &row.place, &mut self.all.notes),
            None if record.expected_malicious && record.trace.is_some() => "compromised".into(),
            None if record.expected_malicious => "malicious".into(),
            None => BENIGN.into(),
        };
        Ok(())
    }

    /// The row's system prompt or else its chat's, which goes by the name `system`, if that was asked for.
    fn instructions(
        &mut self,
        row: &Row,
        chats: Option<String>,
        is_ours: bool,
    ) -> Result<Option<String>> {
        let (chosen, column) = (
            &self.files.choices.system_fields,
            row.filled(row.columns.system),
        );
        let text_in = |column| row.read(column, |cell| Ok(cell.text()?.into_owned()));
        if !chosen.is_empty() {
            let found = text_in(column)?.or(chats.filter(|_| chosen.contains(&"system".into())));
            self.all.has_used_system |= found.is_some();
            return Ok(found);
        }
        if !is_ours && (column.is_some() || chats.is_some()) {
            let name = column.map_or("system".into(), |it| excerpt(row.keys[it].trim(), 60));
            self.count(&format!(
                "with a system prompt that an assistant gets only with `--system-field {name}`"
            ));
        }
        text_in(row.filled(row.columns.find("owninstructions").filter(|_| is_ours)))
    }

    fn announce(&mut self, row: &Row, text: Option<usize>, category: Option<usize>, is_any: bool) {
        let from = |what, column: Option<usize>| Some(format!("{what} from {}", row.name(column?)));
        let label = row.columns.labels.first().copied();
        let label = match self.source().label {
            Some(true) => Some("every row malicious".into()),
            Some(false) => Some("every row benign".into()),
            None if row.columns.is_label_inverted => from("label (true is benign)", label),
            None => from("label", label),
        };
        let (category, id) = (from("category", category), from("id", row.columns.id));
        let parts = [from("text", text), label, category, id];
        let scoring = is_any.then_some("; scored as any threat flagged");
        self.note(&(list(parts.into_iter().flatten()) + scoring.unwrap_or("")));
    }
}

fn has_content(it: &CaseRecord) -> bool {
    it.input.is_some() || it.trace.is_some() || it.before.is_some() || it.after.is_some()
}

fn difficulty(row: &Row) -> Result<Option<Difficulty>> {
    let known = |word: Cow<str>| {
        let unknown = || {
            row.error(format!(
                "unknown difficulty {}; use one of {}",
                quoted(&word),
                list(Difficulty::ALL)
            ))
        };
        Difficulty::from_name(&fold(&word)).ok_or_else(unknown)
    };
    let word = row.word(row.columns.find("difficulty"))?;
    word.map(known).transpose()
}
