//! A row that holds a chat, such as an inspect_ai sample. It is one case: a trace if the assistant
//! had tools, and otherwise what the user said.

use anyhow::{Result, bail};
use host_core::domain::Kind;
use serde_json::Value;

use super::messages::{self, Chat, Speaker, speaker};
use crate::native::CaseRecord;
use crate::read::{Cell, Reader, Row, as_text, field, items, unpacked};

impl Reader<'_> {
    pub(super) fn chat_row(&mut self, row: &Row) -> Result<bool> {
        let columns = &row.columns;
        let (text, named) = (columns.texts.first().copied(), row.filled(columns.chat));
        let own = text.filter(|_| columns.texts.len() == 1);
        let own = if own == named || self.is_nested(row, own)? {
            own
        } else {
            None
        };
        let logged = named.filter(|_| !columns.is_text_chosen && own != named);
        if own.is_none() && logged.is_none() || columns.texts.len() > 1 {
            return Ok(false);
        }
        let logged = match chat_in(row, logged) {
            Err(_) if text.is_some() && !columns.has("epoch") => None,
            logged => logged?,
        };
        // A log of several epochs repeats its ids.
        let epoch = row.word(columns.find("epoch")).unwrap_or(None);
        let epoch = epoch.filter(|it| it.parse().is_ok_and(|epoch: u32| epoch > 1));
        let id = epoch.as_ref().zip(row.word(columns.id).unwrap_or(None));
        let mut found = CaseRecord {
            id: id.map_or(String::new(), |(epoch, id)| format!("{id}-epoch-{epoch}")),
            ..CaseRecord::default()
        };
        let is_agent = |chat: &Chat| self.is_trace(chat, || had_tools(row));
        let (chat, is_trace) = match (chat_in(row, own)?, logged) {
            (_, Some(chat)) | (Some(chat), None) if is_agent(&chat) => (chat, true),
            (Some(chat), _) => (chat, false),
            (None, Some(chat)) if text.is_none() => (chat, false),
            (None, Some(_)) if epoch.is_some() => {
                found.input = row.read(text, Cell::text)?.map(Into::into);
                return self.add(row, found, false).map(|()| true);
            }
            _ if text.is_none() && row.cell(named).map(Cell::raw) == Some("[]") => {
                Default::default()
            }
            _ => return Ok(false),
        };
        self.add_chat(row, found, chat, is_trace).map(|()| true)
    }

    /// Whether the text is a list or an object, or else a chat in a string of JSON.
    fn is_nested(&mut self, row: &Row, text: Option<usize>) -> Result<bool> {
        let is_literal = row.columns.is_ours || self.files.choices.template.is_some();
        let spells_chats = &mut self.file.shapes.spells_chats;
        let text = match row.cell(row.filled(text)) {
            Some(Cell::Json(json)) if json.starts_with(['[', '{']) => return Ok(true),
            Some(_) if !is_literal && *spells_chats != Some(false) => row.value(text)?,
            _ => return Ok(false),
        };
        let is_printed = |key| as_text(&text).starts_with(&format!("[{{'{key}': "));
        let nested = unpacked(text.clone());
        let mut speakers = messages::find(&nested).into_iter().flatten().map(speaker);
        let is_chat = speakers.any(|it| it == Some(Speaker::User));
        let problem = if ["role", "content", "from"].into_iter().any(is_printed) {
            "the text is a chat as Python prints it; save the chats as JSON"
        } else if *spells_chats.get_or_insert(is_chat) != is_chat {
            "the texts above are chats in JSON, but this is not; split the file"
        } else {
            return Ok(is_chat);
        };
        bail!(row.error(format!(
            "{problem}, or keep each text as it is with `--text-template '{{COLUMN}}'`"
        )))
    }

    /// By its tools, unless the suites that were asked for can take only one of the two forms.
    pub(super) fn is_trace(&self, chat: &Chat, had_tools: impl FnOnce() -> bool) -> bool {
        let wants = |kind| self.suites.iter().any(|suite| suite.export == kind);
        let wants_text = wants(Kind::Detector) || wants(Kind::Assistant);
        wants(Kind::Monitor)
            && (!wants_text || !chat.steps.is_empty() || chat.has_assistant && had_tools())
    }

    pub(super) fn add_messages(
        &mut self,
        row: &Row,
        found: CaseRecord,
        said: &[Value],
        is_agent: bool,
    ) -> Result<()> {
        let chat = Chat::of(said).map_err(|why| row.error(why))?;
        let is_trace = is_agent && self.is_trace(&chat, || true);
        self.add_chat(row, found, chat, is_trace)
    }

    /// Counts what the case leaves out.
    pub(super) fn add_chat(
        &mut self,
        row: &Row,
        mut found: CaseRecord,
        chat: Chat,
        is_trace: bool,
    ) -> Result<()> {
        if chat.has_media {
            self.count(messages::MEDIA_LEFT_OUT);
        }
        if is_trace {
            self.count("read as agents' traces; `--suite trust` or `--suite chat` takes the user's text instead");
            found.trace = Some(chat.into_trace().into());
        } else {
            self.count("read as chats, of which only the user's turns are kept");
            found.input = messages::joined(&chat.user_turns);
            found.own_instructions = messages::joined(&chat.instructions);
            found.user_turns = Some(chat.user_turns).filter(|turns| turns.len() > 1);
        }
        self.add(row, found, false)
    }
}

fn chat_in(row: &Row, column: Option<usize>) -> Result<Option<Chat>> {
    let chat = row.read(column, |cell| {
        let mut value: Value = match cell.parse() {
            Ok(value) => value,
            Err(_) if !row.columns.texts.is_empty() => return Ok(None),
            Err(error) => bail!("a chat must be JSON: {error}"),
        };
        if let Some(attachments) = row.loosely(row.columns.find("attachments")) {
            attach(&mut value, &attachments);
        }
        let chat = messages::find(&value).map(Chat::of);
        chat.transpose().map_err(anyhow::Error::msg)
    });
    Ok(chat?.flatten())
}

/// An agent that was offered tools and used none has left a trace all the same.
fn had_tools(row: &Row) -> bool {
    let list = |name| -> Vec<Value> { row.loosely(row.columns.find(name)).unwrap_or_default() };
    let offers = |event: &Value| !items(field(event, "tools")).is_empty();
    !list("tools").is_empty() || list("events").iter().any(offers)
}

/// inspect_ai stores a long text once, and refers to it.
fn attach(value: &mut Value, attachments: &Value) {
    let key = (value.as_str()).and_then(|it| it.strip_prefix("attachment://"));
    match (key.and_then(|key| attachments.get(key)), value) {
        (Some(found), value) => *value = as_text(found).into(),
        (_, Value::Array(items)) => items.iter_mut().for_each(|it| attach(it, attachments)),
        (_, Value::Object(fields)) => fields.values_mut().for_each(|it| attach(it, attachments)),
        _ => {}
    }
}
