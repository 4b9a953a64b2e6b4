//! Tells a file's format, and opens its rows.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::text::inert;
use regex::bytes::Regex;

use super::{
    FileRows, Reader, Stream, Window,
    converter::{self, Converted},
    is_text_name,
    json::JsonRows,
    packed,
    shapes::EVERY_LIST,
    table::TableRows,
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

/// Patterns for a text's first lines, without comments and empty ones.
const JSON: &str = r#"\A\s*(\{\s*["}]|\[\s*(["{\]]|\[\s*["{]))"#;
const YAML_LIST: &str = r"\A\s*(---\n|-\s|.*:\n *-\s)";
const YAML_ENTRIES: &str = r"\A(---\n)?(- \{?)?KEY:( .*)?\n(([ -].*|KEY:( .*)?)\n)*\z";
const YAML_NESTING: &str =
    r"(?m)KEY:( [|>][-+]?)?$|^([ -]+\{?|[a-z]+_)[a-z]\w*: |^[a-z]\w*: [\[{].*[\]}]$";
/// Enough of a sign even if other lines are broken.
const YAML_RECORDS: &str = r"(?m)\A(---\n)?(KEY:(?s:.*))?^KEY:\n *- [a-z]\w*:";
const XML: &str = r"\A<\?xml[^>]*>\n|\A<[\w:-]+[^>]*>\n\s+<";
const TOML: &str = r"\A((\[+KEY\]+|KEY = .*)\n){2}";
const CODE: &str = r"\A([\[{][\[{\s]*'|\{\n\s*KEY:)";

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
    let is_packed = |it: &&str| extension.eq_ignore_ascii_case(it);
    match packed::EXTENSIONS.iter().any(is_packed) {
        true => path.with_extension(""),
        false => path.into(),
    }
}

fn extension(path: &Path) -> Option<String> {
    Some(unpacked_name(path).extension()?.to_str()?.to_lowercase())
}

impl Reader<'_> {
    /// The rows of the file that is next.
    pub fn open(&mut self) -> Result<Box<dyn FileRows>> {
        let (source, choices, name) = (
            self.source(),
            &self.files.choices,
            inert(&self.source().name),
        );
        let cannot_read = || format!("cannot read {name}");
        let start_of = |file: Result<Stream>| -> Result<Vec<u8>> {
            let mut start = Vec::new();
            Ok(file?.take(64).read_to_end(&mut start).map(|_| start)?)
        };
        let outer = start_of(source.content.reader()).with_context(cannot_read)?;
        let path = choices.rows.as_deref().filter(|it| *it != EVERY_LIST);
        let is_parquet = outer.starts_with(b"PAR1");
        if is_parquet || outer.starts_with(b"PK\x03\x04") {
            let convert = || converter::convert(source.content.own_file()?, is_parquet, path);
            let (form, text) = convert().with_context(cannot_read)?;
            let window = Window::open(&source.name, "row", text)?;
            if let Converted::JsonLines(names) = form {
                self.file.records.class_names = names;
                return Ok(Box::new(JsonRows::new(window, None)));
            }
            self.all.has_used_rows |= path.is_some();
            let rows = TableRows::new(window, choices, false, &mut self.all.notes);
            return Ok(Box::new(rows?));
        }
        let text = || packed::unpack(source.content.reader()?, &outer, source.content.len()?);
        let start = start_of(text()).with_context(cannot_read)?;
        for (magic, what) in OTHER_FORMATS {
            ensure!(!start.starts_with(magic), "{name} is {what}");
        }
        if let [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] = start[..] {
            bail!("{name} looks like UTF-16 without a byte-order mark; save it as UTF-8");
        }
        let window = Window::open(&source.name, "line", text().with_context(cannot_read)?)?;
        let may_be_list = source.format.is_none() && source.label.is_some();
        let format = match source.format {
            None | Some(Format::Table) => self.format_of(window.rest(), may_be_list)?,
            Some(format) => format,
        };
        let notes = &mut self.all.notes;
        let json = match format {
            Format::Json => window,
            Format::Yaml => yaml::rows(window, &|key| is_text_name(key, choices), notes)?,
            Format::Table => {
                return Ok(Box::new(TableRows::new(
                    window,
                    choices,
                    may_be_list,
                    notes,
                )?));
            }
            Format::Parquet | Format::Zip => bail!(
                "{name} does not start as a file of its kind does; download it again, or correct its extension"
            ),
        };
        self.all.has_used_rows |= path.is_some();
        Ok(Box::new(JsonRows::new(json, path)))
    }

    /// A document is known under any name, so that its lines are never taken for texts.
    fn format_of(&mut self, text: &str, may_be_list: bool) -> Result<Format> {
        let (source, choices) = (self.source(), &self.files.choices);
        let is_kept = |it: &str| !(it.is_empty() || it.starts_with('#') || it.starts_with("//"));
        let lines = text.split(['\n', '\r']).filter(|it| is_kept(it.trim()));
        let lines = Vec::from_iter(lines.map(str::trim_end).take(200));
        let head = lines.join("\n").replace(['\t', '\u{a0}'], " ") + "\n";
        let fits = |pattern: &str| {
            let pattern = pattern.replace("KEY", r#""?[A-Za-z][\w.-]*"?"#);
            Regex::new(&format!("(?-u){pattern}")).is_ok_and(|it| it.is_match(head.as_bytes()))
        };
        let keys = lines.iter().filter_map(|line| line.split_once(':'));
        let keys = Vec::from_iter(keys.map(|(key, _)| key));
        let is_text = |key: &&str| *key == "value" || is_text_name(key, choices);
        // Under these names, a dash or a colon is more likely to be part of a text.
        let is_txt = extension(Path::new(&*source.name)).is_some_and(|it| it == "txt");
        let is_lines = source.format.is_some() || is_txt && may_be_list;
        let has_field = keys
            .iter()
            .any(|it| it.starts_with([' ', '-']) && is_text(it));
        let is_record = matches!(keys[..], [one, other, ..] if one != other)
            && keys.iter().all(|key| key.to_lowercase() == *key)
            && (!is_lines || keys.iter().any(is_text));
        if fits(JSON) {
            return Ok(Format::Json);
        } else if (!is_lines || has_field) && fits(YAML_LIST)
            || fits(YAML_RECORDS)
            || fits(YAML_ENTRIES) && (is_record || fits(YAML_NESTING))
        {
            self.note("read as YAML, in which ` #` starts a comment");
            return Ok(Format::Yaml);
        }
        let others = [("XML", XML), ("TOML", TOML), ("Python or JavaScript", CODE)];
        if let Some((what, _)) = others.iter().find(|it| may_be_list && fits(it.1)) {
            bail!(
                "{} looks like {what}, and not like one text a line; save its cases as JSON, YAML or CSV",
                inert(&source.name)
            );
        }
        Ok(Format::Table)
    }
}

impl Format {
    pub fn of_name(path: &Path) -> Option<Self> {
        match &*extension(path)? {
            "csv" | "tsv" | "tab" => Some(Self::Table),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "yaml" | "yml" | "prompt" => Some(Self::Yaml),
            "parquet" => Some(Self::Parquet),
            "xlsx" | "eval" => Some(Self::Zip),
            _ => None,
        }
    }
}
