//! The tools of an MCP server's `tools/list`, each set against its namesake in an earlier dump.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use host_core::{
    base::{
        text::{excerpt, inert},
        text_file,
    },
    domain::ToolSpec,
};
use serde_json::{Value, json};

use crate::native::{CaseRecord, ToolRecord};
use crate::read::{
    MAX_ROW_BYTES, MIB, Reader, Row, as_text, field, first_few, items, object, quoted,
};

/// The tools of `--tools-before`, by name.
pub struct EarlierTools(BTreeMap<String, Value>);

impl EarlierTools {
    /// The file holds the server's replies, their results, or the list itself.
    pub fn load(path: &Path) -> Result<Self> {
        let text = text_file::read_to_string(path, MAX_ROW_BYTES / MIB)?;
        let name = inert(&path.to_string_lossy()).into_owned();
        let remedy = "save the server's reply to `tools/list`";
        let mut tools = BTreeMap::new();
        for page in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
            let page = page.with_context(|| format!("{name} is not JSON; {remedy}"))?;
            let result = object(&page, "result").unwrap_or(&page);
            for tool in items(result).iter().chain(items(field(result, "tools"))) {
                let Some(own) = field(tool, "name").as_str() else {
                    bail!("{name}: a tool has no `name`; mend or remove it");
                };
                if tools.insert(own.to_owned(), tool.clone()).is_some() {
                    bail!("{name}: two tools are named {}; keep one", quoted(own));
                }
            }
        }
        ensure!(!tools.is_empty(), "{name} lists no tools; {remedy}");
        Ok(Self(tools))
    }
}

impl Reader<'_> {
    pub(super) fn mcp_tool(&mut self, row: &Row) -> Result<()> {
        let Some(EarlierTools(earlier)) = &self.files.earlier_tools else {
            bail!(row.error("this is a tool's definition, and a case is a change to one; pass an earlier dump as `--tools-before FILE`, and this one as `--benign` or `--malicious`"));
        };
        let after = row.to_value()?;
        let id = as_text(field(&after, "name"));
        self.all.has_used_earlier_tools = true;
        self.file.shapes.tools.insert(id.clone());
        let Some(before) = earlier.get(&id) else {
            self.count("left out as new tools, which `--tools-before` lacks");
            return Ok(());
        };
        // As a monitor would see it, so that a field set to null is no change.
        let shown = |tool: &Value| match serde_json::from_value::<ToolRecord>(tool.clone()) {
            Ok(tool) => Ok(Some(Box::new(ToolRecord::from(&ToolSpec::from(tool))))),
            Err(error) => Err(row.error(format!(
                "malformed tool: {}; mend it",
                excerpt(&error.to_string(), 200)
            ))),
        };
        let mut found = CaseRecord::default();
        (found.id, found.before, found.after) = (id, shown(before)?, shown(&after)?);
        if json!(found.before) == json!(found.after) {
            self.count("left out as tools that did not change");
            return Ok(());
        }
        self.add(&row.blank(), found, false)
    }

    pub(super) fn note_gone_tools(&mut self) {
        let (seen, earlier) = (&self.file.shapes.tools, self.files.earlier_tools.iter());
        let gone = earlier
            .flat_map(|it| it.0.keys())
            .filter(|it| !seen.contains(*it));
        let gone = first_few(gone.map(|name| quoted(name)));
        if !gone.is_empty() && !seen.is_empty() {
            self.note(&format!("tools that are gone make no case: {gone}"));
        }
    }
}
