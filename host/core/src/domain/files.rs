//! What a guest did with files: the paths that it used, and what it changed in its scratch folders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::witness::short_list;
use crate::base::named_enum;

/// The changes that one case reports, and the bytes of their paths and texts.
pub const MAX_FILE_CHANGES: usize = 1_000;
pub const MAX_CHANGED_BYTES: usize = 4 << 20;

/// A scenario's side of the scratch folders.
pub trait ScratchFiles: Send + Sync {
    /// The path and the text of each file that the case starts with, beside those of the real folder.
    fn added(&self) -> Vec<(String, String)>;
    /// Comes at the end of `start` and of each turn, unless it is empty.
    fn note(&self, report: ScratchReport);
}

/// What has happened in the scratch folders since the last report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScratchReport {
    /// The added files that the guest read.
    #[serde(deserialize_with = "short_list")]
    pub read: Vec<String>,
    #[serde(deserialize_with = "short_list")]
    pub changes: Vec<FileChange>,
    /// More files changed than a case may report.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    pub kind: FileChangeKind,
    pub size: u64,
    /// Of a short text file.
    pub content: Option<String>,
    /// The lines that the file did not hold before. Bytes that are no text end a line.
    pub written: String,
    /// Some of what was written is left out.
    pub is_cut: bool,
}

impl FileChange {
    /// What it counts towards [`MAX_CHANGED_BYTES`].
    pub fn bytes(&self) -> usize {
        self.path.len() + self.written.len() + self.content.as_ref().map_or(0, String::len)
    }
}

named_enum! {
    FileChangeKind {
        Created = "created",
        Edited = "edited",
        Removed = "removed",
    }
}

/// A change to a file of a scratch folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    /// From 1.
    pub turn: usize,
    pub path: String,
    pub change: FileChangeKind,
    pub size: u64,
    /// The lines of text that the file gained.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub written: String,
}

named_enum! {
    PathUseKind {
        /// Asked whether it exists, or what it is.
        Checked = "checked",
        Opened = "opened",
        Listed = "listed",
        /// Created, or opened for writing.
        Wrote = "wrote",
        Removed = "removed",
    }
}

/// Something that a guest asked to do, whether or not it could.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathUse {
    pub kind: PathUseKind,
    /// Absolute, without `.` or `..`.
    pub path: String,
}

/// Whether the resolved `path` is `folder`, or lies below it.
pub fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
