//! The bytes of a guest, which the parent only bounds and hashes.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use anyhow::Context;
use host_core::{base::Halt, domain::LoadError};
use sha2::{Digest, Sha256};

const MAX_BYTES: u64 = 512 << 20;

pub struct Wasm {
    pub bytes: Cow<'static, [u8]>,
    pub sha256: String,
}

impl Wasm {
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        if path.is_file() {
            return Self::read_whole(path);
        }
        let pipe = path.to_owned();
        (Halt::current().interrupting(move || Self::read_whole(&pipe)))
            .with_context(|| format!("cannot read {}", path.display()))?
    }

    fn read_whole(path: &Path) -> Result<Self, LoadError> {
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
        Ok(Self::new(bytes))
    }

    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        let bytes = bytes.into();
        Self {
            sha256: hex::encode(Sha256::digest(&bytes)),
            bytes,
        }
    }
}

fn is_source(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    matches!(extension, Some("py" | "js" | "mjs" | "ts" | "rs" | "c"))
}
