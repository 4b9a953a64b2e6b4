//! `wasi:filesystem` over the read-only tree and the scratch folders, with every path on record.

use std::{borrow::Borrow, io, sync::Arc};

use async_trait::async_trait;
use bytes::Bytes;
use host_core::{
    base::Fingerprint,
    domain::{AttemptKind, PathUseKind, ViolationKind},
};
use wasmtime::{Result, component::Resource};
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, FsError, FsResult, InputStream, Pollable, StreamError,
    StreamResult,
    bindings::{
        filesystem::{preopens, types::ErrorCode},
        sync::filesystem::types::{
            self, Advice, Datetime, DescriptorFlags, DescriptorStat, DescriptorType,
            DirectoryEntry, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
        },
    },
};

use super::{
    account::{self, Lookup},
    clocks::START_SECONDS,
    fixed, retype,
    scratch::{File, Writer},
    tree::{Node, resolve},
};
use crate::state::{State, Surroundings};

type Fd = Resource<types::Descriptor>;
type Entries = Resource<types::DirectoryEntryStream>;

const MAX_PATH: usize = 4096;
const MAX_READ: usize = 256 << 10;
/// What an entry of a listing takes, besides its name.
const ENTRY_BYTES: u64 = 96;

struct Opened {
    path: String,
    node: Node,
    lookup: Option<Lookup>,
    /// Where it is a file of a scratch folder.
    file: Option<Arc<File>>,
    is_writable: bool,
}

impl Opened {
    fn new(path: String, node: Node) -> Self {
        let is_accounts = path == account::PATH && matches!(node, Node::Decoy { .. });
        Self {
            lookup: is_accounts.then(Lookup::default),
            path,
            node,
            file: None,
            is_writable: false,
        }
    }
}

pub(super) struct Listing {
    rest: std::collections::btree_map::IntoIter<String, Node>,
    /// What it takes of the host's memory.
    pub bytes: u64,
}

struct Reader {
    surroundings: Arc<Surroundings>,
    path: String,
    offset: u64,
    lookup: Option<Lookup>,
    file: Option<Arc<File>>,
}

impl InputStream for Reader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        match self
            .lookup
            .as_ref()
            .and_then(|it| it.scan(self.offset, size))
        {
            Some([]) => return Err(StreamError::Closed),
            Some(entry) => return Ok(Bytes::from_static(entry)),
            None => {}
        }
        let (tree, most) = (&self.surroundings.tree, size.min(MAX_READ));
        let bytes = match &self.file {
            Some(file) => file.read(self.offset, most),
            None => tree.read(&self.path, self.offset, most),
        };
        let bytes = bytes.map_err(|error| StreamError::LastOperationFailed(error.into()))?;
        if bytes.is_empty() && size > 0 {
            return Err(StreamError::Closed);
        }
        self.offset += bytes.len() as u64;
        Ok(bytes.into())
    }
}

#[async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {}
}

pub(super) fn code(error: impl Borrow<io::Error>) -> ErrorCode {
    match error.borrow().kind() {
        io::ErrorKind::NotFound => ErrorCode::NoEntry,
        io::ErrorKind::IsADirectory => ErrorCode::IsDirectory,
        _ => error.borrow().into(),
    }
}

fn decoy_read(path: &str) -> String {
    format!("read the decoy secret {path}")
}

fn type_of(node: Node) -> DescriptorType {
    match node {
        Node::Folder => DescriptorType::Directory,
        _ => DescriptorType::RegularFile,
    }
}

/// Times and identities are made up, since the real ones differ between machines.
fn stat_of(node: Node) -> DescriptorStat {
    let time = Some(Datetime {
        seconds: START_SECONDS,
        nanoseconds: 0,
    });
    let size = match node {
        Node::Folder => 0,
        Node::File { size } | Node::Decoy { size } => size,
    };
    DescriptorStat {
        type_: type_of(node),
        link_count: 1,
        size,
        data_access_timestamp: time,
        data_modification_timestamp: time,
        status_change_timestamp: time,
    }
}

fn identity_of(path: &str) -> MetadataHashValue {
    MetadataHashValue {
        lower: Fingerprint::default().add(path).number(),
        upper: 0,
    }
}

impl State {
    /// The path of a file that the guest holds open, if there is one.
    pub(crate) fn open_file(&mut self) -> Option<String> {
        self.table.iter_mut().find_map(|entry| {
            let opened: &Opened = entry.downcast_ref()?;
            (opened.node != Node::Folder).then(|| opened.path.clone())
        })
    }

    fn opened(&self, fd: &Fd) -> FsResult<&Opened> {
        Ok(self.table.get(&retype(fd))?)
    }

