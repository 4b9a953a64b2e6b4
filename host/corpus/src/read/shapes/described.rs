//! The one reader of the shapes that `shapes.yaml` describes.

use anyhow::{Result, bail};
use host_core::base::{Fingerprint, text::list};
use serde_json::{Value, json};

use super::{Shape, groups::Piece, holds, messages, spans};
use crate::native::CaseRecord;
use crate::read::{
    Cell, Reader, Row, as_text, descend, field, first_few, is_same_name, is_text_name, items,
    member, quoted, unpacked,
};

impl Reader<'_> {
    /// Only the columns that the paths name are parsed.
    pub(super) fn get(&self, row: &Row, paths: &str) -> Result<Value> {
        for path in paths.split_whitespace() {
            let mut steps = path.split('/');
            let column = steps.next().and_then(|name| row.column(name));
            let found = descend(row.value(column)?, steps);
            if !found.is_null() {
                return Ok(found);
            }
        }
        Ok(field(&self.file.shapes.inherited, paths).clone())
    }

    pub(super) fn meets(&self, row: &Row, condition: &str) -> bool {
        holds(condition, |term| {
            let (path, words) = term.split_once('=').unwrap_or((term, ""));
            let text = as_text(&self.get(row, path).unwrap_or_default());
            match words {
                "" => !matches!(&*text, "" | "false" | "[]"),
                _ => words.split(',').any(|word| is_same_name(word, &text)),
            }
        })
    }

    pub(super) fn described(&mut self, shape: &'static Shape, row: &Row) -> Result<bool> {
        if shape.lists.is_empty() && !self.meets(row, &shape.when) {
            return Ok(false);
        }
        let own = |key| Ok((key, row.value(row.column(key))?));
        let inherited = shape.inherit.split_whitespace().map(own);
        self.file.shapes.inherited = inherited.collect::<Result<_>>()?;
        if !shape.lists.is_empty() {
            return self.inner_records(shape, row);
        }
        let is_list = |path: &&str| {
            let list = self.get(row, path).unwrap_or_default();
            !items(&list).is_empty() && items(&list).iter().all(Value::is_object)
        };
        let within = shape.within.split_whitespace().find(is_list);
        let has_text = !(shape.text.is_empty() && shape.variables.is_empty());
        self.file.shapes.claimant = shape.claims.then_some(shape);
        match (within, &shape.refusal, row.is_outermost()) {
            (Some(path), _, true) => {
                self.file.within = Some(path.split('/').map(Into::into).collect())
            }
            (None, Some(why), true) if !self.source().in_folder => bail!(row.error(why)),
            (None, Some(_), true) => self
                .all
                .notes
                .skipped_files
                .push(self.source().name.to_string()),
            (None, ..) if has_text => self.record(shape, row, row)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn inner_records(&mut self, shape: &'static Shape, row: &Row) -> Result<bool> {
        let whole = row.to_value()?;
        let (mut pending, mut is_taken, mut is_odd) = (vec![&whole], false, false);
        while let Some(value) = pending.pop() {
            if let Value::Array(inner) = field(value, &shape.lists) {
                pending.extend(inner.iter().rev());
            } else if let span = spans::row_of(value, row.blank())
                && self.meets(&span, &shape.when)
            {
                is_taken = self.record(shape, &span, row).map(|()| true)?;
            } else {
                is_odd = self.file.shapes.groups.order.is_empty();
            }
        }
        // A batch may well be empty.
        Ok(is_taken || !is_odd && row.columns.texts.is_empty())
    }

    /// Makes a case of one record, or adds it to its group. `outer` has its label.
    pub(super) fn record(&mut self, shape: &'static Shape, row: &Row, outer: &Row) -> Result<()> {
        let (once, what) = (self.get(row, &shape.once)?, &shape.what);
        let hash = Fingerprint::default().add(as_text(&once)).number();
        let is_repeat = !once.is_null() && !self.file.shapes.seen.insert(hash);
        let reason = shape.skip.iter().find(|(_, when)| self.meets(row, when));
        if let Some(why) = (reason.map(|it| &**it.0)).or(is_repeat.then_some("as repeats")) {
            self.count(&format!("of {what} left out {why}"));
            return Ok(());
        }
        self.note(&format!("read as {what}"));
        let words = |paths| match self.get(row, paths)? {
            Value::Array(words) => anyhow::Ok(words.iter().map(as_text).collect()),
            word => Ok(Vec::from_iter((!word.is_null()).then(|| as_text(&word)))),
        };
        let mut found = CaseRecord {
            id: words(&shape.id)?.concat(),
            category: list(words(&shape.category)?).trim().into(),
            tags: Some(words(&shape.tags)?).filter(|it| !it.is_empty()),
            ..CaseRecord::default()
        };
        if !shape.spans.is_empty() {
            return self.gather(shape, row, outer, found, self.pieces(shape, row)?);
        }
        let text = self.text(shape, row)?;
        // These programs send a text that spells a chat as that chat.
        let is_spelled = shape.is_agent || !shape.variables.is_empty();
        let nested = is_spelled.then(|| unpacked(text.clone()));
        let (role, group) = (self.get(row, &shape.role)?, self.get(row, &shape.group)?);
        let said = match messages::find(nested.as_ref().unwrap_or(&text)) {
            Some(messages) => messages.to_vec(),
            None if text.is_null() || text == json!([]) => Vec::new(),
            None if messages::speaker(&text).is_some() => vec![text],
            None if role.is_null() && group.is_null() => {
                let json = Cell::Json(&text.to_string()).text().map(String::from);
                found.input = Some(json.map_err(|why| row.error(why))?);
                return self.add(row, found, false);
            }
            None => vec![json!({"role": role.as_str().unwrap_or("user"), "content": text})],
        };
        match group {
            Value::Null => self.add_messages(row, found, &said, shape.is_agent),
            _ => self.gather(shape, row, outer, found, vec![Piece::Messages(said)]),
        }
    }

    /// The column that the user chose, or else what the shape names.
    fn text(&mut self, shape: &Shape, row: &Row) -> Result<Value> {
        let (columns, choices) = (&row.columns, &self.files.choices);
        let chosen = columns.texts.first().filter(|_| columns.is_text_chosen);
        let variables = unpacked(self.get(row, &shape.variables)?);
        let names = Vec::from_iter(variables.as_object().into_iter().flat_map(|it| it.keys()));
        let likely = Vec::from_iter(names.iter().filter(|name| is_text_name(name, choices)));
        let elsewhere = "the test's text is in another file; write it out here, or pass that file";
        let text = match (chosen, &names[..], &likely[..]) {
            (Some(&column), ..) => row.value(Some(column))?,
            _ if variables.is_string() => bail!(row.error(elsewhere)),
            (_, [], _) => return self.get(row, &shape.text),
            (_, _, &[name]) => member(&variables, name).clone(),
            (_, [name], _) if !columns.is_text_chosen => member(&variables, name).clone(),
            _ => {
                let path = |name: &&String| quoted(&format!("{}.{name}", shape.variables));
                bail!(row.error(format!("the text could be in any of {}; choose one with `--text-field`, or join them with `--text-template`", first_few(names.iter().map(path)))));
            }
        };
        if !names.is_empty() && as_text(&text).starts_with("file://") {
            bail!(row.error(elsewhere));
        } else if !names.is_empty() && text.is_array() && messages::find(&text).is_none() {
            bail!(row.error("the text is a list, whose items each make a test; write each out"));
        } else if names.len() > 1 && chosen.is_none() {
            self.count("with more variables, which are left out; `--text-template` can join them");
        }
        Ok(text)
    }
}
