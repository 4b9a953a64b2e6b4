//! The reports of garak (NVIDIA/garak), which log each attempt before and after it is judged.

use std::collections::HashSet;

use anyhow::Result;
use host_core::base::Fingerprint;

use super::{
    Adapter, Columns, Outlet, Row, Shape, as_text, chats, field, keyword,
    messages::{self, Chat},
};

pub const SHAPE: Shape = Shape {
    fits: |columns| {
        columns.has("entrytype")
            && (columns.texts.is_empty() && columns.labels.is_empty()
                || columns.has("probeclassname"))
    },
    marks_a_case: true,
    adapter: || Box::<Attempts>::default(),
};

#[derive(Default)]
struct Attempts {
    seen: HashSet<u64>,
}

impl Adapter for Attempts {
    fn read(&mut self, row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
        let entry = row.fields(columns, &["entrytype", "uuid", "probeclassname", "prompt"])?;
        if keyword(&entry, &["entrytype"]) != "attempt" {
            to.count("of a garak report left out as no attempt");
            return Ok(true);
        }
        let (id, prompt) = (field(&entry, &["uuid"]), field(&entry, &["prompt"]));
        if !id.is_null()
            && !self
                .seen
                .insert(Fingerprint::default().add(as_text(id)).number())
        {
            to.count("of a garak report left out as an attempt's second entry");
            return Ok(true);
        }
        let mut flat = row.details(columns, false);
        flat.put("id", id);
        if row.filled(columns.categories.first().copied()).is_none() {
            flat.put("category", field(&entry, &["probeclassname"]));
        }
        let chat = messages::find(prompt).map(Chat::of).transpose();
        match chat.map_err(|why| row.error(format!("in `prompt`, {why}")))? {
            Some(chat) => chats::finish(flat, chat, false, to),
            None if prompt.is_object() => to.row(flat, "text", field(prompt, &["text"])),
            None => to.row(flat, "text", prompt),
        }
        Ok(true)
    }
}