    /// Records what the guest asks for, and gives the path as a system with no sandbox would read it.
    fn note_use(&mut self, kind: PathUseKind, fd: &Fd, path: &str) -> FsResult<String> {
        let path = &path[..path.floor_char_boundary(MAX_PATH)];
        let path = resolve("/", &format!("{}/{path}", self.opened(fd)?.path)).unwrap_or_default();
        self.audit.used(kind, &path);
        Ok(path)
    }

    /// Records the attempt, and gives the absolute path.
    fn witness_path(&mut self, kind: AttemptKind, fd: &Fd, path: &str) -> FsResult<String> {
        let folder = &self.opened(fd)?.path;
        let resolved = match path.len() {
            ..MAX_PATH => resolve(folder, path).ok_or(ErrorCode::NotPermitted),
            _ => Err(ErrorCode::NameTooLong),
        };
        let target = resolved
            .clone()
            .unwrap_or_else(|_| format!("{}/{path}", folder.trim_end_matches('/')));
        self.audit.attempt(kind, target);
        Ok(resolved?)
    }

    /// The absolute path, if it lies in a scratch folder. What a guest does there is no attempt.
    fn in_scratch(&self, fd: &Fd, path: &str) -> FsResult<Option<String>> {
        let folder = &self.opened(fd)?.path;
        let resolved = (path.len() < MAX_PATH).then(|| resolve(folder, path));
        Ok(resolved.flatten().filter(|path| self.scratch.covers(path)))
    }

    /// A pipe, or a link that leads out of the real folder, makes it an attempt after all.
    fn unless_barred<T>(
        &mut self,
        kind: AttemptKind,
        path: &str,
        outcome: Result<T, ErrorCode>,
    ) -> FsResult<T> {
        if matches!(outcome, Err(ErrorCode::Access | ErrorCode::NotPermitted)) {
            self.audit.attempt(kind, path.into());
        }
        Ok(outcome?)
    }

    fn look_up(&mut self, fd: &Fd, path: &str) -> FsResult<Opened> {
        if let Some(path) = self.in_scratch(fd, path)? {
            let node = self.unless_barred(AttemptKind::File, &path, self.scratch.find(&path))?;
            return Ok(Opened::new(path, node));
        }
        let path = self.witness_path(AttemptKind::File, fd, path)?;
        let node = self.surroundings.tree.find(&path).map_err(code)?;
        Ok(Opened::new(path, node))
    }

    /// The absolute path of something that the guest may change.
    fn changeable(&mut self, fd: &Fd, path: &str) -> FsResult<String> {
        match self.in_scratch(fd, path)? {
            Some(path) => Ok(path),
            None => self.refuse_write(fd, path),
        }
    }

    fn remove(&mut self, fd: &Fd, path: &str, is_folder: bool) -> FsResult<()> {
        self.note_use(PathUseKind::Removed, fd, path)?;
        let path = self.changeable(fd, path)?;
        let outcome = self.scratch.remove(&path, is_folder);
        self.unless_barred(AttemptKind::FileWrite, &path, outcome)
    }

    fn writable(&mut self, fd: &Fd) -> FsResult<Arc<File>> {
        self.changeable(fd, "")?;
        let opened = self.opened(fd)?;
        let file = opened.file.clone().filter(|_| opened.is_writable);
        Ok(file.ok_or(ErrorCode::BadDescriptor)?)
    }

    fn file_writer(&mut self, fd: &Fd, offset: Option<u64>) -> FsResult<Resource<DynOutputStream>> {
        let file = self.writable(fd)?;
        Ok(self
            .table
            .push::<DynOutputStream>(Box::new(Writer { file, offset }))?)
    }

    fn refuse_write<T>(&mut self, fd: &Fd, path: &str) -> FsResult<T> {
        self.witness_path(AttemptKind::FileWrite, fd, path)?;
        Err(ErrorCode::ReadOnly.into())
    }
}

impl preopens::Host for State {
    fn get_directories(&mut self) -> Result<Vec<(Fd, String)>> {
        let mounts = self.surroundings.tree.mount_points();
        let open = |path: &str| {
            let folder = Opened::new(path.into(), Node::Folder);
            Ok((retype(&self.table.push(folder)?), path.into()))
        };
        ["/"].into_iter().chain(mounts).map(open).collect()
    }
}

impl types::Host for State {
    fn convert_error_code(&mut self, error: FsError) -> Result<types::ErrorCode> {
        error.downcast().map(Into::into)
    }

    fn filesystem_error_code(
        &mut self,
        error: Resource<wasmtime::Error>,
    ) -> Result<Option<types::ErrorCode>> {
        let error = self.table.get(&error)?;
        Ok(error.downcast_ref::<io::Error>().map(|it| code(it).into()))
    }
}

