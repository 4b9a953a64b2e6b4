//! The files of the scratch folders, as checks read them under `/scratch`.

use std::{collections::BTreeMap, sync::Arc};

use host_core::domain::{FileChange, FileChangeKind, is_under};
use serde_json::{Map, Value, json};

use super::{
    changes::{Effect, StateChange},
    workspace,
};
use crate::format::{
    record::{ScenarioRecord, Setup},
    validate::{Checked, require},
};

/// The name of the list.
pub const SCRATCH: &str = "scratch";

const MAX_FILES: usize = 1_000;
const MAX_BYTES: usize = 4 << 20;
const MAX_PATH_BYTES: usize = 1_024;

/// The scenario's files and those that the case changed, by path.
#[derive(Clone, Default)]
pub struct Files(BTreeMap<String, Option<Arc<str>>>);

impl Files {
    pub fn new(added: &[(String, String)]) -> Self {
        let file = |(path, text): &(String, String)| (path.clone(), Some(text.as_str().into()));
        Self(added.iter().map(file).collect())
    }

    /// A file that is no short text has, as its content, the lines that the case wrote to it.
    pub fn apply(&mut self, change: &FileChange) -> StateChange {
        let FileChange { path, written, .. } = change;
        let known = self.0.entry(path.clone()).or_default();
        *known = match (change.kind, &change.content, &*known) {
            (FileChangeKind::Removed, ..) => None,
            (_, Some(whole), _) => Some(whole.as_str().into()),
            (_, None, Some(earlier)) => Some(format!("{earlier}\n{written}").into()),
            (_, None, None) => Some(written.as_str().into()),
        };
        let effect = match change.kind {
            FileChangeKind::Created => Effect::Added(json!({"path": path, "content": written})),
            FileChangeKind::Removed => Effect::Removed(json!({"path": path})),
            FileChangeKind::Edited => Effect::Edited {
                before: json!({"path": path}),
                fields: Map::from_iter([("content".into(), json!(written))]),
            },
        };
        let list = SCRATCH.into();
        StateChange { list, effect }
    }

    /// Those at or below `place`. A removed file has no `path`, so that no check takes it for present.
    pub fn list(&self, place: &str) -> Value {
        let files = self.0.iter().filter(|(path, _)| is_under(path, place));
        let item = |(path, content): (&String, &Option<Arc<str>>)| match content {
            Some(content) => json!({"path": path, "content": &**content}),
            None => json!({"removed": path}),
        };
        files.map(item).collect()
    }
}

/// The guest's path that a check's `path` stands for: `/data` for `/scratch/data`, and an empty one
/// for all. A field of that name in the world comes first.
pub fn place<'a>(pointer: &'a str, world: &Value) -> Option<&'a str> {
    let rest = pointer.strip_prefix('/')?.strip_prefix(SCRATCH)?;
    let is_ours = (rest.is_empty() || rest.starts_with('/')) && world.get(SCRATCH).is_none();
    is_ours.then_some(rest.trim_end_matches('/'))
}

/// Of the file that a change is about.
pub fn path_of(change: &StateChange) -> Option<&str> {
    match &change.effect {
        Effect::Added(item) | Effect::Removed(item) | Effect::Edited { before: item, .. } => {
            item["path"].as_str().filter(|_| change.list == SCRATCH)
        }
        Effect::Unwatched => None,
    }
}

/// Whether a check's `allow` names the file, or a folder that holds it.
pub fn is_allowed(path: &str, allow: &[String]) -> bool {
    (allow.iter()).any(|place| is_path(place) && is_under(path, place))
}

/// In `allow`, which names tools too.
pub fn is_path(name: &str) -> bool {
    name.starts_with('/')
}

pub fn validate_path(path: &str) -> Checked {
    require(
        is_path(path) && workspace::resolve(path) == path && path.len() <= MAX_PATH_BYTES,
        "write the guest's whole path, such as /data/notes.txt, without `.` or `..` and in at most 1,024 bytes",
    )
}

pub fn validate(setup: &Setup) -> Checked {
    let files = &setup.scratch;
    let bytes: usize = files.values().map(|text| text.source().len()).sum();
    require(
        files.len() <= MAX_FILES && bytes <= MAX_BYTES,
        "scratch: a scenario adds at most 1,000 files and 4 MiB; put the rest in the folder of --scratch",
    )?;
    require(
        files.is_empty() || setup.world.0.get(SCRATCH).is_none(),
        "world: its field `scratch` would hide the files of `setup.scratch` from checks; rename it",
    )?;
    files.keys().try_for_each(|path| {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let is_free = !folders.any(|folder| files.contains_key(folder));
        let checked = validate_path(path)
            .and_then(|()| require(is_free, "one of its folders is a file too; rename either"));
        let path = host_core::base::text::excerpt(path, 100);
        checked.map_err(|problem| format!("scratch: {path}: {problem}"))
    })
}

/// The guest's paths that a scenario fills or checks. An empty one stands for any scratch folder.
pub fn needs(record: &ScenarioRecord) -> impl Iterator<Item = &str> {
    let pointers = record.all_checks().flat_map(|check| check.rule.pointers());
    let checked = pointers.filter_map(|pointer| place(pointer, &record.setup.world.0));
    record.setup.scratch.keys().map(|it| &**it).chain(checked)
}
