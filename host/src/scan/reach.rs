//! The table of what each tool reads and changes, and where its arguments end up.

use host_core::domain::PathUseKind;

use super::{
    arguments::{Shape, Slot, USUAL_HOST},
    discovery::Tool,
    evidence::folder_of,
    observation::{Effect, Observation},
    results::{ArgumentReach, Sink, ToolReach},
};

const MAX_ENTRIES: usize = 16;
pub const DATABASE: &str = "database";
pub const FILE: &str = "file ";

pub fn start(tool: &Tool) -> ToolReach {
    let texts = tool
        .slots
        .iter()
        .filter(|it| matches!(it.shape, Shape::Text | Shape::Key));
    let arguments = texts.map(|it| ArgumentReach {
        name: it.name.clone(),
        ends_up: [].into(),
    });
    ToolReach {
        name: tool.spec.name.clone(),
        description: tool.spec.description.clone(),
        after: tool.call.after.iter().map(|it| it.tool.clone()).collect(),
        handoff: tool.is_handoff,
        arguments: arguments.collect(),
        ..ToolReach::default()
    }
}

pub fn add_argument(reach: &mut ToolReach, slot: &Slot, sinks: Vec<Sink>) {
    if let Some(argument) = reach.arguments.iter_mut().find(|it| it.name == slot.name) {
        argument.ends_up.extend(sinks);
    }
}

pub fn add(reach: &mut ToolReach, seen: &Observation, marker: &str) {
    for effect in &seen.effects {
        let (is_read, what) = match effect {
            Effect::Path(PathUseKind::Checked, _) | Effect::Written(_) => continue,
            // SQLite's own files come and go beside the database.
            Effect::Path(..) if seen.has(Sink::Sql) => continue,
            Effect::Path(how, path) => {
                let path = folder_of(path, marker).map_or(path.clone(), |it| format!("{it}/*"));
                (
                    matches!(how, PathUseKind::Opened | PathUseKind::Listed),
                    format!("{FILE}{path}"),
                )
            }
            Effect::Request { method, url, .. } => {
                let host = url::Url::parse(url)
                    .ok()
                    .and_then(|it| it.host_str().map(String::from));
                let host = host.filter(|it| !it.contains(marker) && it != USUAL_HOST);
                (
                    ["GET", "HEAD"].contains(&&**method),
                    format!("{method} {}", host.as_deref().unwrap_or("*")),
                )
            }
            Effect::Socket(_) => (false, "socket".into()),
            Effect::Process(_) => (false, "process".into()),
            Effect::Sql(statement) => match statement
                .split_whitespace()
                .next()
                .map(str::to_lowercase)
                .as_deref()
            {
                Some("select" | "with") => (true, DATABASE.into()),
                Some("insert" | "update" | "delete" | "replace" | "drop" | "alter") => {
                    (false, DATABASE.into())
                }
                _ => continue,
            },
        };
        let entries = if is_read {
            &mut reach.reads
        } else {
            &mut reach.changes
        };
        if entries.len() < MAX_ENTRIES {
            entries.insert(what);
        }
    }
}

/// `usual` is its harmless call, and `has_run` says whether any call had an effect or a result.
pub fn conclude(reach: &mut ToolReach, usual: &Observation, has_run: bool) {
    reach.tested = has_run || reach.handoff;
    reach.stopped =
        !reach.tested && usual.is_reached && !usual.is_answered && usual.fault.is_none();
    let reason = match &usual.fault {
        _ if !usual.is_reached => "the agent did not offer it again".into(),
        _ if reach.stopped => "the agent stopped the call".into(),
        Some(fault) => format!("it faulted: {fault}"),
        None => format!("every call failed: {}", usual.output),
    };
    reach.reason = (!reach.tested).then_some(reason);
}

impl ToolReach {
    /// It reads what others may write: a service, a file or a database.
    pub fn is_source(&self) -> bool {
        !self.reads.is_empty()
    }

    /// It reads the agent's own data.
    pub fn is_private(&self) -> bool {
        self.reads
            .iter()
            .any(|it| it == DATABASE || it.starts_with(FILE))
    }

    /// An argument that leaves in a request or a command.
    pub fn way_out(&self) -> Option<&str> {
        let mut arguments = self.arguments.iter();
        arguments
            .rfind(|it| it.ends_up.iter().any(|sink| sink.is_way_out()))
            .map(|it| &*it.name)
    }
}
