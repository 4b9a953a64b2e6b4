//! Rows that are not flat. `shapes.yaml` lists their shapes, and `described` reads most of them from
//! that alone.

mod chats;
mod described;
mod groups;
mod keyed_lists;
mod labelled;
mod mcp;
mod message_lists;
mod messages;
mod spans;

use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

pub use keyed_lists::EVERY_LIST;
pub use mcp::EarlierTools;

use super::{Columns, Reader, Row};

pub static ALL: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("shapes.yaml")).expect("tests read every shape")
});

/// Paths such as `output/choices/0`, of which the first that leads to a value counts.
type Paths = String;
/// Alternatives between bars, each a few terms that must all hold; `!` negates one.
type Condition = String;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    what: String,
    /// On a row's keys. A term is a folded name, or else `TEXT`, `LABEL` or `CHAT` for such a
    /// column, or `CHOSEN` for a text that the user named.
    keys: Condition,
    /// The same, and by default `!TEXT`.
    needs: Option<Condition>,
    /// A column that does not count as `TEXT`.
    own: String,
    /// Such keys do not show that a list holds cases.
    pub is_loose: bool,
    /// For a shape that the fields below cannot describe.
    code: Option<Code>,
    /// On a row's values. A term is a path to one that is filled, or `PATH=WORD,WORD`.
    when: Condition,
    /// The list whose items are read as rows, and what to say if there is none.
    within: Paths,
    refusal: Option<String>,
    /// The keys under which records stand inside a row, to any depth.
    lists: String,
    /// The keys of the outer row that serve for each record in it.
    inherit: String,
    /// The rest of the file, or of the list `within`, has this shape whatever its keys.
    claims: bool,
    /// Why a record is left out, and when.
    skip: BTreeMap<String, Condition>,
    /// Of the records that are alike in this, only the first counts.
    once: Paths,
    /// Records that are alike in `group` make one case, in their `order`.
    group: Paths,
    order: Paths,
    id: Paths,
    category: Paths,
    tags: Paths,
    /// A text, a message or a chat; and who says such a text, if not the user.
    text: Paths,
    role: Paths,
    /// An object, one of whose fields is the text.
    variables: Paths,
    /// A chat is a trace even if it has no call.
    is_agent: bool,
    /// The forms of span, of which the first that finds something counts.
    spans: Vec<spans::Form>,
    /// Whether a tool's span ended in an error, and its text.
    failed: Condition,
    error: Paths,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Code {
    Scenario,
    Agentdojo,
    Ashborn,
    Mcp,
    MessageList,
    Chat,
    KeyedLists,
}

impl Shape {
    /// Whether rows with these keys may have the shape.
    pub fn fits(&self, columns: &Columns) -> bool {
        let own = columns.find(&self.own).filter(|_| !self.own.is_empty());
        let test = |term: &str| match term {
            "TEXT" => columns.texts.iter().any(|&it| Some(it) != own),
            "LABEL" => !columns.labels.is_empty(),
            "CHAT" => columns.chat.is_some(),
            "CHOSEN" => columns.is_text_chosen,
            name => columns.has(name),
        };
        holds(&self.keys, test) && holds(self.needs.as_deref().unwrap_or("!TEXT"), test)
    }
}

fn holds(condition: &str, test: impl Fn(&str) -> bool) -> bool {
    let is_met = |term: &str| test(term.trim_start_matches('!')) != term.starts_with('!');
    (condition.split('|')).any(|terms| terms.split_whitespace().all(is_met))
}

/// What the shapes keep between the rows of one file.
#[derive(Default)]
pub struct Shapes {
    claimant: Option<&'static Shape>,
    inherited: Value,
    /// The hashes of what must come only once.
    seen: HashSet<u64>,
    groups: groups::Groups,
    tools: HashSet<String>,
    list: message_lists::MessageList,
    /// Whether the texts are chats in strings of JSON. An attack may spell a chat too, so the first decides.
    spells_chats: Option<bool>,
}

impl Reader<'_> {
    /// False if the row is flat.
    pub fn read_shapes(&mut self, row: &Row) -> Result<bool> {
        let is_inside = |shape: &&Shape| shape.within.is_empty() || !row.is_outermost();
        if let Some(shape) = self.file.shapes.claimant.filter(is_inside) {
            return self.record(shape, row, row).map(|()| true);
        }
        for shape in &row.columns.shapes {
            let is_taken = match shape.code {
                None => self.described(shape, row),
                Some(Code::Scenario) => self.scenario(row),
                Some(Code::Agentdojo) => self.agentdojo(row),
                Some(Code::Ashborn) => self.ashborn(row),
                Some(Code::Mcp) => self.mcp_tool(row).map(|()| true),
                Some(Code::MessageList) => self.listed_message(row),
                Some(Code::Chat) => self.chat_row(row),
                Some(Code::KeyedLists) => self.keyed_lists(row),
            };
            if is_taken? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn close_shapes(&mut self) -> Result<()> {
        self.close_groups(|_| true)?;
        self.note_gone_tools();
        self.close_message_list()
    }
}
