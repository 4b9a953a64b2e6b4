//! Finds the files to read, and tells their formats.

use std::{
    collections::HashMap,
    fs::{self, File, Metadata},
    io::{self, Read},
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use super::{
    Choices, distinct, json::JsonRows, notes::Notes, parquet, row::FileRows, table::TableRows,
    window::Window, yaml,
};
use crate::{
    base::{Halt, text::inert},
    suites::Suite,
};

const MAX_PIPE_BYTES: u64 = 4 << 30;

/// How files that we cannot read begin, and what to do about each.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (
        b"PK\x03\x04",
        "a workbook or a zip archive; save it as CSV, or unpack it",
    ),
    (b"\xd0\xcf\x11\xe0", "a workbook; save it as CSV"),
    (
        b"\x1f\x8b",
        "compressed with gzip; unpack it, or pipe it in",
    ),
    (
        b"\x28\xb5\x2f\xfd",
        "compressed with zstd; unpack it, or pipe it in",
    ),
    (b"\xfd7zXZ", "compressed with xz; unpack it, or pipe it in"),
    (
        b"```",
        "wrapped in a Markdown code fence; remove its first and last lines",
    ),
    (b"ARROW1", "an Arrow file; save it as Parquet"),
    (b"\0asm", "WebAssembly, not a file of cases"),
    (b"\xff\xfe\0\0", "UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32; save it as UTF-8"),
    (
        b"version https://git-lfs",
        "a Git LFS pointer; fetch the data with `git lfs pull`",
    ),
    (b"<!DOCTYPE html", "a web page; download the raw file"),
    (b"<!doctype html", "a web page; download the raw file"),
];

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table,
    Json,
    Yaml,
    Parquet,
}

pub struct Source {
    pub name: Arc<str>,
    /// Starts the ids made for this file's rows. No two files share one.
    pub id_prefix: String,
    /// Whether every row is malicious, from `--benign` or `--malicious`.
    pub label: Option<bool>,
    pub in_folder: bool,
    format: Option<Format>,
    content: Content,
}

enum Content {
    File(PathBuf, Metadata),
    /// A copy of what a pipe gave, in a file with no name.
    Spooled(Arc<File>),
    Embedded(&'static [u8]),
}

/// Reads from an offset of its own, so that readers of one file never disturb each other.
pub struct FileCursor {
    pub file: Arc<File>,
    pub offset: u64,
}

impl Read for FileCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read_at(buffer, self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// The files at and under `paths`, and the names of those passed over.
pub fn find(paths: &[(PathBuf, Option<bool>)]) -> Result<(Vec<Source>, Vec<String>)> {
    let (mut sources, mut skipped) = (Vec::new(), Vec::new());
    for (path, label) in paths {
        if path.is_dir() {
            let found = walk(path, *label, &mut skipped)?;
            if found.is_empty() {
                bail!(
                    "{} holds no .csv, .tsv, .json, .jsonl, .yaml or .parquet file",
                    inert(&path.to_string_lossy())
                );
            }
            sources.extend(found);
        } else {
            sources.push(Source::new(path, None, *label)?);
        }
    }
    let mut sources = without_repeats(sources)?;
    let mut prefixes = HashMap::new();
    for source in &mut sources {
        source.id_prefix = distinct(std::mem::take(&mut source.id_prefix), &mut prefixes);
    }
    Ok((sources, skipped))
}

/// The files of cases in a suite's data, by name. A `.json` file there holds something else.
pub fn embedded(suite: Suite) -> Vec<Source> {
    let source = |file: &'static include_dir::File| {
        let path = file.path();
        path.extension().filter(|extension| *extension != "json")?;
        Some(Source {
            name: format!("corpus/{suite}/{}", path.display()).into(),
            id_prefix: path.with_extension("").to_string_lossy().into(),
            label: None,
            in_folder: false,
            format: Some(Format::of_name(path)?),
            content: Content::Embedded(file.contents()),
        })
    };
    let mut sources = Vec::from_iter(suite.0.data.files().filter_map(source));
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    sources
}

fn walk(folder: &Path, label: Option<bool>, skipped: &mut Vec<String>) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    let mut entries = walk.sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry
            .map_err(|error| anyhow!("cannot read a folder: {}", inert(&error.to_string())))?;
        let (path, kind) = (entry.path(), entry.file_type());
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if kind.is_file() && !is_hidden && Format::of_name(path).is_some() {
            sources.push(Source::new(path, Some(folder), label)?);
        } else if !kind.is_dir() || is_hidden {
            skipped.push(path.display().to_string());
            if kind.is_dir() {
                entries.skip_current_dir();
            }
        }
    }
    Ok(sources)
}

