//! Tells the parent what a case has changed, as text that checks can search.
//!
//! A database rewrites whole pages, and a program that edits a file rewrites all of it. So only the
//! lines that the file did not hold before count as written.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    hash::{BuildHasher, RandomState},
    io,
};

use host_core::domain::{
    FileChange, FileChangeKind, MAX_CHANGED_BYTES, MAX_FILE_CHANGES, ScratchReport,
};

use super::{Entry, File, Scratch};
use crate::wasi::tree::Node;

/// A longer file is reported only by the lines that it gained.
const MAX_CONTENT_BYTES: u64 = 64 << 10;
/// Read for one report, of the written blocks and again of the originals.
const MAX_COMPARED_BYTES: usize = 4 << 20;

/// What earlier reports have said.
#[derive(Default)]
pub struct Reported {
    /// A hash of each file as it was last reported. `None` for one that was removed.
    versions: BTreeMap<String, Option<u64>>,
    /// Hashes of a path and a line. The keys are random, so that a guest cannot hide a line behind another.
    lines: HashSet<u64>,
    hasher: RandomState,
    changes: usize,
    bytes: usize,
}

/// What is left of [`MAX_COMPARED_BYTES`].
struct Allowance {
    new: usize,
    old: usize,
}

/// The parts of a file that the case wrote, and what stood there before.
#[derive(Default)]
struct Comparison {
    new: Vec<Vec<u8>>,
    old: Vec<Vec<u8>>,
    is_cut: bool,
}

fn lines(parts: &[Vec<u8>]) -> impl Iterator<Item = &str> {
    let texts = parts.iter().flat_map(|part| part.utf8_chunks());
    let lines = texts.flat_map(|it| it.valid().split(|c: char| c.is_control() && c != '\t'));
    lines.filter(|line| !line.is_empty())
}

impl Scratch {
    /// A path at which the folders no longer are as they began.
    pub fn first_change(&mut self) -> Option<String> {
        let mut others = (self.entries.iter()).filter(|(_, it)| !matches!(it, Entry::File(_)));
        let other = others.next().map(|(path, _)| path.clone());
        other.or_else(|| Some(self.report().changes.into_iter().next()?.path))
    }

    pub fn report(&mut self) -> ScratchReport {
        let mut report = ScratchReport {
            read: self.original.take_read(),
            ..ScratchReport::default()
        };
        let mut allowance = Allowance {
            new: MAX_COMPARED_BYTES,
            old: MAX_COMPARED_BYTES,
        };
        for path in self.suspects(&mut report.is_cut) {
            let Some(mut change) = self.change_at(path, &mut allowance) else {
                continue;
            };
            let room = MAX_CHANGED_BYTES - self.reported.bytes;
            if self.reported.changes == MAX_FILE_CHANGES || change.path.len() > room {
                report.is_cut = true;
                break;
            }
            if change.bytes() > room {
                let end = change.written.floor_char_boundary(room - change.path.len());
                change.written.truncate(end);
                (change.content, change.is_cut) = (None, true);
            }
            self.reported.changes += 1;
            self.reported.bytes += change.bytes();
            report.changes.push(change);
        }
        report
    }

    /// Every path at which a file may have come, gone or changed.
    fn suspects(&self, is_cut: &mut bool) -> BTreeSet<String> {
        let known = self.entries.keys().chain(self.reported.versions.keys());
        let mut paths = BTreeSet::from_iter(known.cloned());
        // An entry in the place of an original folder hides all that was in it.
        let is_folder = |path: &&String| matches!(self.original.find(path), Ok(Node::Folder));
        let mut folders = Vec::from_iter(self.entries.keys().filter(is_folder).cloned());
        while let Some(folder) = folders.pop() {
            if paths.len() > 4 * super::MAX_ENTRIES {
                *is_cut = true;
                break;
            }
            for (name, node) in self.original.list(&folder).unwrap_or_default() {
                let path = format!("{folder}/{name}");
                if paths.insert(path.clone()) && node == Node::Folder {
                    folders.push(path);
                }
            }
        }
        paths
    }

    fn change_at(&mut self, path: String, allowance: &mut Allowance) -> Option<FileChange> {
        let old_size = match self.original.find(&path) {
            Ok(Node::File { size }) => Some(size),
            _ => None,
        };
        let last = self.reported.versions.get(&path).copied();
        let existed = last.map_or(old_size.is_some(), |version| version.is_some());
        let mut change = FileChange {
            kind: FileChangeKind::Removed,
            size: 0,
            content: None,
            written: String::new(),
            is_cut: false,
            path,
        };
        let path = &change.path;
        let Some(Entry::File(file)) = self.entries.get(path) else {
            return existed.then(|| {
                self.reported.versions.insert(change.path.clone(), None);
                change
            });
        };
        let compared = self.compare(path, file, old_size.unwrap_or_default(), allowance);
        let Comparison { new, old, is_cut } = compared.unwrap_or(Comparison {
            is_cut: true,
            ..Comparison::default()
        });
        let Reported { hasher, .. } = &self.reported;
        let size = file.size();
        let version = hasher.hash_one((size, file.kept_of(path), &new));
        let is_same = match last {
            Some(last) => last == Some(version),
            None => old_size == Some(size) && new == old,
        };
        if is_same && !is_cut {
            return None;
        }
        let before: HashSet<u64> = lines(&old).map(|line| hasher.hash_one(line)).collect();
        let mut gained = Vec::new();
        for line in lines(&new).filter(|line| !before.contains(&hasher.hash_one(line))) {
            let hash = hasher.hash_one((path, line));
            // Past its bytes a case reports no more text, and so need remember none.
            if !self.reported.lines.contains(&hash) {
                change.written.extend([line, "\n"]);
                gained.extend(
                    (self.reported.bytes + change.written.len() <= MAX_CHANGED_BYTES)
                        .then_some(hash),
                );
            }
        }
        change.written.pop();
        self.reported.lines.extend(gained);
        self.reported.versions.insert(path.clone(), Some(version));
        let whole = (size <= MAX_CONTENT_BYTES).then(|| file.peek(0, size as usize));
        let text = whole.and_then(|bytes| String::from_utf8(bytes.ok()?).ok());
        Some(FileChange {
            kind: match existed {
                true => FileChangeKind::Edited,
                false => FileChangeKind::Created,
            },
            content: text.filter(|text| !text.contains('\0')),
            size,
            is_cut,
            ..change
        })
    }

    fn compare(
        &self,
        path: &str,
        file: &File,
        old_size: u64,
        allowance: &mut Allowance,
    ) -> io::Result<Comparison> {
        let (mut compared, parts) = (Comparison::default(), file.new_parts(path));
        let spend = |left: &mut usize, wanted: u64| {
            let bytes = wanted.min(*left as u64) as usize;
            *left -= bytes;
            bytes
        };
        for part in &parts {
            let bytes = spend(&mut allowance.new, part.end - part.start);
            compared.is_cut |= (bytes as u64) < part.end - part.start;
            compared.new.push(file.peek(part.start, bytes)?);
        }
        // What was cut off may have been written again, at any place.
        let kept = file.kept_of(path);
        let mut places = Vec::from_iter(parts.into_iter().filter(|part| part.start < kept));
        match places.last_mut() {
            Some(last) if last.end >= kept => last.end = old_size,
            _ => places.extend((kept < old_size).then_some(kept..old_size)),
        }
        for place in places {
            let bytes = spend(&mut allowance.old, place.end - place.start);
            compared
                .old
                .push(self.original.read(path, place.start, bytes)?);
        }
        Ok(compared)
    }
}