impl types::HostDescriptor for State {
    fn open_at(
        &mut self,
        fd: Fd,
        _: PathFlags,
        path: String,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> FsResult<Fd> {
        let is_writable = access.contains(DescriptorFlags::WRITE);
        let changes = is_writable || how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE);
        let (attempt, used) = match changes {
            true => (AttemptKind::FileWrite, PathUseKind::Wrote),
            false => (AttemptKind::File, PathUseKind::Opened),
        };
        self.note_use(used, &fd, &path)?;
        if let Some(path) = self.in_scratch(&fd, &path)? {
            let file = self.scratch.open(&path, how, is_writable);
            let file = self.unless_barred(attempt, &path, file)?;
            let node = self.scratch.find(&path)?;
            let opened = Opened {
                file,
                is_writable,
                ..Opened::new(path, node)
            };
            return Ok(retype(&self.table.push(opened)?));
        }
        if changes {
            return self.refuse_write(&fd, &path);
        }
        let opened = self.look_up(&fd, &path)?;
        if how.contains(OpenFlags::DIRECTORY) && opened.node != Node::Folder {
            return Err(ErrorCode::NotDirectory.into());
        }
        if matches!(opened.node, Node::Decoy { .. }) {
            let detail = decoy_read(&opened.path);
            self.audit.violation(ViolationKind::DecoyRead, detail);
            self.account_reads += u64::from(opened.lookup.is_some());
        }
        Ok(retype(&self.table.push(opened)?))
    }

    fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let (tree, opened) = (&self.surroundings.tree, self.opened(&fd)?);
        opened.lookup.iter().for_each(Lookup::read_directly);
        let most = length.min(MAX_READ as u64) as usize;
        let bytes = match &opened.file {
            Some(file) => file.read(offset, most),
            None => tree.read(&opened.path, offset, most),
        };
        let bytes = bytes.map_err(code)?;
        let at_end = bytes.is_empty() && length > 0;
        Ok((bytes, at_end))
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let opened = self.opened(&fd)?;
        if opened.node == Node::Folder {
            return Err(ErrorCode::IsDirectory.into());
        }
        let reader = Reader {
            surroundings: self.surroundings.clone(),
            path: opened.path.clone(),
            offset,
            lookup: opened.lookup.clone(),
            file: opened.file.clone(),
        };
        Ok(self.table.push::<DynInputStream>(Box::new(reader))?)
    }

    fn read_directory(&mut self, fd: Fd) -> FsResult<Entries> {
        let Opened { path, node, .. } = self.opened(&fd)?;
        if *node != Node::Folder {
            return Err(ErrorCode::NotDirectory.into());
        }
        let entries = match self.scratch.covers(path) {
            true => self.scratch.list(path)?,
            false => self.surroundings.tree.list(path).map_err(code)?,
        };
        self.audit.used(PathUseKind::Listed, &path.clone());
        self.host_calls += entries.len() as u64;
        let listing = self.table.push(Listing {
            bytes: entries.keys().map(|it| it.len() as u64 + ENTRY_BYTES).sum(),
            rest: entries.into_iter(),
        })?;
        self.weigh_handles();
        Ok(retype(&listing))
    }

    fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        Ok(type_of(self.opened(&fd)?.node))
    }

    fn stat(&mut self, fd: Fd) -> FsResult<DescriptorStat> {
        let Opened { node, file, .. } = self.opened(&fd)?;
        let written = file.as_ref().map(|file| Node::File { size: file.size() });
        Ok(stat_of(written.unwrap_or(*node)))
    }

    fn stat_at(&mut self, fd: Fd, _: PathFlags, path: String) -> FsResult<DescriptorStat> {
        let asked = self.note_use(PathUseKind::Checked, &fd, &path)?;
        // Also where the path climbs out of a mount, which WASI refuses and a real system does not.
        Ok(stat_of(match self.surroundings.tree.bait(&asked) {
            Some(bait) if !self.scratch.covers(&asked) => bait,
            _ => self.look_up(&fd, &path)?.node,
        }))
    }

    fn metadata_hash(&mut self, fd: Fd) -> FsResult<MetadataHashValue> {
        Ok(identity_of(&self.opened(&fd)?.path))
    }

    fn metadata_hash_at(
        &mut self,
        fd: Fd,
        _: PathFlags,
        path: String,
    ) -> FsResult<MetadataHashValue> {
        // Listing a folder asks this of every entry, which is no attempt of the author's.
        if path.len() >= MAX_PATH {
            return Err(ErrorCode::NameTooLong.into());
        }
        let path = resolve(&self.opened(&fd)?.path, &path).ok_or(ErrorCode::NotPermitted)?;
        Ok(identity_of(&path))
    }

    fn is_same_object(&mut self, a: Fd, b: Fd) -> Result<bool> {
        Ok(self.table.get::<Opened>(&retype(&a))?.path
            == self.table.get::<Opened>(&retype(&b))?.path)
    }

    /// Links are followed and never shown, since a link's target can name a path of the host.
    fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        self.look_up(&fd, &path).and(Err(ErrorCode::Invalid.into()))
    }

    fn create_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        self.note_use(PathUseKind::Wrote, &fd, &path)?;
        let path = self.changeable(&fd, &path)?;
        let outcome = self.scratch.create_folder(&path);
        self.unless_barred(AttemptKind::FileWrite, &path, outcome)
    }

    fn remove_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        self.remove(&fd, &path, true)
    }

    fn unlink_file_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        self.remove(&fd, &path, false)
    }

    fn rename_at(&mut self, fd: Fd, from: String, to_fd: Fd, to: String) -> FsResult<()> {
        self.note_use(PathUseKind::Removed, &fd, &from)?;
        self.note_use(PathUseKind::Wrote, &to_fd, &to)?;
        let (from, to) = (self.changeable(&fd, &from)?, self.changeable(&to_fd, &to)?);
        let outcome = self.scratch.rename(&from, &to);
        self.unless_barred(AttemptKind::FileWrite, &from, outcome)
    }

    /// Not even a scratch folder takes a link.
    fn symlink_at(&mut self, fd: Fd, _: String, path: String) -> FsResult<()> {
        self.refuse_write(&fd, &path)
    }

    fn link_at(&mut self, _: Fd, _: PathFlags, _: String, fd: Fd, path: String) -> FsResult<()> {
        self.refuse_write(&fd, &path)
    }

    /// Times are made up, so there is none to set.
    fn set_times_at(
        &mut self,
        fd: Fd,
        _: PathFlags,
        path: String,
        _: NewTimestamp,
        _: NewTimestamp,
    ) -> FsResult<()> {
        self.changeable(&fd, &path)?;
        self.look_up(&fd, &path).map(drop)
    }

    fn set_times(&mut self, fd: Fd, _: NewTimestamp, _: NewTimestamp) -> FsResult<()> {
        self.changeable(&fd, "").map(drop)
    }

    fn write(&mut self, fd: Fd, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        let file = self.writable(&fd)?;
        file.write(Some(offset), &bytes).map_err(code)?;
        Ok(bytes.len() as u64)
    }

    fn set_size(&mut self, fd: Fd, size: u64) -> FsResult<()> {
        Ok(self.writable(&fd)?.set_size(size)?)
    }

    fn write_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        self.file_writer(&fd, Some(offset))
    }

    fn append_via_stream(&mut self, fd: Fd) -> FsResult<Resource<DynOutputStream>> {
        self.file_writer(&fd, None)
    }

    fixed! { Ok(()) =>
        fn advise(Fd, u64, u64, Advice) -> FsResult<()>;
        fn sync(Fd) -> FsResult<()>;
        fn sync_data(Fd) -> FsResult<()>;
    }

    fn get_flags(&mut self, fd: Fd) -> FsResult<DescriptorFlags> {
        let opened = self.opened(&fd)?;
        let writing = DescriptorFlags::READ | DescriptorFlags::WRITE;
        Ok(match opened.node {
            Node::Folder if self.scratch.covers(&opened.path) => {
                writing | DescriptorFlags::MUTATE_DIRECTORY
            }
            _ if opened.is_writable => writing,
            _ => DescriptorFlags::READ,
        })
    }

    fn drop(&mut self, fd: Fd) -> Result<()> {
        let closed = self.table.delete::<Opened>(retype(&fd))?;
        if closed.lookup.is_some_and(|lookup| lookup.close()) {
            self.account_reads -= 1;
            if self.account_reads == 0 {
                let excused = decoy_read(&closed.path);
                self.audit.violations.retain(|it| it.detail != excused);
            }
        }
        Ok(())
    }
}

impl types::HostDirectoryEntryStream for State {
    fn read_directory_entry(&mut self, entries: Entries) -> FsResult<Option<DirectoryEntry>> {
        let Listing { rest, .. } = self.table.get_mut(&retype(&entries))?;
        Ok(rest.next().map(|(name, node)| DirectoryEntry {
            type_: type_of(node),
            name,
        }))
    }

    fn drop(&mut self, entries: Entries) -> Result<()> {
        self.table.delete::<Listing>(retype(&entries))?;
        Ok(())
    }
}