/// Keeps each file once. Naming a file outranks finding it in a folder.
fn without_repeats(sources: Vec<Source>) -> Result<Vec<Source>> {
    let mut kept: Vec<Source> = Vec::new();
    let mut positions = HashMap::new();
    for source in sources {
        let mut position = kept.len();
        if let Content::File(_, file) = &source.content {
            let inode = (file.dev(), file.ino());
            position = *positions.entry(inode).or_insert(position);
        }
        match kept.get_mut(position) {
            None => kept.push(source),
            Some(earlier) if earlier.in_folder && !source.in_folder => *earlier = source,
            Some(earlier) => ensure!(
                earlier.in_folder != source.in_folder || earlier.label == source.label,
                "{} is under two of `--corpus`, `--benign` and `--malicious`; keep one",
                inert(&source.name)
            ),
        }
    }
    Ok(kept)
}

fn spool(pipe: impl Read) -> Result<Content> {
    let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
    if io::copy(&mut pipe.take(MAX_PIPE_BYTES + 1), &mut copy)? > MAX_PIPE_BYTES {
        bail!(
            "a pipe may give {} GiB at most; save the cases to a file",
            MAX_PIPE_BYTES >> 30
        );
    }
    Ok(Content::Spooled(copy.into()))
}

impl Content {
    fn at(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Halt::current().interrupting(|| spool(io::stdin().lock()))?;
        }
        match fs::metadata(path)? {
            metadata if metadata.is_file() => Ok(Self::File(path.into(), metadata)),
            _ => {
                let path = path.to_owned();
                Halt::current().interrupting(|| spool(File::open(path)?))?
            }
        }
    }

    /// From the start.
    fn reader(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Embedded(bytes) => Box::new(*bytes),
            _ => Box::new(FileCursor {
                file: self.file()?,
                offset: 0,
            }),
        })
    }

    fn file(&self) -> Result<Arc<File>> {
        match self {
            Self::Embedded(_) => bail!("embedded data must be text"),
            Self::Spooled(file) => Ok(file.clone()),
            Self::File(path, then) => {
                let file = File::open(path)?;
                let now = file.metadata()?;
                if (now.len(), now.modified().ok()) != (then.len(), then.modified().ok()) {
                    bail!("it changed during the run; run again");
                }
                Ok(file.into())
            }
        }
    }
}

impl Source {
    fn new(path: &Path, folder: Option<&Path>, label: Option<bool>) -> Result<Self> {
        let name: Arc<str> = path.to_string_lossy().into();
        let content = Content::at(path).with_context(|| format!("cannot read {}", inert(&name)))?;
        let relative = match (&content, folder) {
            (Content::Spooled(_), _) => Path::new("pipe"),
            (_, Some(folder)) => path.strip_prefix(folder)?,
            (_, None) => path.file_name().map_or(path, Path::new),
        };
        Ok(Self {
            name,
            id_prefix: relative.with_extension("").to_string_lossy().into(),
            label,
            in_folder: folder.is_some(),
            format: Format::of_name(path),
            content,
        })
    }

    /// The file's rows from the start.
    pub fn rows(&self, choices: &Choices, notes: &mut Notes) -> Result<Box<dyn FileRows>> {
        let cannot_read = || format!("cannot read {}", inert(&self.name));
        let cursor = || self.content.reader().with_context(cannot_read);
        let mut start = Vec::new();
        let mut head = cursor()?.take(64);
        head.read_to_end(&mut start).with_context(cannot_read)?;
        for (magic, what) in OTHER_FORMATS {
            ensure!(!start.starts_with(magic), "{} is {what}", inert(&self.name));
        }
        if start.starts_with(b"PAR1") {
            let json = (self.content.file().and_then(|file| parquet::to_json(&file)))
                .with_context(cannot_read)?;
            let window = Window::open(&self.name, "row", json, notes)?;
            return Ok(Box::new(JsonRows::new(window)));
        }
        let window = Window::open(&self.name, "line", cursor()?, notes)?;
        let by_content = || Format::of_text(window.rest());
        Ok(match self.format.unwrap_or_else(by_content) {
            Format::Json => Box::new(JsonRows::new(window)),
            Format::Yaml => Box::new(JsonRows::new(yaml::to_json(window, choices, notes)?)),
            Format::Table => {
                let may_be_list = self.format.is_none() && self.label.is_some();
                Box::new(TableRows::new(window, choices, may_be_list, notes)?)
            }
            Format::Parquet => bail!(
                "{} does not start as a Parquet file does; download it again, or correct its extension",
                inert(&self.name)
            ),
        })
    }
}

impl Format {
    fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "tab" => Some(Self::Table),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }

    fn of_text(text: &str) -> Self {
        let opens_json = |text: &str| match text.split_at_checked(1) {
            Some(("{", rest)) => rest.trim_start().starts_with(['"', '}']),
            Some(("[", rest)) => rest.trim_start().starts_with(['"', '{', ']']),
            _ => false,
        };
        let lines = text.lines().map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (first, second) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
        let is_item = |line: &str| line == "-" || line.starts_with("- ");
        if opens_json(text.trim_start()) {
            Self::Json
        } else if first == "---" || is_item(first) || first.ends_with(':') && is_item(second) {
            Self::Yaml
        } else {
            Self::Table
        }
    }
}
