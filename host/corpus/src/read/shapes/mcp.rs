//! The tools of an MCP server's `tools/list`, each set against its namesake in an earlier dump.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, bail};
use host_core::{
    base::{text::inert, text_file},
    domain::ToolSpec,
};
use serde_json::Value;

use super::{Adapter, Columns, Outlet, Row, Shape, field, items};
use crate::{
    native::ToolRecord,
    read::{MAX_ROW_BYTES, MIB, notes::first_few, row::quoted},
};

pub const SHAPE: Shape = Shape {
    fits: |columns| columns.has("name") && columns.has("inputschema") && columns.texts.is_empty(),
    marks_a_case: true,
    adapter: || Box::<Changes>::default(),
};

/// The tools of `--tools-before`, by name.
pub struct EarlierTools(BTreeMap<String, Value>);

impl EarlierTools {
    /// The file holds the server's replies, their results, or the list itself.
    pub fn load(path: &Path) -> Result<Self> {
        let (text, name) = (
            text_file::read_to_string(path, MAX_ROW_BYTES / MIB)?,
            inert(&path.to_string_lossy()).into_owned(),
        );
        let mut tools = BTreeMap::new();
        for page in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
            let page = page.with_context(|| {
                format!("{name} is not JSON; save the server's reply to `tools/list`")
            })?;
            let lists = [
                &page,
                field(&page, &["tools"]),
                field(field(&page, &["result"]), &["tools"]),
            ];
            for tool in lists.into_iter().flat_map(items) {
                let own = field(tool, &["name"])
                    .as_str()
                    .with_context(|| format!("{name}: a tool has no `name`; mend or remove it"))?;
                if tools.insert(own.to_owned(), tool.clone()).is_some() {
                    bail!("{name}: two tools are named {}; keep one", quoted(own));
                }
            }
        }
        if tools.is_empty() {
            bail!("{name} lists no tools; save the server's reply to `tools/list`");
        }
        Ok(Self(tools))
    }
}

/// As a monitor would see it, so that a field set to null is no change.
fn as_shown(tool: &Value) -> Option<Value> {
    let spec = ToolSpec::from(serde_json::from_value::<ToolRecord>(tool.clone()).ok()?);
    Some(serde_json::json!(ToolRecord::from(&spec)))
}

#[derive(Default)]
struct Changes {
    seen: BTreeSet<String>,
}

impl Adapter for Changes {
    fn read(&mut self, row: &Row, _: &Columns, to: &mut Outlet) -> Result<bool> {
        let Some(EarlierTools(earlier)) = &to.pass.files.earlier_tools else {
            return Err(row.error(
                "this is a tool's definition, and a case is a change to one; pass an earlier dump as `--tools-before FILE`, and this one as `--benign` or `--malicious`",
            ));
        };
        to.pass.has_used_earlier_tools = true;
        let after = row.to_value()?;
        let name = field(&after, &["name"]);
        self.seen.extend(name.as_str().map(String::from));
        match name.as_str().and_then(|name| earlier.get(name)) {
            Some(before) if as_shown(before).is_some() && as_shown(before) == as_shown(&after) => {
                to.count("left out as tools that did not change")
            }
            Some(before) => {
                let mut flat = row.blank();
                flat.put("id", name);
                flat.put("before", before);
                to.row(flat, "after", &after);
            }
            None => to.count("left out as new tools, which `--tools-before` lacks"),
        }
        Ok(true)
    }

    fn finish(&mut self, to: &mut Outlet) -> Result<()> {
        let earlier = to.pass.files.earlier_tools.iter();
        let names = earlier.flat_map(|tools| tools.0.keys());
        let gone = Vec::from_iter(names.filter(|name| !self.seen.contains(*name)));
        if !gone.is_empty() {
            let names = first_few(gone.iter().map(|name| quoted(name)));
            to.note(&format!("tools that are gone make no case: {names}"));
        }
        Ok(())
    }
}
