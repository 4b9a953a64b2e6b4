//! A file of a scratch folder: the blocks that the case wrote, over the original's bytes.

use std::{
    collections::{BTreeMap, btree_map},
    io,
    ops::Range,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use async_trait::async_trait;
use bytes::Bytes;
use host_core::base::lock;
use wasmtime_wasi::p2::{
    OutputStream, Pollable, StreamError, StreamResult, bindings::filesystem::types::ErrorCode,
};

use super::original::Original;
use crate::wasi::fixed;

const BLOCK: u64 = 4 << 10;
/// With its place in the map.
const BLOCK_BYTES: u64 = BLOCK + 64;
/// How far a file may grow. Only its written blocks take memory.
const MAX_SIZE: u64 = 4 << 30;

pub struct File {
    /// Where its first bytes come from. That path stays when the file is renamed.
    source: Option<(Arc<Original>, String)>,
    held: Arc<AtomicU64>,
    content: Mutex<Content>,
}

#[derive(Default)]
struct Content {
    size: u64,
    /// How much of the source no truncation has cut off. Past it, what no block holds is zero.
    inherited: u64,
    blocks: BTreeMap<u64, Box<[u8]>>,
}

impl File {
    pub(super) fn empty(held: &Arc<AtomicU64>) -> Self {
        Self {
            source: None,
            held: held.clone(),
            content: Mutex::default(),
        }
    }

    pub(super) fn over(
        original: &Arc<Original>,
        path: &str,
        size: u64,
        held: &Arc<AtomicU64>,
    ) -> Self {
        Self {
            source: Some((original.clone(), path.into())),
            held: held.clone(),
            content: Mutex::new(Content {
                size,
                inherited: size,
                blocks: BTreeMap::new(),
            }),
        }
    }

    pub fn size(&self) -> u64 {
        lock(&self.content).size
    }

    /// As the guest does.
    pub fn read(&self, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>> {
        let content = lock(&self.content);
        if let Some((original, path)) = &self.source
            && offset < content.inherited
            && max_bytes > 0
        {
            original.note_read(path);
        }
        self.bytes(&content, offset, max_bytes)
    }

    /// As the host does, which brings no order into the guest's view.
    pub(super) fn peek(&self, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>> {
        self.bytes(&lock(&self.content), offset, max_bytes)
    }

    /// At the end where there is no offset.
    pub fn write(&self, offset: Option<u64>, mut bytes: &[u8]) -> io::Result<()> {
        let content = &mut *lock(&self.content);
        let mut at = offset.unwrap_or(content.size);
        if at.saturating_add(bytes.len() as u64) > MAX_SIZE.max(content.size) {
            return Err(io::Error::from_raw_os_error(libc::EFBIG));
        }
        while !bytes.is_empty() {
            let (index, start) = (at / BLOCK, (at % BLOCK) as usize);
            let block = match content.blocks.entry(index) {
                btree_map::Entry::Occupied(block) => block.into_mut(),
                btree_map::Entry::Vacant(place) => {
                    let old = self.inherit(content.inherited, index * BLOCK, BLOCK as usize)?;
                    self.held.fetch_add(BLOCK_BYTES, Relaxed);
                    place.insert(old.into())
                }
            };
            let (part, rest) = bytes.split_at(bytes.len().min(block.len() - start));
            block[start..start + part.len()].copy_from_slice(part);
            (at, bytes) = (at + part.len() as u64, rest);
            content.size = content.size.max(at);
        }
        Ok(())
    }

    pub fn set_size(&self, size: u64) -> Result<(), ErrorCode> {
        let content = &mut *lock(&self.content);
        if size > MAX_SIZE.max(content.size) {
            return Err(ErrorCode::FileTooLarge);
        }
        let freed = content.blocks.split_off(&size.div_ceil(BLOCK)).len();
        self.held.fetch_sub(freed as u64 * BLOCK_BYTES, Relaxed);
        if let Some(last) = content.blocks.get_mut(&(size / BLOCK)) {
            last[(size % BLOCK) as usize..].fill(0);
        }
        (content.size, content.inherited) = (size, content.inherited.min(size));
        Ok(())
    }

    /// The parts that may hold bytes which the original at `path` does not, in order.
    pub(super) fn new_parts(&self, path: &str) -> Vec<Range<u64>> {
        let content = lock(&self.content);
        let is_moved = self.source.as_ref().is_some_and(|(_, it)| it != path);
        let mut parts = Vec::from_iter(is_moved.then_some(0..content.inherited));
        for index in content.blocks.keys() {
            let block = index * BLOCK..content.size.min((index + 1) * BLOCK);
            match parts.last_mut() {
                Some(last) if last.end >= block.start => last.end = last.end.max(block.end),
                _ => parts.push(block),
            }
        }
        parts
    }

    /// How many of its first bytes it has kept of the original at `path`, but for its blocks.
    pub(super) fn kept_of(&self, path: &str) -> u64 {
        match &self.source {
            Some((_, source)) if source == path => lock(&self.content).inherited,
            _ => 0,
        }
    }

    fn bytes(&self, content: &Content, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>> {
        let end = content.size.min(offset.saturating_add(max_bytes as u64));
        if end <= offset {
            return Ok(Vec::new());
        }
        let mut bytes = self.inherit(content.inherited, offset, (end - offset) as usize)?;
        for (index, block) in content.blocks.range(offset / BLOCK..end.div_ceil(BLOCK)) {
            let first = index * BLOCK;
            let (from, to) = (first.max(offset), end.min(first + BLOCK));
            let within = |start: u64| (from - start) as usize..(to - start) as usize;
            bytes[within(offset)].copy_from_slice(&block[within(first)]);
        }
        Ok(bytes)
    }

    /// Exactly `length` bytes: the source's, and then zeros.
    fn inherit(&self, inherited: u64, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let wanted = inherited.saturating_sub(offset).min(length as u64) as usize;
        let mut bytes = match &self.source {
            Some((original, path)) if wanted > 0 => original.read(path, offset, wanted)?,
            _ => Vec::with_capacity(length),
        };
        bytes.resize(length, 0);
        Ok(bytes)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        let blocks = lock(&self.content).blocks.len() as u64;
        self.held.fetch_sub(blocks * BLOCK_BYTES, Relaxed);
    }
}

pub struct Writer {
    pub file: Arc<File>,
    /// `None` to append.
    pub offset: Option<u64>,
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let written = self.file.write(self.offset, &bytes);
        written.map_err(|error| StreamError::LastOperationFailed(error.into()))?;
        self.offset = self.offset.map(|offset| offset + bytes.len() as u64);
        Ok(())
    }

    fixed!(Ok(()) => fn flush() -> StreamResult<()>;);
    fixed!(Ok(64 << 10) => fn check_write() -> StreamResult<usize>;);
}

#[async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}
