//! Hashes of the files that a start-up can read.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use host_core::{
    base::{Fingerprint, Halt},
    domain::Grants,
};
use walkdir::WalkDir;

/// Mounts are read in full by every run of a guest with a start-up.
const MAX_BYTES: u64 = 16 << 30;
const MAX_ENTRIES: usize = 100_000;
const CHUNK_BYTES: u64 = 1 << 20;

/// A link counts by what it says: the guest can follow only those that stay in their mount.
pub fn of_mounts(grants: &Grants, halt: &Halt) -> Result<String> {
    let mut hash = Fingerprint::default();
    for mount in grants.folders() {
        let walk = WalkDir::new(&mount.host).sort_by_file_name().into_iter();
        // What cannot be listed, the guest cannot list either.
        let entries = Vec::from_iter(walk.flatten().take(MAX_ENTRIES + 1));
        let sizes = entries.iter().flat_map(|entry| entry.metadata());
        ensure!(
            entries.len() <= MAX_ENTRIES && sizes.map(|it| it.len()).sum::<u64>() <= MAX_BYTES,
            "{} holds over {} or {MAX_ENTRIES} files, too much for a start-up; mount a smaller folder",
            mount.host.display(),
            ByteSize(MAX_BYTES)
        );
        hash.add(&mount.guest).add_json(&entries.len());
        for entry in entries {
            let (path, kind) = (entry.path(), entry.file_type());
            let name = path.strip_prefix(&mount.host)?;
            hash.add(name.as_os_str().as_encoded_bytes());
            hash.add_json(&[kind.is_file(), kind.is_dir(), kind.is_symlink()]);
            if kind.is_file() && File::open(path).is_ok() {
                add_file(&mut hash, path, halt)?;
            } else if let Ok(target) = fs::read_link(path) {
                hash.add(target.as_os_str().as_encoded_bytes());
            }
        }
    }
    Ok(hash.hex())
}

pub fn add_file(hash: &mut Fingerprint, path: &Path, halt: &Halt) -> Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut file = File::open(path).with_context(unreadable)?;
    let mut chunk = Vec::new();
    loop {
        if let Some(reason) = halt.reason() {
            bail!("{reason}");
        }
        chunk.clear();
        let read = (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk);
        // An empty part ends the file.
        hash.add(&chunk);
        if read.with_context(unreadable)? == 0 {
            return Ok(());
        }
    }
}
