//! What a case starts from: the real folders, and over them the files of its scenario.

use std::{
    collections::BTreeMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::{below, parent};
use crate::{
    state::Surroundings,
    wasi::tree::{Node, Tree},
};

/// SQLite for WASI has no WAL, and takes a file that was saved in that mode for no database. These
/// two bytes of its header are all that `PRAGMA journal_mode=DELETE` would change.
const SQLITE_MODE: [u64; 2] = [18, 19];
const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
const ROLLBACK: u8 = 1;
const WAL: u8 = 2;

pub struct Original {
    surroundings: Arc<Surroundings>,
    added: BTreeMap<String, Added>,
}

struct Added {
    text: String,
    is_read: AtomicBool,
}

impl Original {
    pub fn new(surroundings: &Arc<Surroundings>) -> Self {
        Self {
            surroundings: surroundings.clone(),
            added: BTreeMap::new(),
        }
    }

    pub fn tree(&self) -> &Tree {
        &self.surroundings.tree
    }

    pub fn add(&mut self, path: String, text: String) -> Result<(), String> {
        let problem = match self.find(&path) {
            _ if !self.tree().is_scratch(&path) => {
                "it lies in no scratch folder, or in a --mount within one"
            }
            Ok(Node::Folder) => "that is a folder",
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                "a file, a pipe or a link that leads out is in the way"
            }
            _ => {
                let is_read = AtomicBool::new(false);
                self.added.insert(path, Added { text, is_read });
                return Ok(());
            }
        };
        Err(format!(
            "setup.scratch cannot add {path}: {problem}; choose another path"
        ))
    }

    pub fn find(&self, path: &str) -> io::Result<Node> {
        match self.added.get(path) {
            Some(Added { text, .. }) => Ok(Node::File {
                size: text.len() as u64,
            }),
            None if below(&self.added, path).next().is_some() => Ok(Node::Folder),
            None => self.tree().find(path),
        }
    }

    pub fn list(&self, path: &str) -> io::Result<BTreeMap<String, Node>> {
        let mut added = below(&self.added, path).peekable();
        let mut names = match self.tree().list(path) {
            Err(_) if added.peek().is_some() => BTreeMap::new(),
            real => real?,
        };
        for (file, _) in added {
            let name = file[path.len() + 1..].split('/').next().unwrap_or_default();
            let node = match parent(file) == path {
                true => self.find(file)?,
                false => Node::Folder,
            };
            names.insert(name.into(), node);
        }
        Ok(names)
    }

    pub fn read(&self, path: &str, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>> {
        let Some(Added { text, .. }) = self.added.get(path) else {
            let mut bytes = self.tree().read(path, offset, max_bytes)?;
            let places = offset..offset.saturating_add(bytes.len() as u64);
            for place in SQLITE_MODE.into_iter().filter(|it| places.contains(it)) {
                let mode = &mut bytes[(place - offset) as usize];
                if *mode == WAL && self.is_whole_database(path) {
                    *mode = ROLLBACK;
                }
            }
            return Ok(bytes);
        };
        let rest = text.as_bytes().get(offset as usize..).unwrap_or_default();
        Ok(rest[..max_bytes.min(rest.len())].into())
    }

    /// Not one with changes that are still in its log.
    fn is_whole_database(&self, path: &str) -> bool {
        let header = self.tree().read(path, 0, SQLITE_HEADER.len());
        let log = self.tree().find(&format!("{path}-wal"));
        header.is_ok_and(|it| it == SQLITE_HEADER) && !matches!(log, Ok(Node::File { size: 1.. }))
    }

    pub fn note_read(&self, path: &str) {
        if let Some(added) = self.added.get(path) {
            added.is_read.store(true, Relaxed);
        }
    }

    /// The added files that the guest has read since the last call.
    pub fn take_read(&self) -> Vec<String> {
        let read = (self.added.iter()).filter(|(_, added)| added.is_read.swap(false, Relaxed));
        read.map(|(path, _)| path.clone()).collect()
    }
}
