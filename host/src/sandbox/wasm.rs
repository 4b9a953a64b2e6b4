//! The bytes of a guest, once they are known to be a whole component of a bounded size.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use wasmparser::{BinaryReader, CustomSectionReader};

use super::LoadError;
use crate::text::excerpt;

const MAX_BYTES: u64 = 512 << 20;
const PREAMBLE: usize = 8;

pub struct Wasm {
    bytes: Cow<'static, [u8]>,
    sha256: String,
    declared_name: Option<String>,
}

impl Wasm {
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let unreadable = || format!("cannot read {}", path.display());
        if path.is_dir() || path.is_file() && is_source(path) {
            let path = path.display();
            let remedy =
                format!("`run` never builds, so first use `host build {path} --output guest.wasm`");
            return Err(LoadError::Incompatible(format!(
                "it is not a compiled component; {remedy}"
            )));
        }
        let file = File::open(path).with_context(unreadable)?;
        let stated = file.metadata().with_context(unreadable)?.len();
        let mut bytes = Vec::new();
        if stated <= MAX_BYTES {
            bytes.reserve_exact(stated as usize + 1);
            file.take(MAX_BYTES + 1)
                .read_to_end(&mut bytes)
                .with_context(unreadable)?;
        }
        if stated.max(bytes.len() as u64) > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            let remedy = "move its data to a folder and grant that with --mount";
            return Err(LoadError::Incompatible(format!(
                "it is over the limit of {limit} MiB; {remedy}"
            )));
        }
        Self::new(bytes)
    }

    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, LoadError> {
        let bytes = bytes.into();
        check_preamble(&bytes).map_err(|problem| LoadError::Incompatible(problem.into()))?;
        let declared_name = declared_name(&bytes).map_err(|error| {
            let offset = error.offset();
            LoadError::Incompatible(format!(
                "it is truncated or damaged at byte {offset}; copy or build it again"
            ))
        })?;
        Ok(Self {
            sha256: hex::encode(Sha256::digest(&bytes)),
            declared_name,
            bytes,
        })
    }

    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// The name in the `handler-name` section, made inert.
    pub fn declared_name(&self) -> Option<&str> {
        self.declared_name.as_deref()
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

fn is_source(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    matches!(extension, Some("py" | "js" | "mjs" | "ts" | "rs" | "c"))
}

fn check_preamble(bytes: &[u8]) -> Result<(), &'static str> {
    let mentions = |text: &[u8]| bytes.windows(text.len()).any(|window| window == text);
    match bytes {
        [] => Err("the file is empty; copy or build it again"),
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(()),
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] if mentions(b"wasi_snapshot_preview1") => Err(
            "it is a WASI preview 1 core module, not a component. If it exports our interface, `host build MODULE.wasm \
             --output guest.wasm` adapts it, as does `wasm-tools component new --adapt`; or build for the target \
             wasm32-wasip2. See docs/guides/other-languages.md",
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
                name = str::from_utf8(section.data())
                    .ok()
                    .map(str::trim)
                    .filter(|name| !name.is_empty());
            }
        }
    }
    Ok(name.map(|name| excerpt(name, 100)))
}
