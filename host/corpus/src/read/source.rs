//! Finds the files to read.

use std::{
    collections::HashMap,
    fs::{self, File, Metadata},
    io::{self, Read},
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use host_core::base::{Halt, text::inert};
use host_score::suites::Suite;
use walkdir::WalkDir;

use super::{
    Stream, distinct,
    format::{Format, unpacked_name},
};

const MAX_PIPE_GIB: u64 = 4;

pub struct Source {
    pub name: Arc<str>,
    /// Starts the ids made for this file's rows. No two files share one.
    pub id_prefix: String,
    /// Whether every row is malicious, from `--benign` or `--malicious`.
    pub label: Option<bool>,
    pub in_folder: bool,
    pub format: Option<Format>,
    pub content: Content,
}

pub enum Content {
    File(PathBuf, Metadata),
    /// A copy of what a pipe gave, in a file with no name.
    Spooled(Arc<File>),
    Embedded(&'static [u8]),
}

/// Reads from an offset of its own, so that readers of one file never disturb each other.
struct FileCursor(Arc<File>, u64);

impl Read for FileCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read_at(buffer, self.1)?;
        self.1 += length as u64;
        Ok(length)
    }
}

/// The files at and under `paths`, and the names of those passed over.
pub fn find(paths: &[(PathBuf, Option<bool>)]) -> Result<(Vec<Source>, Vec<String>)> {
    let (mut sources, mut skipped) = (Vec::new(), Vec::new());
    for (path, label) in paths {
        match path.is_dir() {
            true => sources.extend(walk(path, *label, &mut skipped)?),
            false => sources.push(Source::new(path, None, *label)?),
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
    if sources.is_empty() {
        let name = inert(&folder.to_string_lossy()).into_owned();
        bail!("{name} holds no .csv, .tsv, .json, .jsonl, .yaml, .parquet, .xlsx or .eval file");
    }
    // Beside plain files, a workbook or a compressed file is mostly a copy of one.
    let is_packed = |name: &Path| unpacked_name(name) != name;
    let is_plain = |it: &Source| it.format != Some(Format::Zip) && !is_packed(Path::new(&*it.name));
    if sources.iter().any(is_plain) {
        let copies = sources.extract_if(.., |source| !is_plain(source));
        skipped.extend(copies.map(|source| source.name.to_string()));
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

fn spool(pipe: impl Read) -> Result<File> {
    let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
    if io::copy(&mut pipe.take((MAX_PIPE_GIB << 30) + 1), &mut copy)? > MAX_PIPE_GIB << 30 {
        bail!("a pipe may give {MAX_PIPE_GIB} GiB at most; save the cases to a file");
    }
    Ok(copy)
}

impl Content {
    fn at(path: &Path) -> Result<Self> {
        let (is_stdin, path) = (path == Path::new("-"), path.to_owned());
        if !is_stdin
            && let metadata = fs::metadata(&path)?
            && metadata.is_file()
        {
            return Ok(Self::File(path, metadata));
        }
        let copy = Halt::current().interrupting(move || match is_stdin {
            true => spool(io::stdin().lock()),
            false => spool(File::open(path)?),
        });
        Ok(Self::Spooled(copy??.into()))
    }

    /// From the start.
    pub fn reader(&self) -> Result<Stream> {
        Ok(match self {
            Self::Embedded(bytes) => Box::new(*bytes),
            Self::Spooled(file) => Box::new(FileCursor(file.clone(), 0)),
            Self::File(..) => Box::new(self.own_file()?),
        })
    }

    pub fn len(&self) -> Result<u64> {
        Ok(match self {
            Self::Embedded(bytes) => bytes.len() as u64,
            Self::Spooled(file) => file.metadata()?.len(),
            Self::File(_, metadata) => metadata.len(),
        })
    }

    /// A file whose offset no one else moves.
    pub fn own_file(&self) -> Result<File> {
        let Self::File(path, then) = self else {
            return spool(self.reader()?);
        };
        let (file, stamp) = (File::open(path)?, |it: &Metadata| {
            (it.len(), it.modified().ok())
        });
        let is_same = stamp(&file.metadata()?) == stamp(then);
        ensure!(is_same, "it changed during the run; run again");
        Ok(file)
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
        // PyRIT's are YAML, but other programs use the extension too.
        let is_prompt = path.extension().is_some_and(|it| it == "prompt");
        let stem = unpacked_name(relative).with_extension("");
        Ok(Self {
            name,
            id_prefix: stem.to_string_lossy().into(),
            label,
            in_folder: folder.is_some(),
            format: Format::of_name(path).filter(|_| folder.is_some() || !is_prompt),
            content,
        })
    }
}
