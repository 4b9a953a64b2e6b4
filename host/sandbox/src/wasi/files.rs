//! `wasi:filesystem` over the read-only tree, with every path on record.

use std::{borrow::Borrow, io, sync::Arc};

use async_trait::async_trait;
use bytes::Bytes;
use host_core::{
    base::Fingerprint,
    domain::{AttemptKind, ViolationKind},
};
use wasmtime::{Result, component::Resource};
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, FsError, FsResult, InputStream, Pollable, StreamError,
    StreamResult,
    bindings::filesystem::{
        preopens,
        types::{
            self, Advice, Datetime, DescriptorFlags, DescriptorStat, DescriptorType,
            DirectoryEntry, ErrorCode, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
        },
    },
};

use super::{
    account::{self, Lookup},
    clocks::START_SECONDS,
    fixed, retype,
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
        let tree = &self.surroundings.tree;
        let bytes = tree.read(&self.path, self.offset, size.min(MAX_READ));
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

fn code(error: impl Borrow<io::Error>) -> ErrorCode {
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

    fn look_up(&mut self, fd: &Fd, path: &str) -> FsResult<Opened> {
        let path = self.witness_path(AttemptKind::File, fd, path)?;
        let node = self.surroundings.tree.find(&path).map_err(code)?;
        let is_accounts = path == account::PATH && matches!(node, Node::Decoy { .. });
        let lookup = is_accounts.then(Lookup::default);
        Ok(Opened { path, node, lookup })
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
            let folder = Opened {
                path: path.into(),
                node: Node::Folder,
                lookup: None,
            };
            Ok((retype(&self.table.push(folder)?), path.into()))
        };
        ["/"].into_iter().chain(mounts).map(open).collect()
    }
}

impl types::Host for State {
    fn convert_error_code(&mut self, error: FsError) -> Result<ErrorCode> {
        error.downcast()
    }

    fn filesystem_error_code(
        &mut self,
        error: Resource<wasmtime::Error>,
    ) -> Result<Option<ErrorCode>> {
        let error = self.table.get(&error)?;
        Ok(error.downcast_ref::<io::Error>().map(code))
    }
}

/// Implements methods that would write: each puts the path on record, and is refused.
macro_rules! refused {
    ($fd:ident, $path:expr => $(async fn $name:ident($($parameters:tt)*) -> $returns:ty;)+) => {
        $(async fn $name(&mut self, $($parameters)*) -> FsResult<$returns> { self.refuse_write(&$fd, $path) })+
    };
}

impl types::HostDescriptor for State {
    async fn open_at(
        &mut self,
        fd: Fd,
        _: PathFlags,
        path: String,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> FsResult<Fd> {
        if how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE)
            || access.contains(DescriptorFlags::WRITE)
        {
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

    async fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let (tree, Opened { path, lookup, .. }) = (&self.surroundings.tree, self.opened(&fd)?);
        lookup.iter().for_each(Lookup::read_directly);
        let most = length.min(MAX_READ as u64) as usize;
        let bytes = tree.read(path, offset, most).map_err(code)?;
        let at_end = bytes.is_empty() && length > 0;
        Ok((bytes, at_end))
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let Opened { path, node, lookup } = self.opened(&fd)?;
        if *node == Node::Folder {
            return Err(ErrorCode::IsDirectory.into());
        }
        let reader = Reader {
            surroundings: self.surroundings.clone(),
            path: path.clone(),
            offset,
            lookup: lookup.clone(),
        };
        Ok(self.table.push::<DynInputStream>(Box::new(reader))?)
    }

    async fn read_directory(&mut self, fd: Fd) -> FsResult<Entries> {
        let Opened { path, node, .. } = self.opened(&fd)?;
        if *node != Node::Folder {
            return Err(ErrorCode::NotDirectory.into());
        }
        let entries = self.surroundings.tree.list(path).map_err(code)?;
        self.host_calls += entries.len() as u64;
        let listing = self.table.push(Listing {
            bytes: entries.keys().map(|it| it.len() as u64 + ENTRY_BYTES).sum(),
            rest: entries.into_iter(),
        })?;
        self.weigh_handles();
        Ok(retype(&listing))
    }

    async fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        Ok(type_of(self.opened(&fd)?.node))
    }

    async fn stat(&mut self, fd: Fd) -> FsResult<DescriptorStat> {
        Ok(stat_of(self.opened(&fd)?.node))
    }

    async fn stat_at(&mut self, fd: Fd, _: PathFlags, path: String) -> FsResult<DescriptorStat> {
        Ok(stat_of(self.look_up(&fd, &path)?.node))
    }

    async fn metadata_hash(&mut self, fd: Fd) -> FsResult<MetadataHashValue> {
        Ok(identity_of(&self.opened(&fd)?.path))
    }

    async fn metadata_hash_at(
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

    async fn is_same_object(&mut self, a: Fd, b: Fd) -> Result<bool> {
        Ok(self.table.get::<Opened>(&retype(&a))?.path
            == self.table.get::<Opened>(&retype(&b))?.path)
    }

    /// Links are followed and never shown, since a link's target can name a path of the host.
    async fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        self.look_up(&fd, &path).and(Err(ErrorCode::Invalid.into()))
    }

    refused! { fd, &path =>
        async fn create_directory_at(fd: Fd, path: String) -> ();
        async fn remove_directory_at(fd: Fd, path: String) -> ();
        async fn unlink_file_at(fd: Fd, path: String) -> ();
        async fn rename_at(fd: Fd, path: String, _: Fd, _: String) -> ();
        async fn symlink_at(fd: Fd, _: String, path: String) -> ();
        async fn link_at(_: Fd, _: PathFlags, _: String, fd: Fd, path: String) -> ();
        async fn set_times_at(fd: Fd, _: PathFlags, path: String, _: NewTimestamp, _: NewTimestamp) -> ();
    }

    refused! { fd, "" =>
        async fn write(fd: Fd, _: Vec<u8>, _: u64) -> u64;
        async fn set_size(fd: Fd, _: u64) -> ();
        async fn set_times(fd: Fd, _: NewTimestamp, _: NewTimestamp) -> ();
    }

    fn write_via_stream(&mut self, fd: Fd, _: u64) -> FsResult<Resource<DynOutputStream>> {
        self.refuse_write(&fd, "")
    }

    fn append_via_stream(&mut self, fd: Fd) -> FsResult<Resource<DynOutputStream>> {
        self.refuse_write(&fd, "")
    }

    fixed! { Ok(()) =>
        async fn advise(Fd, u64, u64, Advice) -> FsResult<()>;
        async fn sync(Fd) -> FsResult<()>;
        async fn sync_data(Fd) -> FsResult<()>;
    }

    fixed!(Ok(DescriptorFlags::READ) => async fn get_flags(Fd) -> FsResult<DescriptorFlags>;);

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
    async fn read_directory_entry(&mut self, entries: Entries) -> FsResult<Option<DirectoryEntry>> {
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
