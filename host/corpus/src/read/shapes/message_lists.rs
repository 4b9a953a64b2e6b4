//! A list whose rows are the messages of one chat.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::messages::{self, Chat, Speaker};
use crate::native::CaseRecord;
use crate::read::{MAX_ROW_BYTES, Reader, Row};

/// A longer run of the user's messages alone is a list of texts.
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct MessageList {
    messages: Vec<Value>,
    rows: Vec<Row>,
    bytes: usize,
    has_others: bool,
}

impl Reader<'_> {
    pub(super) fn listed_message(&mut self, row: &Row) -> Result<bool> {
        if row.index.is_none_or(|index| index == 0) {
            self.close_message_list()?;
        }
        let (list, message) = (
            &mut self.file.shapes.list,
            row.to_value().unwrap_or_default(),
        );
        let speaker = messages::speaker(&message);
        let is_next = row.index == Some(list.rows.len() as u64);
        if !is_next || speaker.is_none() && list.rows.is_empty() {
            let split = "each row is one message of a chat, and this one is not the user's; save each chat as one row with a list of `messages`, or pass `--text-field content` to make a case of every message";
            ensure!(
                speaker.is_none_or(|it| it == Speaker::User),
                row.error(split)
            );
            return Ok(false);
        }
        list.has_others |= speaker != Some(Speaker::User);
        list.bytes += row.raw_cells().map(str::len).sum::<usize>();
        list.messages.push(message);
        list.rows.push(row.clone());
        let too_long = "the chat is longer than the limit of 32 MiB for one case; split it";
        ensure!(list.bytes <= MAX_ROW_BYTES, row.error(too_long));
        if list.bytes > MAX_BYTES && !list.has_others {
            self.close_message_list()?;
        }
        Ok(true)
    }

    pub(super) fn close_message_list(&mut self) -> Result<()> {
        let list = std::mem::take(&mut self.file.shapes.list);
        if list.has_others {
            self.note("a list of messages is one case");
            let chat = Chat::of(&list.messages).map_err(|why| list.rows[0].error(why))?;
            let is_trace = self.is_trace(&chat, || false);
            return self.add_chat(&list.rows[0].blank(), CaseRecord::default(), chat, is_trace);
        } else if list.rows.len() > 1 {
            self.note("a list holds only the user's messages, so each is a case; under `messages` they would be one");
        }
        let mut each = list.rows.iter().zip(list.messages.chunks(1));
        each.try_for_each(|(row, said)| self.add_messages(row, CaseRecord::default(), said, false))
    }
}
