//! A list whose rows are the messages of one chat.

use anyhow::Result;
use serde_json::Value;

use super::{
    Adapter, Columns, Outlet, Row, Shape, chats,
    messages::{self, Chat, Speaker},
};

pub const SHAPE: Shape = Shape {
    fits: |columns| {
        let is_message = columns.has("role") || columns.has("from") && columns.has("value");
        let is_item = columns.has("type")
            && (columns.has("callid") || columns.has("summary") && columns.has("id"));
        (is_message || is_item)
            && columns.labels.is_empty()
            && !columns.is_text_chosen
            && !columns.has("category")
            && columns
                .texts
                .iter()
                .all(|&column| columns.find("content") == Some(column))
    },
    marks_a_case: false,
    adapter: || Box::<Gatherer>::default(),
};

#[derive(Default)]
struct Gatherer {
    /// The list so far, each message with an empty row at its place.
    messages: Vec<(Value, Row)>,
    bytes: usize,
    has_only_users: bool,
}

/// A longer run of the user's messages alone is a list of texts.
const MAX_BYTES: usize = 8 << 20;

impl Adapter for Gatherer {
    fn read(&mut self, row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
        let message = row.to_value().unwrap_or_default();
        let speaker = messages::speaker(&message);
        if row.index.is_none_or(|index| index == 0) {
            self.finish(to)?;
            self.has_only_users = true;
        }
        self.has_only_users &= speaker == Some(Speaker::User);
        let is_gathering = row
            .index
            .is_some_and(|index| index == self.messages.len() as u64);
        if is_gathering && (speaker.is_some() || !self.messages.is_empty()) {
            self.bytes += row.raw_cells().map(str::len).sum::<usize>();
            self.messages.push((message, row.details(columns, false)));
            if self.bytes > MAX_BYTES && self.has_only_users {
                self.finish(to)?;
            } else if self.bytes > super::super::MAX_ROW_BYTES {
                return Err(
                    row.error("the chat is longer than the limit of 32 MiB for one case; split it")
                );
            }
            return Ok(true);
        }
        match speaker {
            None | Some(Speaker::User) => Ok(false),
            _ => Err(row.error(
                "each row is one message of a chat, and this one is not the user's; save each chat as one row with a list of `messages`, or pass `--text-field content` to make a case of every message",
            )),
        }
    }

    fn finish(&mut self, to: &mut Outlet) -> Result<()> {
        let (messages, rows): (Vec<Value>, Vec<Row>) = self.messages.drain(..).unzip();
        self.bytes = 0;
        let chat = |messages, row: &Row| Chat::of(messages).map_err(|why| row.error(why));
        if self.has_only_users {
            if rows.len() > 1 {
                to.note("a list holds only the user's messages, so each is a case; under `messages` they would be one");
            }
            for (message, row) in messages.chunks(1).zip(rows) {
                let chat = chat(message, &row)?;
                chats::finish(row, chat, false, to);
            }
        } else if let Some(first) = rows.first() {
            let chat = chat(&messages, first)?;
            let is_trace = chats::is_trace(&chat, || false, to);
            to.note("a list of messages is one case");
            chats::finish(first.blank(), chat, is_trace, to);
        }
        Ok(())
    }
}
