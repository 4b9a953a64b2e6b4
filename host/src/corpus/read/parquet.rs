//! Rewrites Parquet as JSON Lines, in a child process.
//!
//! The `parquet` crate trusts a file's sizes and nesting, so a few hostile bytes can make it
//! panic, overflow the stack or ask for all memory. Only a process can be bounded against those.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    os::fd::AsFd,
    sync::Arc,
};

use anyhow::{Result, bail};
use bytes::Bytes;
use parquet::{
    file::reader::{ChunkReader, Length, SerializedFileReader},
    record::{Field, Row, reader::RowIter},
};
use serde::{Serialize, Serializer};

use super::{MIB, source::FileCursor};
use crate::{
    base::{Halt, text::excerpt},
    process::{Caps, Child, ChildRole, Launcher, Lost, Parent},
};

const CHUNK_BYTES: usize = 64 << 10;
const MAX_MEMORY_BYTES: u64 = 1 << 30;
/// A file may expand to this size, and by [`MAX_EXPANSION`] times its own beyond that.
const FREE_OUTPUT_BYTES: u64 = 256 * MIB as u64;
const MAX_EXPANSION: u64 = 1000;

/// The rows of `file`. Reading fails at their end if the worker did.
pub(super) fn to_json(file: &File) -> Result<impl Read + Send + use<>> {
    let caps = Caps {
        memory: Some(MAX_MEMORY_BYTES),
        cpu_seconds: Some(30 + file.metadata()?.len() / (64 * 1024)),
    };
    let launcher = Launcher::of_this_program(Halt::current())?;
    Ok(ParquetLines {
        child: Some(launcher.start(ChildRole::Parquet, caps, Some(file.try_clone()?))?),
        chunk: Cursor::default(),
    })
}

struct ParquetLines {
    /// `None` after the empty frame that ends the rows.
    child: Option<Child>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for ParquetLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty()
            && let Some(child) = &mut self.child
        {
            let chunk = child.receive_bytes(CHUNK_BYTES as u64, None).map_err(|lost| match lost {
                Lost::Halted(reason) => reason,
                Lost::Ended { status, stderr } if status.code().is_some() => format!(
                    "damaged or unsupported Parquet ({}); download it again, or save it as JSON Lines",
                    excerpt(&stderr, 200)
                ),
                _ => "the Parquet passes the limits on memory, time or nesting; save it in smaller pages, or as JSON Lines".into(),
            });
            self.chunk = Cursor::new(chunk.map_err(io::Error::other)?);
            self.child.take_if(|_| self.chunk.get_ref().is_empty());
        }
        self.chunk.read(buffer)
    }
}

/// The child's side: sends the rows of the Parquet file on stdin.
pub fn serve(parent: &Parent) -> Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("unreadable data");
        eprintln!("{}", excerpt(cause, 200));
    }));
    let file = Arc::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let length = file.metadata()?.len();
    let reader = SerializedFileReader::new(Chunks { file, length })?;
    let mut budget = FREE_OUTPUT_BYTES.saturating_add(length.saturating_mul(MAX_EXPANSION));
    let mut line = Vec::new();
    for row in RowIter::from_file_into(Box::new(reader)) {
        line.clear();
        serde_json::to_writer(&mut line, &Json(&row?))?;
        line.push(b'\n');
        let Some(left) = budget.checked_sub(line.len() as u64) else {
            bail!("it expands past the limit of {MAX_EXPANSION} times its size");
        };
        budget = left;
        line.chunks(CHUNK_BYTES)
            .for_each(|chunk| parent.send_bytes(chunk));
    }
    parent.send_bytes(&[]);
    Ok(())
}

struct Chunks {
    file: Arc<File>,
    length: u64,
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<FileCursor>;

    fn get_read(&self, offset: u64) -> parquet::errors::Result<Self::T> {
        let file = self.file.clone();
        Ok(BufReader::new(FileCursor { file, offset }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length];
        self.get_read(offset)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// The crate's own JSON, but for what could change a case: it writes bytes as Base64, though old
/// writers store text so, widens an `f32`, and keeps only one of two columns of the same name.
struct Json<'a, T>(&'a T);

impl Serialize for Json<'_, Row> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let columns = self.0.get_column_iter();
        to.collect_map(columns.map(|(name, field)| (name, Json(field))))
    }
}

impl Serialize for Json<'_, Field> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Field::Float(value) => value.serialize(to),
            // As text, these can be tags.
            Field::Byte(_)
            | Field::Short(_)
            | Field::UByte(_)
            | Field::UShort(_)
            | Field::UInt(_)
            | Field::ULong(_)
            | Field::Float16(_) => to.collect_str(self.0),
            Field::Bytes(bytes) => match str::from_utf8(bytes.data()) {
                Ok(text) => text.serialize(to),
                Err(_) => to.collect_map([("binary_bytes", bytes.len())]),
            },
            Field::Group(row) => Json(row).serialize(to),
            Field::ListInternal(list) => to.collect_seq(list.elements().iter().map(Json)),
            Field::MapInternal(map) => to.collect_map(map.entries().iter().map(|(key, value)| {
                let key = match key {
                    Field::Str(text) => text.clone(),
                    other => other.to_string(),
                };
                (key, Json(value))
            })),
            other => other.to_json_value().serialize(to),
        }
    }
}
