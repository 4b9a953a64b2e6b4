//! Makes a component of a core module, and edits a finished one.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use host_core::domain::{Kind, STARTUP};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as ADAPTER_NAME,
    WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER as ADAPTER,
};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{BinaryReader, ComponentExportSectionReader, ExportSectionReader, Parser};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use super::embedded::whole_wit;

const HEADER_BYTES: usize = 8;
const CUSTOM_SECTION: u8 = 0;
const CORE_EXPORT_SECTION: u8 = 7;
const COMPONENT_EXPORT_SECTION: u8 = 11;
/// An instance section that defines one instance with nothing in it.
const EMPTY_INSTANCE: [u8; 5] = [5, 3, 1, 1, 0];

struct Section<'a> {
    id: u8,
    content: &'a [u8],
    /// With its id and length.
    whole: &'a [u8],
}

/// A handler component as it is, or the component for a core module that follows the canonical ABI.
pub fn from_wasm(mut wasm: Vec<u8>) -> Result<Vec<u8>> {
    let kinds = exported_kinds(&wasm)?;
    if Parser::is_component(&wasm) {
        ensure!(
            !kinds.is_empty(),
            "the component exports no interface of wit/handler.wit"
        );
        return Ok(wasm);
    }
    ensure!(
        !kinds.is_empty(),
        "the core module exports no handler function. To become a component, it must be a library (a WASI \
         reactor, with no `main`) that exports an interface of wit/handler.wit, with names such as \
         `agent:handler/detector@0.1.0#scan-message`. An SDK of `host new` does that, as does `wit-bindgen`; then run `host build` again"
    );
    // Bindings from wit-bindgen describe their own world.
    let describes_world = |section: &Section| {
        let name = BinaryReader::new(section.content, 0).read_string();
        section.id == CUSTOM_SECTION && name.is_ok_and(|name| name.starts_with("component-type"))
    };
    if !sections(&wasm)?.iter().any(describes_world) {
        let mut exports: String = kinds.iter().map(|kind| format!("export {kind};")).collect();
        if (export_names(&wasm)?.iter()).any(|name| name.starts_with(STARTUP)) {
            exports += "export startup;";
        }
        let mut resolve = Resolve::default();
        let wit = format!(
            "{}world built {{ import model; import tools; import mcp-stdio; import matrices; {exports} }}",
            whole_wit()
        );
        let package = resolve.push_str("handler.wit", &wit)?;
        let world = resolve.select_world(&[package], Some("built"))?;
        embed_component_metadata(&mut wasm, &resolve, world, StringEncoding::UTF8)?;
    }
    let encoder = ComponentEncoder::default().validate(true).module(&wasm);
    encoder
        .and_then(|encoder| encoder.adapter(ADAPTER_NAME, ADAPTER)?.encode())
        .context("the module does not fit wit/handler.wit and WASI")
}

/// The kinds that a component or a core module exports.
pub fn exported_kinds(wasm: &[u8]) -> Result<Vec<Kind>> {
    let names = export_names(wasm)?;
    let is_exported = |&kind: &Kind| names.iter().any(|name| kind_of(name) == Some(kind));
    Ok(Kind::ALL.iter().copied().filter(is_exported).collect())
}

pub fn export_names(wasm: &[u8]) -> Result<Vec<&str>> {
    let mut names = Vec::new();
    for section in sections(wasm)? {
        if Parser::is_component(wasm) {
            names.extend(component_exports(&section)?);
        } else if section.id == CORE_EXPORT_SECTION {
            for export in ExportSectionReader::new(BinaryReader::new(section.content, 0))? {
                names.push(export?.name);
            }
        }
    }
    Ok(names)
}

/// Drops the other kinds, and an unused `startup`, from a component that exports everything.
///
/// Which functions a Python or JavaScript handler defines is known only once the toolchain has run it.
pub fn keep_exports(wasm: &[u8], kinds: &[Kind], starts_up: bool) -> Result<Vec<u8>> {
    let sections = sections(wasm)?;
    let mut kept = wasm[..HEADER_BYTES].to_vec();
    for section in sections {
        let is_dropped = |name: &&str| match kind_of(name) {
            Some(kind) => !kinds.contains(&kind),
            None => *name == STARTUP && !starts_up,
        };
        match &component_exports(&section)?[..] {
            names if !names.iter().any(is_dropped) => kept.extend(section.whole),
            // An export defines an index too, so something must take its place.
            [_] => kept.extend(EMPTY_INSTANCE),
            _ => bail!("the toolchain put several exports in one section"),
        }
    }
    Ok(kept)
}

/// Records the name that results give the handler.
pub fn set_name(wasm: &mut Vec<u8>, name: &str) {
    let section = CustomSection {
        name: "handler-name".into(),
        data: name.as_bytes().into(),
    };
    section.append_to_component(wasm);
}

/// Records the bundled files, for `host inspect`.
pub fn set_files(wasm: &mut Vec<u8>, files: &[PathBuf]) {
    let names: String = files
        .iter()
        .map(|it| format!("{}\0", it.display()))
        .collect();
    let section = CustomSection {
        name: "handler-files".into(),
        data: names.as_bytes().into(),
    };
    section.append_to_component(wasm);
}

fn kind_of(export: &str) -> Option<Kind> {
    Kind::from_name(export.strip_prefix("agent:handler/")?.split_once('@')?.0)
}

fn component_exports<'a>(section: &Section<'a>) -> Result<Vec<&'a str>> {
    if section.id != COMPONENT_EXPORT_SECTION {
        return Ok(Vec::new());
    }
    let exports = ComponentExportSectionReader::new(BinaryReader::new(section.content, 0))?;
    exports.into_iter().map(|it| Ok(it?.name.name)).collect()
}

/// The top-level sections.
fn sections(wasm: &[u8]) -> Result<Vec<Section<'_>>> {
    ensure!(
        Parser::is_component(wasm) || Parser::is_core_wasm(wasm),
        "it is not WebAssembly"
    );
    let body = &wasm[HEADER_BYTES..];
    let mut reader = BinaryReader::new(body, 0);
    let mut sections = Vec::new();
    while !reader.eof() {
        let start = reader.current_position();
        let id = reader.read_u8()?;
        let length = reader.read_var_u32()?;
        let content = reader
            .read_bytes(length as usize)
            .context("the file is cut short")?;
        let whole = &body[start..reader.current_position()];
        sections.push(Section { id, content, whole });
    }
    Ok(sections)
}
