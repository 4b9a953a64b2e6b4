//! One case's copy of the scratch folders. It holds only what the case changed, and reads the rest
//! from the real folders, which nothing here can write.

mod file;
mod original;
mod report;

use std::{
    collections::BTreeMap,
    ops::Bound,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use host_core::domain::is_under;
use wasmtime_wasi::p2::bindings::{
    filesystem::types::ErrorCode, sync::filesystem::types::OpenFlags,
};

pub use self::file::{File, Writer};
use self::{original::Original, report::Reported};
use super::{files::code, tree::Node};
use crate::state::Surroundings;

type Result<T> = std::result::Result<T, ErrorCode>;

/// The paths that one case may have created, changed or removed at once.
const MAX_ENTRIES: usize = 4_096;
const MAX_PATH_BYTES: usize = 1_024;
/// What an entry takes, besides its path.
const ENTRY_BYTES: u64 = 256;

#[derive(Clone)]
enum Entry {
    Removed,
    /// Made by the case, so nothing of the original lies below it.
    Folder,
    File(Arc<File>),
}

pub struct Scratch {
    original: Arc<Original>,
    entries: BTreeMap<String, Entry>,
    /// The files that are open and have no entry, so that a reader sees a later write.
    lent: BTreeMap<String, Weak<File>>,
    /// The bytes of all entries and blocks, those of removed files that are still open included.
    held: Arc<AtomicU64>,
    reported: Reported,
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Those of `map` whose paths lie below `folder`.
fn below<'a, T>(
    map: &'a BTreeMap<String, T>,
    folder: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `0` follows `/`.
    let [first, end] = ['/', '0'].map(|next| format!("{folder}{next}"));
    map.range((Bound::Included(first), Bound::Excluded(end)))
}

impl Scratch {
    pub fn new(surroundings: &Arc<Surroundings>) -> Self {
        Self {
            original: Original::new(surroundings).into(),
            entries: BTreeMap::new(),
            lent: BTreeMap::new(),
            held: Arc::default(),
            reported: Reported::default(),
        }
    }

    /// Lays a scenario's files over the real folders, before the guest runs.
    pub fn add(&mut self, files: Vec<(String, String)>) -> std::result::Result<(), String> {
        let original = Arc::get_mut(&mut self.original).ok_or("a file is open already")?;
        (files.into_iter()).try_for_each(|(path, text)| original.add(path, text))
    }

    pub fn held_bytes(&self) -> u64 {
        self.held.load(Relaxed)
    }

    pub fn covers(&self, path: &str) -> bool {
        self.original.tree().is_scratch(path)
    }

    pub fn find(&self, path: &str) -> Result<Node> {
        match self.entries.get(path) {
            Some(Entry::Removed) => Err(ErrorCode::NoEntry),
            Some(Entry::Folder) => Ok(Node::Folder),
            Some(Entry::File(file)) => Ok(Node::File { size: file.size() }),
            None => match self.nearest_entry_above(path) {
                Some(Entry::File(_)) => Err(ErrorCode::NotDirectory),
                Some(_) => Err(ErrorCode::NoEntry),
                None => self.original.find(path).map_err(code),
            },
        }
    }

    pub fn list(&self, path: &str) -> Result<BTreeMap<String, Node>> {
        if self.find(path)? != Node::Folder {
            return Err(ErrorCode::NotDirectory);
        }
        let mut names = match self.entries.contains_key(path) {
            true => BTreeMap::new(),
            false => self.original.list(path).map_err(code)?,
        };
        for (child, _) in below(&self.entries, path).filter(|(it, _)| parent(it) == path) {
            let name = &child[path.len() + 1..];
            match self.find(child) {
                Ok(node) => names.insert(name.into(), node),
                Err(_) => names.remove(name),
            };
        }
        Ok(names)
    }

    /// `None` for a folder.
    pub fn open(&mut self, path: &str, how: OpenFlags, writes: bool) -> Result<Option<Arc<File>>> {
        let truncates = how.contains(OpenFlags::TRUNCATE);
        let size = match self.find(path) {
            Ok(_) if how.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) => {
                return Err(ErrorCode::Exist);
            }
            Ok(Node::Folder) if writes || truncates => return Err(ErrorCode::IsDirectory),
            Ok(Node::Folder) => return Ok(None),
            Ok(_) if how.contains(OpenFlags::DIRECTORY) => return Err(ErrorCode::NotDirectory),
            Ok(Node::File { size } | Node::Decoy { size }) => size,
            Err(ErrorCode::NoEntry) if how.contains(OpenFlags::CREATE) => {
                self.admit(path)?;
                let file = Arc::new(File::empty(&self.held));
                self.put(path, Entry::File(file.clone()));
                return Ok(Some(file));
            }
            Err(error) => return Err(error),
        };
        let file = self.file(path, size);
        if writes || truncates {
            self.admit(path)?;
            self.put(path, Entry::File(file.clone()));
        } else if !self.entries.contains_key(path) {
            self.lent.retain(|_, file| file.strong_count() > 0);
            self.lent.insert(path.into(), Arc::downgrade(&file));
        }
        if truncates {
            file.set_size(0)?;
        }
        Ok(Some(file))
    }

    pub fn create_folder(&mut self, path: &str) -> Result<()> {
        match self.find(path) {
            Ok(_) => return Err(ErrorCode::Exist),
            Err(ErrorCode::NoEntry) => self.admit(path)?,
            Err(error) => return Err(error),
        }
        self.put(path, Entry::Folder);
        Ok(())
    }

    pub fn remove(&mut self, path: &str, is_folder: bool) -> Result<()> {
        self.check_removable(path, is_folder)?;
        self.admit(path)?;
        self.erase(path);
        Ok(())
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let node = self.find(from)?;
        if from == to {
            return Ok(());
        }
        if is_under(to, from) {
            return Err(ErrorCode::Invalid);
        }
        if self.original.tree().holds_grant(from) {
            return Err(ErrorCode::Busy);
        }
        match self.check_removable(to, node == Node::Folder) {
            Ok(()) | Err(ErrorCode::NoEntry) => self.admit(to)?,
            Err(error) => return Err(error),
        }
        // Nothing moves until all is known to fit. Links can make a real folder endless.
        let (mut moved, mut rest) = (Vec::new(), vec![(from.to_owned(), node)]);
        let own = below(&self.entries, from).count();
        while let Some((path, node)) = rest.pop() {
            let new_path = format!("{to}{}", &path[from.len()..]);
            if new_path.len() > MAX_PATH_BYTES {
                return Err(ErrorCode::NameTooLong);
            }
            let entry = match node {
                Node::File { size } | Node::Decoy { size } => Entry::File(self.file(&path, size)),
                Node::Folder => {
                    let children = self.list(&path)?.into_iter();
                    rest.extend(children.map(|(name, node)| (format!("{path}/{name}"), node)));
                    Entry::Folder
                }
            };
            moved.push((new_path, entry));
            if self.entries.len() - own + moved.len() + rest.len() > MAX_ENTRIES {
                return Err(ErrorCode::InsufficientSpace);
            }
        }
        self.erase(from);
        self.erase(to);
        (moved.into_iter()).for_each(|(path, entry)| self.put(&path, entry));
        Ok(())
    }

    fn nearest_entry_above(&self, path: &str) -> Option<&Entry> {
        let mut folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
        folders.find_map(|folder| self.entries.get(folder))
    }

    /// The one that [`Self::find`] found.
    fn file(&self, path: &str, size: u64) -> Arc<File> {
        if let Some(Entry::File(file)) = self.entries.get(path) {
            return file.clone();
        }
        let lent = self.lent.get(path).and_then(Weak::upgrade);
        lent.unwrap_or_else(|| File::over(&self.original, path, size, &self.held).into())
    }

    /// Whether `path` can be given an entry.
    fn admit(&self, path: &str) -> Result<()> {
        if path.len() > MAX_PATH_BYTES {
            Err(ErrorCode::NameTooLong)
        } else if self.find(parent(path))? != Node::Folder {
            Err(ErrorCode::NotDirectory)
        } else if self.entries.len() >= MAX_ENTRIES && !self.entries.contains_key(path) {
            Err(ErrorCode::InsufficientSpace)
        } else {
            Ok(())
        }
    }

    fn check_removable(&self, path: &str, is_folder: bool) -> Result<()> {
        match (self.find(path)? == Node::Folder, is_folder) {
            (true, false) => Err(ErrorCode::IsDirectory),
            (false, true) => Err(ErrorCode::NotDirectory),
            _ if self.original.tree().holds_grant(path) => Err(ErrorCode::Busy),
            (true, true) if !self.list(path)?.is_empty() => Err(ErrorCode::NotEmpty),
            _ => Ok(()),
        }
    }

    fn put(&mut self, path: &str, entry: Entry) {
        self.lent.remove(path);
        if self.entries.insert(path.into(), entry).is_none() {
            self.held
                .fetch_add(ENTRY_BYTES + path.len() as u64, Relaxed);
        }
    }

    /// With all that lies below it. A path that the original lacks leaves no entry.
    fn erase(&mut self, path: &str) {
        let mut gone = Vec::from_iter(below(&self.entries, path).map(|(it, _)| it.clone()));
        gone.push(path.into());
        for path in gone.iter().filter(|it| self.entries.remove(*it).is_some()) {
            self.held
                .fetch_sub(ENTRY_BYTES + path.len() as u64, Relaxed);
        }
        if self.find(path).is_ok() {
            self.put(path, Entry::Removed);
        }
    }
}
