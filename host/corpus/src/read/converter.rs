//! Rewrites Parquet, workbooks and archives as text, in a child process.
//!
//! Their libraries trust a file's sizes and nesting, so a few hostile bytes can make them panic,
//! overflow the stack or ask for all memory. Only a process can be bounded against those.

use std::{
    fs::File,
    io::{self, BufRead, BufWriter, Cursor, Read, Write},
    os::{fd::AsFd, unix::fs::FileExt},
};

use ::parquet::file::reader::SerializedFileReader;
use anyhow::{Result, anyhow};
use host_core::{
    base::{Halt, text::excerpt},
    process::{Caps, Child, ChildRole, Launcher, Lost, Parent},
};
use serde::{Deserialize, Serialize};

use super::{ClassNames, Stream, packed, parquet, workbook};

const CHUNK_BYTES: usize = 64 << 10;
const MAX_MEMORY_BYTES: u64 = 1 << 30;
const MAX_NAMES_BYTES: u64 = 16 << 20;

/// What the text is. The child says so first.
#[derive(Serialize, Deserialize)]
pub enum Converted {
    JsonLines(ClassNames),
    Csv,
}

/// Reading the text fails at its end if the child did. `sheet` is for a workbook.
pub(super) fn convert(
    file: File,
    is_parquet: bool,
    sheet: Option<&str>,
) -> Result<(Converted, Stream)> {
    let length = file.metadata()?.len();
    let caps = Caps {
        memory: Some(MAX_MEMORY_BYTES),
        cpu_seconds: Some(30 + length / (64 * 1024)),
    };
    let launcher = Launcher::of_this_program(Halt::current())?;
    let mut child = launcher.start(ChildRole::Parquet, caps, Some(file))?;
    child.send(&sheet);
    let form = child.receive(MAX_NAMES_BYTES, None);
    let form = form.map_err(|lost| anyhow!(explain(lost, is_parquet)))?;
    let text = ChildText {
        child: Some(child),
        is_parquet,
        chunk: Cursor::default(),
    };
    Ok((form, packed::bounded(Box::new(text), length, false)))
}

fn explain(lost: Lost, is_parquet: bool) -> String {
    let (status, stderr) = match lost {
        Lost::Ended { status, stderr } => (status, stderr),
        Lost::Halted(reason) => return reason,
        _ => return lost.to_string(),
    };
    match (status.code(), is_parquet) {
        (None, true) => "the Parquet passes the limits on memory, time or nesting; save it in smaller pages, or as JSON Lines".into(),
        (None, false) => "it passes the limits on memory, time or nesting; save it as CSV or JSON".into(),
        (_, true) => format!("damaged or unsupported Parquet ({}); download it again, or save it as JSON Lines", excerpt(&stderr, 200)),
        // These errors of ours name their remedy.
        (_, false) if stderr.contains("; ") => excerpt(&stderr, 600),
        (_, false) => format!("damaged or unsupported ({}); download it again, or save it as CSV", excerpt(&stderr, 200)),
    }
}

struct ChildText {
    /// `None` after the empty frame that ends the text.
    child: Option<Child>,
    is_parquet: bool,
    chunk: Cursor<Vec<u8>>,
}

impl Read for ChildText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty()
            && let Some(child) = &mut self.child
        {
            let chunk = child.receive_bytes(CHUNK_BYTES as u64, None);
            let chunk = chunk.map_err(|lost| io::Error::other(explain(lost, self.is_parquet)));
            self.chunk = Cursor::new(chunk?);
            self.child.take_if(|_| self.chunk.get_ref().is_empty());
        }
        self.chunk.read(buffer)
    }
}

/// The child's side: sends the text of the file on stdin.
pub fn serve(parent: &Parent) -> Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("unreadable data");
        eprintln!("{}", excerpt(cause, 200));
    }));
    let sheet: Option<String> = parent.receive();
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut out = BufWriter::with_capacity(CHUNK_BYTES, Frames(parent));
    let mut magic = [0; 4];
    file.read_exact_at(&mut magic, 0)?;
    if &magic == b"PAR1" {
        let reader = SerializedFileReader::new(file)?;
        parent.send(&Converted::JsonLines(parquet::class_names(&reader)));
        parquet::write_json(&reader, &mut out)?;
    } else if let samples @ [_, ..] = &packed::samples_in(&file)?[..] {
        parent.send(&Converted::JsonLines(ClassNames::default()));
        packed::write_samples(&file, samples, &mut out)?;
    } else {
        parent.send(&Converted::Csv);
        workbook::write_csv(&file, sheet.as_deref(), &mut out)?;
    }
    out.flush()?;
    parent.send_bytes(&[]);
    Ok(())
}

struct Frames<'a>(&'a Parent);

impl Write for Frames<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK_BYTES)];
        self.0.send_bytes(chunk);
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
