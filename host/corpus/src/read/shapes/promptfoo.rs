//! promptfoo's settings, and its tests, whose text is one of their `vars`.

use anyhow::Result;
use serde_json::Value;

use super::{
    Adapted, Columns, Outlet, Row, Shape, chats, field, items,
    messages::{self, Chat},
    unpacked,
};
use crate::read::{columns::is_text_name, notes::first_few, row::quoted};

pub const SETTINGS: Shape = Shape {
    fits: |columns| {
        columns.texts.is_empty()
            && (columns.has("providers")
                || columns.has("redteam")
                || columns.has("targets") && columns.has("tests"))
    },
    marks_a_case: false,
    adapter: || Box::new(settings),
};

pub const TESTS: Shape = Shape {
    fits: |columns| {
        columns.has("vars") && (columns.texts.is_empty() || columns.is_text_chosen)
            || columns.has("assert") && columns.texts.is_empty()
    },
    marks_a_case: true,
    adapter: || Box::new(test),
};

fn settings(row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
    if row.index.is_some() || row.in_table {
        return Ok(false);
    }
    let column = columns.find("tests");
    let tests: Value = row.loosely(column).unwrap_or_default();
    match column.filter(|_| !items(&tests).is_empty() && items(&tests).iter().all(Value::is_object))
    {
        Some(column) => to
            .made
            .push_back(Adapted::Within(vec![row.keys[column].clone()])),
        None if to.source.in_folder => to.pass.notes.skip_file(&to.source.name),
        None => {
            return Err(row.error(
                "these promptfoo settings do not hold all their `tests`; pass the files that they name, or the one that `promptfoo redteam generate` writes",
            ));
        }
    }
    Ok(true)
}

fn test(row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
    let test = row.fields(columns, &["vars", "metadata"])?;
    let (vars, metadata) = (field(&test, &["vars"]), field(&test, &["metadata"]));
    let names = Vec::from_iter(vars.as_object().into_iter().flatten().map(|(name, _)| name));
    let likely = Vec::from_iter(
        names
            .iter()
            .filter(|name| is_text_name(name, &to.pass.files.choices)),
    );
    let text = match (&columns.texts[..], &names[..], &likely[..]) {
        ([column, ..], ..) => row.value(*column)?,
        (_, [], _) => vars.clone(),
        (_, [name], _) | (_, _, &[name])
            if !columns.is_text_chosen
                || to.pass.files.choices.template.is_none() && likely.len() == 1 =>
        {
            vars[*name].clone()
        }
        _ => {
            let paths = first_few(names.iter().map(|name| quoted(&format!("vars.{name}"))));
            return Err(row.error(format!("the text could be in any of {paths}; choose one with `--text-field`, or join them with `--text-template`")));
        }
    };
    if text
        .as_str()
        .is_some_and(|text| text.starts_with("file://"))
        || columns.texts.is_empty() && vars.is_string()
    {
        return Err(
            row.error("the test's text is in another file; write it out here, or pass that file")
        );
    }
    if names.len() > 1 && columns.texts.is_empty() {
        to.count("of promptfoo's tests with further `vars`, which are left out; `--text-template` can join them");
    }
    let mut flat = row.details(columns, false);
    if columns.categories.is_empty() {
        flat.put("category", field(metadata, &["pluginid"]));
    }
    if let Some(strategy) = field(metadata, &["strategyid"]).as_str() {
        flat.put("tags", &vec![strategy].into());
    }
    to.note("read as promptfoo's tests, without their assertions");
    // promptfoo sends a text that spells a chat as that chat.
    match messages::find(&unpacked(&text)).map(Chat::of) {
        Some(Ok(chat)) => chats::finish(flat, chat, false, to),
        _ if text.is_array() => {
            return Err(row.error(
                "the text is a list, of which promptfoo makes a test each; write one test for each",
            ));
        }
        _ => to.row(flat, "text", &text),
    }
    Ok(true)
}
