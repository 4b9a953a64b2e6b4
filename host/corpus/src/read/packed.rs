//! Text inside gzip or zstd, and the samples inside an inspect_ai `.eval` archive.

use std::{
    fs::File,
    io::{self, BufReader, Read, Take, Write},
};

use anyhow::{Context, Result, bail};
use zip::{CompressionMethod, ZipArchive};

use super::{MAX_ROW_BYTES, MIB, Stream};

/// A file may expand to this size, and by [`MAX_EXPANSION`] times its own beyond that.
const FREE_BYTES: u64 = 256 * MIB as u64;
const MAX_EXPANSION: u64 = 1000;

pub const EXTENSIONS: [&str; 4] = ["gz", "gzip", "zst", "zstd"];

/// Undoes the compression that the file's first bytes name, if any.
pub fn unpack(file: Stream, start: &[u8], file_bytes: u64) -> Result<Stream> {
    let inner: Stream = match start {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(file)?)
        }
        _ => return Ok(file),
    };
    Ok(bounded(inner, file_bytes, true))
}

/// What a file of that size expands to, up to the limit.
pub fn bounded(inner: Stream, file_bytes: u64, is_compressed: bool) -> Stream {
    let limit = FREE_BYTES.saturating_add(file_bytes.saturating_mul(MAX_EXPANSION));
    Box::new(Bounded(inner.take(limit), is_compressed))
}

struct Bounded(Take<Stream>, bool);

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(match self.0.read(buffer) {
            _ if self.0.limit() == 0 => format!(
                "it expands past the limit of {MAX_EXPANSION} times its size; unpack it, or save it as JSON Lines"
            ),
            Err(why) if self.1 => format!("its compression is damaged ({why}); download it again"),
            read => return read,
        }))
    }
}

/// The names of the samples, if the file is such an archive.
pub fn samples_in(file: &File) -> Result<Vec<String>> {
    let archive =
        ZipArchive::new(BufReader::new(file)).context("not a workbook or a whole zip archive")?;
    let mut names = Vec::from_iter(archive.file_names().flatten().map(String::from));
    names.retain(|name| name.starts_with("samples/") && name.ends_with(".json"));
    // They are stored as they finish, which differs from run to run.
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Ok(names)
}

/// Writes each sample as a line of JSON.
pub fn write_samples(file: &File, names: &[String], out: &mut impl Write) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file))?;
    for name in names {
        let entry =
            archive.by_index_raw(archive.index_for_name(name).context("an entry has gone")?)?;
        let json: Box<dyn Read> = match entry.compression() {
            CompressionMethod::STORE => Box::new(entry),
            CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(entry)),
            CompressionMethod::ZSTD => Box::new(zstd::Decoder::new(entry)?),
            other => bail!("{name} is compressed with {other}"),
        };
        // A longer one is refused by the reader of rows.
        let mut line = Vec::new();
        json.take(MAX_ROW_BYTES as u64 + 1).read_to_end(&mut line)?;
        line.retain(|byte| !b"\r\n".contains(byte));
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
