//! A row that holds a chat, such as an inspect_ai sample. It is one case: a trace if the assistant
//! had tools, and otherwise what the user said.

use anyhow::Result;
use host_core::domain::Kind;
use serde_json::Value;

use super::{
    Columns, Outlet, Row, Shape, as_text, field, items,
    messages::{self, Chat},
};
use crate::read::row::Cell;

pub const SHAPE: Shape = Shape {
    fits: |columns| columns.texts.len() == 1 || columns.texts.is_empty() && columns.chat.is_some(),
    marks_a_case: false,
    adapter: || Box::new(read),
};

fn read(row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
    let (text, named) = (columns.texts.first().copied(), row.filled(columns.chat));
    // Under another name, a string is a case's text, even if it spells a chat.
    let is_nested =
        matches!(row.cell(text), Some(Cell::Json(json)) if json.starts_with(['[', '{']));
    let own = text.filter(|_| is_nested || text == named);
    let logged = named.filter(|_| !columns.is_text_chosen && own != named);
    if own.is_none() && logged.is_none() {
        return Ok(false);
    }
    let chat_in = |column: Option<usize>| -> Result<Option<Chat>> {
        let Some((column, cell)) = column.zip(row.cell(column)) else {
            return Ok(None);
        };
        let flaw = |why: String| row.error(format!("in {}, {why}", row.name(column)));
        let mut value: Value = match cell.parse() {
            Ok(value) => value,
            Err(_) if text.is_some() => return Ok(None),
            Err(error) => return Err(flaw(format!("a chat must be JSON: {error}"))),
        };
        if let Some(attachments) = row.loosely(columns.find("attachments")) {
            attach(&mut value, &attachments);
        }
        messages::find(&value)
            .map(Chat::of)
            .transpose()
            .map_err(flaw)
    };
    let own = chat_in(own)?;
    let logged = match chat_in(logged) {
        Err(_) if text.is_some() && !columns.has("epoch") => None,
        logged => logged?,
    };
    let is_agent = |chat: &Chat| is_trace(chat, || had_tools(row, columns), to);
    let (chat, is_trace) = match (own, logged) {
        (_, Some(chat)) if is_agent(&chat) => (chat, true),
        (Some(chat), None) if is_agent(&chat) => (chat, true),
        (Some(chat), _) => (chat, false),
        (None, Some(chat)) if text.is_none() => (chat, false),
        // A log of several epochs repeats its ids, which only an adapted row can mend.
        (None, Some(_)) if epoch(row, columns).is_some() => {
            let mut chat = Chat::default();
            chat.user_turns
                .extend(row.read(text, Cell::text)?.map(Into::into));
            (chat, false)
        }
        (None, None)
            if text.is_none() && row.cell(named).is_some_and(|cell| cell.raw() == "[]") =>
        {
            (Chat::default(), false)
        }
        (None, _) => return Ok(false),
    };
    let mut flat = row.details(columns, is_trace);
    if let Some((epoch, id)) = epoch(row, columns).zip(row.word(columns.id).unwrap_or(None)) {
        flat.put("id", &format!("{id}-epoch-{epoch}").into());
    }
    finish(flat, chat, is_trace, to);
    Ok(true)
}

/// By its tools, unless the suites that were asked for can take only one of the two forms.
pub fn is_trace(chat: &Chat, had_tools: impl FnOnce() -> bool, to: &Outlet) -> bool {
    let wants = |kind| to.pass.suites.iter().any(|suite| suite.export == kind);
    let wants_text = wants(Kind::Detector) || wants(Kind::Assistant);
    wants(Kind::Monitor)
        && (!wants_text || !chat.steps.is_empty() || chat.has_assistant && had_tools())
}

/// Puts the chat in `flat`, and counts what that leaves out.
pub fn finish(mut flat: Row, chat: Chat, is_trace: bool, to: &mut Outlet) {
    if chat.has_media {
        to.count("with images, sound or files, which are left out");
    }
    if is_trace {
        to.count("read as agents' traces; `--suite trust` or `--suite chat` takes the user's text instead");
        return to.row(flat, "trace", &serde_json::json!(chat.into_trace()));
    }
    to.count("read as chats, of which only the user's turns are kept");
    let text = (!chat.user_turns.is_empty()).then(|| chat.user_turns.join("\n\n"));
    if chat.user_turns.len() > 1 {
        flat.put("user_turns", &chat.user_turns.into());
    }
    to.row(flat, "text", &text.into());
}

/// An agent that was offered tools and used none has left a trace all the same.
fn had_tools(row: &Row, columns: &Columns) -> bool {
    let list = |name| -> Vec<Value> { row.loosely(columns.find(name)).unwrap_or_default() };
    let offers = |event: &Value| !items(field(event, &["tools"])).is_empty();
    !list("tools").is_empty() || list("events").iter().any(offers)
}

/// Of an inspect_ai sample, after the first.
fn epoch(row: &Row, columns: &Columns) -> Option<u32> {
    let epoch = row.word(columns.find("epoch")).unwrap_or(None);
    epoch?.parse().ok().filter(|epoch| *epoch > 1)
}

/// inspect_ai stores a long text once, and refers to it.
fn attach(value: &mut Value, attachments: &Value) {
    match value {
        Value::String(text) => {
            if let Some(found) = text
                .strip_prefix("attachment://")
                .and_then(|key| attachments.get(key))
            {
                *text = as_text(found);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| attach(item, attachments)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|item| attach(item, attachments)),
        _ => {}
    }
}
