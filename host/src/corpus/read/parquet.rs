//! Rewrites Parquet as JSON Lines, in a child process.
//!
//! The `parquet` crate trusts a file's sizes and nesting, so a few hostile bytes can make it
//! panic, overflow the stack or ask for all memory. Only a process can be bounded against those.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
    os::{fd::AsFd, unix::process::CommandExt},
    process::{Child, Command, Stdio, exit},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use parquet::{
    file::reader::{ChunkReader, Length, SerializedFileReader},
    record::{Field, Row, reader::RowIter},
};
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Serialize, Serializer};

use super::{MIB, source::FileCursor};
use crate::text::excerpt;

/// The hidden flag of `host corpus export` that makes the process a [`worker`].
pub const WORKER_FLAG: &str = "parquet-worker";

const MAX_MEMORY_BYTES: u64 = 1 << 30;
/// A file may expand to this size, and by [`MAX_EXPANSION`] times its own beyond that.
const FREE_OUTPUT_BYTES: u64 = 256 * MIB as u64;
const MAX_EXPANSION: u64 = 1000;

/// The rows of `file`. Reading fails at their end if the worker did.
pub(super) fn to_json(file: &File) -> Result<impl Read + Send + use<>> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["corpus", "export", &format!("--{WORKER_FLAG}")])
        .stdin(file.try_clone()?)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .env("RUST_BACKTRACE", "0");
    let seconds = 30 + file.metadata()?.len() / (64 * 1024);
    // Set before the child starts, since its allocator would first reserve the whole allowance.
    let set_limits = move || {
        for (resource, most) in [
            (Resource::Core, 0),
            (Resource::Data, MAX_MEMORY_BYTES),
            (Resource::Cpu, seconds),
        ] {
            // This fails where the limit is lower already.
            let _ = setrlimit(
                resource,
                Rlimit {
                    current: Some(most),
                    maximum: Some(most),
                },
            );
        }
        Ok(())
    };
    // SAFETY: between fork and exec, the closure makes system calls only: it neither allocates nor locks.
    unsafe { command.pre_exec(set_limits) };
    command
        .spawn()
        .map(Worker)
        .context("cannot start the Parquet reader")
}

struct Worker(Child);

impl Read for Worker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self
            .0
            .stdout
            .as_mut()
            .map_or(Ok(0), |rows| rows.read(buffer))?;
        if length > 0 || buffer.is_empty() {
            return Ok(length);
        }
        let mut complaint = Vec::new();
        if let Some(mut stderr) = self.0.stderr.take() {
            stderr.read_to_end(&mut complaint)?;
        }
        match self.0.wait()?.code() {
            Some(0) => Ok(0),
            Some(_) => Err(io::Error::other(format!(
                "damaged or unsupported Parquet ({}); download it again, or save it as JSON Lines",
                excerpt(String::from_utf8_lossy(&complaint).trim(), 200)
            ))),
            None => Err(io::Error::other(
                "the Parquet passes the limits on memory, time or nesting; save it in smaller pages, or as JSON Lines",
            )),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if the child has gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Writes the Parquet file on stdin to stdout, and ends the process.
pub fn worker() -> ! {
    fn fail(cause: &str) -> ! {
        eprintln!("{}", excerpt(cause, 200));
        exit(1)
    }
    std::panic::set_hook(Box::new(|panic| {
        fail(panic.payload_as_str().unwrap_or("unreadable data"))
    }));
    match rewrite() {
        Ok(()) => exit(0),
        Err(error) => fail(&error.to_string()),
    }
}

fn rewrite() -> Result<()> {
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let length = file.metadata()?.len();
    let reader = SerializedFileReader::new(Chunks {
        file: file.into(),
        length,
    })?;
    let mut budget = FREE_OUTPUT_BYTES.saturating_add(length.saturating_mul(MAX_EXPANSION));
    let mut output = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    let mut line = Vec::new();
    for row in RowIter::from_file_into(Box::new(reader)) {
        line.clear();
        serde_json::to_writer(&mut line, &Json(&row?))?;
        line.push(b'\n');
        let Some(left) = budget.checked_sub(line.len() as u64) else {
            bail!("it expands past the limit of {MAX_EXPANSION} times its size");
        };
        budget = left;
        output.write_all(&line)?;
    }
    Ok(output.flush()?)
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
        Ok(BufReader::new(FileCursor {
            file: self.file.clone(),
            offset,
        }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length];
        self.get_read(offset)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

struct Json<'a, T>(&'a T);

impl Serialize for Json<'_, Row> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(
            self.0
                .get_column_iter()
                .map(|(name, field)| (name, Json(field))),
        )
    }
}

impl Serialize for Json<'_, Field> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Field::Null => to.serialize_none(),
            Field::Bool(value) => value.serialize(to),
            Field::Int(value) => value.serialize(to),
            Field::Long(value) => value.serialize(to),
            Field::Float(value) => value.serialize(to),
            Field::Double(value) => value.serialize(to),
            Field::Str(text) => text.serialize(to),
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
            other => to.collect_str(other),
        }
    }
}
