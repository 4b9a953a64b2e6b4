//! What the bytes of a component say of themselves.

use std::collections::BTreeSet;

use host_core::{base::text::excerpt, domain::STARTUP, process::Parent};
use serde::{Deserialize, Serialize};
use wasmparser::{BinaryReader, CustomSectionReader, KnownCustom, Parser, Payload};

use super::segments;

const PREAMBLE: usize = 8;
const MAX_LISTED: usize = 200;
/// The facts must fit in one message.
const MAX_FILE_LIST_BYTES: usize = 768 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The name in the `handler-name` section, made inert.
    pub name: Option<String>,
    /// The languages and tools that the component claims to be made with.
    pub producers: BTreeSet<String>,
    /// The files that `host build` put in, by the `handler-files` section.
    pub files: Vec<String>,
    /// What each instance takes for element segments, which no limiter is asked about.
    pub segment_bytes: u64,
    /// Whether it exports `startup`.
    pub starts_up: bool,
}

impl Facts {
    /// The error says why the bytes are no whole component.
    pub fn of(_: &Parent, bytes: &[u8]) -> Result<Self, String> {
        check_preamble(bytes)?;
        let name = declared_name(bytes).map_err(|error| {
            let offset = error.offset();
            format!("it is truncated or damaged at byte {offset}; copy or build it again")
        })?;
        if let Some(import) = wasi_0_3_import(bytes) {
            return Err(format!(
                "it imports `{}` of WASI 0.3, and the host has WASI 0.2; build it for that, such as with the target wasm32-wasip2",
                excerpt(import, 100)
            ));
        }
        Ok(Self {
            name,
            producers: producers(bytes),
            files: bundled_files(bytes),
            // Bytes that do not parse get no further than the compiler, which says why.
            segment_bytes: segments::copied_bytes(bytes).unwrap_or(u64::MAX),
            starts_up: exports_startup(bytes),
        })
    }
}

fn check_preamble(bytes: &[u8]) -> Result<(), &'static str> {
    let mentions = |text: &[u8]| bytes.windows(text.len()).any(|window| window == text);
    match bytes {
        [] => Err("the file is empty; copy or build it again"),
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(()),
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] if mentions(b"wasi_snapshot_preview1") => Err(
            "it is a WASI preview 1 core module, not a component. If it exports our interface, `host build MODULE.wasm \
             --output guest.wasm` adapts it, as does `wasm-tools component new --adapt`; or build for the target \
             wasm32-wasip2. See docs/reference/handlers.md",
        ),
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => Err(
            "it is a core module, not a component. Build it with `host build`, or wrap it with `wasm-tools \
             component new`",
        ),
        [0, b'a', b's', b'm', ..] => {
            Err("it is truncated or damaged in its first 8 bytes; copy or build it again")
        }
        [0x7f, b'E', b'L', b'F', ..] => Err(
            "it is precompiled or native code, which would run outside the sandbox and is never accepted; give \
             the .wasm component",
        ),
        _ => Err("it is not WebAssembly; give a binary component, such as `host build` makes"),
    }
}

/// Walks the top-level sections, which also finds a truncated file before any compiler starts.
fn declared_name(bytes: &[u8]) -> wasmparser::Result<Option<String>> {
    let mut reader = BinaryReader::new(&bytes[PREAMBLE..], PREAMBLE);
    let mut name = None;
    while !reader.eof() {
        let (id, section) = (reader.read_u8()?, reader.read_reader()?);
        if id == 0 {
            let section = CustomSectionReader::new(section)?;
            if section.name() == "handler-name" {
                let text = str::from_utf8(section.data()).unwrap_or_default();
                name = Some(text.trim()).filter(|name| !name.is_empty());
            }
        }
    }
    Ok(name.map(|name| excerpt(name, 100)))
}

/// The compiler would refuse its async types, and could not say where they come from.
fn wasi_0_3_import(bytes: &[u8]) -> Option<&str> {
    let sections = top_level(bytes).filter_map(|payload| match payload {
        Payload::ComponentImportSection(imports) => Some(imports),
        _ => None,
    });
    let mut names =
        sections.flat_map(|imports| imports.into_iter().map_while(|it| Some(it.ok()?.name.name)));
    names.find(|name| name.starts_with("wasi:") && name.contains("@0.3"))
}

fn exports_startup(bytes: &[u8]) -> bool {
    top_level(bytes).any(|payload| match payload {
        Payload::ComponentExportSection(exports) => {
            let mut exports = exports.into_iter().map_while(Result::ok);
            exports.any(|export| export.name.name == STARTUP)
        }
        _ => false,
    })
}

/// The component's own sections, without those of what it nests.
fn top_level(bytes: &[u8]) -> impl Iterator<Item = Payload<'_>> {
    let mut depth = 0;
    let payloads = Parser::new(0).parse_all(bytes).map_while(Result::ok);
    payloads.filter(move |payload| {
        match payload {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            _ => {}
        }
        depth == 1
    })
}

fn bundled_files(bytes: &[u8]) -> Vec<String> {
    let list = top_level(bytes).find_map(|payload| match payload {
        Payload::CustomSection(it) if it.name() == "handler-files" => {
            str::from_utf8(it.data()).ok()
        }
        _ => None,
    });
    let (mut names, mut size) = (list.unwrap_or_default().split_terminator('\0'), 0);
    let mut files = Vec::new();
    while let Some(name) = names.next() {
        size += name.len() + 16;
        if size > MAX_FILE_LIST_BYTES {
            files.push(format!("and {} more", 1 + names.count()));
            break;
        }
        files.push(name.into());
    }
    files
}

fn producers(bytes: &[u8]) -> BTreeSet<String> {
    let payloads = Parser::new(0).parse_all(bytes).map_while(Result::ok);
    let sections = payloads.filter_map(|payload| match payload {
        Payload::CustomSection(section) => match section.as_known() {
            KnownCustom::Producers(fields) => Some(fields),
            _ => None,
        },
        _ => None,
    });
    sections
        .flat_map(|fields| fields.into_iter().map_while(Result::ok))
        .flat_map(|field| field.values.into_iter().map_while(Result::ok))
        .map(|value| {
            // A version may be followed by a commit and the address of a repository.
            let version = value.version.split(' ').next().unwrap_or_default();
            excerpt(format!("{} {version}", value.name).trim(), 80)
        })
        .take(MAX_LISTED)
        .collect()
}
