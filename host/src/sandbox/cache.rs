//! Compiled guests, kept in the user's private cache.
//!
//! An entry is native code, so it is loaded only if nobody but this user can have written it. It
//! ends with a checksum of its key and content, against corruption.
//! Entries appear by rename, and are never written in place.

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;
use wasmtime::{Engine, Module, component::Component};

use crate::cache_dir::{is_ours, private_folder};

const MAX_BYTES: u64 = 2 << 30;
const CHECKSUM_BYTES: u64 = 4;

/// Native code, for a component or for a core module.
pub trait Code: Sized {
    /// # Safety
    /// The bytes must be the output of our own compiler.
    unsafe fn from_bytes(engine: &Engine, bytes: &[u8]) -> wasmtime::Result<Self>;

    /// # Safety
    /// The file must hold the output of our own compiler, and never change.
    unsafe fn from_file(engine: &Engine, path: &Path) -> wasmtime::Result<Self>;
}

macro_rules! impl_code {
    ($($type:ty),+) => {$(
        impl Code for $type {
            unsafe fn from_bytes(engine: &Engine, bytes: &[u8]) -> wasmtime::Result<Self> {
                // SAFETY: the caller makes the same promise.
                unsafe { Self::deserialize(engine, bytes) }
            }

            unsafe fn from_file(engine: &Engine, path: &Path) -> wasmtime::Result<Self> {
                // SAFETY: the caller makes the same promise.
                unsafe { Self::deserialize_file(engine, path) }
            }
        }
    )+};
}

impl_code!(Component, Module);

pub struct Entry {
    folder: PathBuf,
    key: String,
}

impl Entry {
    pub fn of(name: &str, engine: &Engine) -> Result<Self> {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let key = format!("{name}-{:016x}", settings.finish());
        Ok(Self {
            folder: private_folder("compiled")?,
            key,
        })
    }

    /// `None` when the entry is missing or corrupt.
    pub fn load<T: Code>(&self, engine: &Engine) -> Option<T> {
        self.open()?;
        // SAFETY: only this user can write the folder, and the checksum shows that the file is
        // what `store` wrote for this name and engine: the output of our own compiler. Another
        // run may replace it, but only by rename and with such output.
        unsafe { T::from_file(engine, &self.folder.join(&self.key)) }.ok()
    }

    pub fn store(&self, code: &[u8]) -> Result<()> {
        evict(&self.folder, MAX_BYTES.saturating_sub(code.len() as u64))?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(code)?;
        let mut checksum = self.checksum();
        checksum.update(code);
        file.write_all(&checksum.finalize().to_le_bytes())?;
        file.persist(self.folder.join(&self.key))?;
        Ok(())
    }

    fn checksum(&self) -> crc32fast::Hasher {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(self.key.as_bytes());
        checksum
    }

    fn open(&self) -> Option<File> {
        let mut file = File::open(self.folder.join(&self.key)).ok()?;
        self.is_intact(&mut file).ok()?.then(|| {
            // The time orders eviction, and a read-only cache still serves.
            let _ = file.set_modified(SystemTime::now());
            file
        })
    }

    fn is_intact(&self, file: &mut File) -> io::Result<bool> {
        let found = file.metadata()?;
        if !is_ours(&found) || found.mode() & 0o022 != 0 {
            return Ok(false);
        }
        let mut hash = self.checksum();
        let mut code = file.take(found.len().saturating_sub(CHECKSUM_BYTES));
        let mut chunk = vec![0; 1 << 16];
        while let read @ 1.. = code.read(&mut chunk)? {
            hash.update(&chunk[..read]);
        }
        let mut checksum = [0; CHECKSUM_BYTES as usize];
        file.read_exact(&mut checksum)?;
        Ok(hash.finalize().to_le_bytes() == checksum)
    }
}

/// Removes the files used longest ago, until the rest fit in `room` bytes.
fn evict(folder: &Path, room: u64) -> io::Result<()> {
    let mut files: Vec<(SystemTime, u64, PathBuf)> = fs::read_dir(folder)?
        .filter_map(|entry| {
            let entry = entry.ok()?;
            let found = entry.metadata().ok()?;
            Some((found.modified().ok()?, found.len(), entry.path()))
        })
        .collect();
    files.sort();
    let mut kept = 0;
    for (_, size, path) in files.iter().rev() {
        kept += size;
        if kept > room {
            // Another run may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn eviction_keeps_the_newest_files_that_fit() {
        let folder = tempfile::tempdir().unwrap();
        for age in 0..5 {
            let file = File::create(folder.path().join(age.to_string())).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age))
                .unwrap();
        }
        evict(folder.path(), 250).unwrap();
        let left: Vec<bool> = (0..5)
            .map(|age| folder.path().join(age.to_string()).exists())
            .collect();
        assert_eq!(left, [true, true, false, false, false]);
    }
}
