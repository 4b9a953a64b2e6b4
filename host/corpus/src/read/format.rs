//! Tells a file's format, and opens its rows.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::text::inert;

use super::{
    Choices, Pass,
    columns::is_text_name,
    converter::{self, Converted},
    json::JsonRows,
    packed,
    row::{ClassNames, FileRows},
    shapes::EVERY_LIST,
    source::Source,
    table::TableRows,
    window::Window,
    yaml,
};

/// How files that we cannot read begin, and what to do about each.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (
        b"\xd0\xcf\x11\xe0",
        "an `.xls` workbook, or one with a password; save it as CSV or `.xlsx`",
    ),
    (b"\xfd7zXZ", "compressed with xz; unpack it, or pipe it in"),
    (
        b"```",
        "wrapped in a Markdown code fence; remove its first and last lines",
    ),
    (b"PAR1", "compressed Parquet; unpack it"),
    (b"PK\x03\x04", "a compressed workbook or archive; unpack it"),
    (b"\x1f\x8b", "compressed twice; unpack it"),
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
pub enum Format {
    Table,
    Json,
    Yaml,
    Parquet,
    /// A workbook or an inspect_ai log.
    Zip,
}

/// `a.csv` for `a.csv.gz`.
pub fn unpacked_name(path: &Path) -> PathBuf {
    let extension = path.extension().unwrap_or_default();
    match packed::EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
    {
        true => path.with_extension(""),
        false => path.into(),
    }
}

impl Source {
    /// The file's rows from the start.
    pub fn rows(&self, pass: &mut Pass) -> Result<Box<dyn FileRows>> {
        let (choices, notes, name) = (&pass.files.choices, &mut pass.notes, inert(&self.name));
        let cannot_read = || format!("cannot read {name}");
        let start_of = |file: Result<Box<dyn Read + Send>>| {
            let mut start = Vec::new();
            file.and_then(|file| Ok(file.take(64).read_to_end(&mut start)?))
                .with_context(cannot_read)
                .map(|_| start)
        };
        let (outer, path) = (
            start_of(self.content.reader())?,
            choices.rows.as_deref().filter(|it| *it != EVERY_LIST),
        );
        let is_parquet = outer.starts_with(b"PAR1");
        if is_parquet || outer.starts_with(b"PK\x03\x04") {
            let converted = self
                .content
                .file()
                .and_then(|file| converter::convert(&file, is_parquet, path));
            let (form, text) = converted.with_context(cannot_read)?;
            let window = Window::open(&self.name, "row", text, notes)?;
            return Ok(match form {
                Converted::JsonLines(names) => Box::new(JsonRows::new(window, None, names)),
                Converted::Csv => {
                    pass.has_used_rows |= path.is_some();
                    Box::new(TableRows::new(window, choices, false, notes)?)
                }
            });
        }
        let text = || packed::unpack(self.content.reader()?, &outer, self.content.len()?);
        let start = start_of(text())?;
        for (magic, what) in OTHER_FORMATS {
            ensure!(!start.starts_with(magic), "{name} is {what}");
        }
        ensure!(
            !matches!(
                start[..],
                [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]
            ),
            "{name} looks like UTF-16 without a byte-order mark; save it as UTF-8"
        );
        let window = Window::open(&self.name, "line", text().with_context(cannot_read)?, notes)?;
        let may_be_list = self.format.is_none() && self.label.is_some();
        let is_txt = unpacked_name(Path::new(&*self.name))
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("txt"));
        let by_content = || Format::of_text(window.rest(), may_be_list && is_txt, choices);
        let json = match self.format.unwrap_or_else(by_content) {
            Format::Json => window,
            Format::Yaml => {
                if self.format.is_none() {
                    notes.about_file(&self.name, "read as YAML, in which ` #` starts a comment");
                }
                yaml::to_json(window, choices, notes)?
            }
            Format::Table => {
                let rows = TableRows::new(window, choices, may_be_list, notes)?;
                return Ok(Box::new(rows));
            }
            Format::Parquet => bail!(
                "{name} does not start as a Parquet file does; download it again, or correct its extension"
            ),
            Format::Zip => bail!(
                "{name} does not start as a file of its kind does; download it again, or correct its extension"
            ),
        };
        pass.has_used_rows |= path.is_some();
        Ok(Box::new(JsonRows::new(json, path, ClassNames::default())))
    }
}

impl Format {
    pub fn of_name(path: &Path) -> Option<Self> {
        match unpacked_name(path)
            .extension()?
            .to_str()?
            .to_ascii_lowercase()
            .as_str()
        {
            "csv" | "tsv" | "tab" => Some(Self::Table),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "parquet" => Some(Self::Parquet),
            "xlsx" | "eval" => Some(Self::Zip),
            _ => None,
        }
    }

    /// A file that `is_lines` is YAML only if an item has the key of a text.
    fn of_text(text: &str, is_lines: bool, choices: &Choices) -> Self {
        let opens_json = |text: &str| match text.split_at_checked(1) {
            Some(("{", rest)) => rest.trim_start().starts_with(['"', '}']),
            Some(("[", rest)) => rest.trim_start().starts_with(['"', '{', ']']),
            _ => false,
        };
        let lines = text.lines().map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (first, second) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
        let is_item = |line: &str| line == "-" || line.starts_with("- ");
        let has_key = |line: &str| {
            let key = line.trim_start_matches([' ', '-', '{']).split_once(':');
            line.starts_with([' ', '-']) && key.is_some_and(|(key, _)| is_text_name(key, choices))
        };
        if opens_json(text.trim_start()) {
            Self::Json
        } else if (first == "---" || is_item(first) || first.ends_with(':') && is_item(second))
            && (!is_lines || text.lines().any(has_key))
        {
            Self::Yaml
        } else {
            Self::Table
        }
    }
}
