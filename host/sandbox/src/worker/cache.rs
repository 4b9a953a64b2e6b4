//! Compiled guests, kept in the user's private cache.
//!
//! An entry is native code, so it is used only if nobody but this user can have written it. After
//! the code come a label, the label's length, and a checksum of the key and all the rest.
//! Entries appear by rename, and are never written in place.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;
use host_core::base::cache_dir::{is_ours, private_folder};
use serde::{Serialize, de::DeserializeOwned};

const MAX_BYTES: u64 = 8 << 30;
/// Raised whenever an entry's layout or a label's meaning changes.
const FORMAT: u32 = 4;

pub struct CacheEntry {
    folder: PathBuf,
    key: String,
}

impl CacheEntry {
    pub fn of(name: &str, settings_hash: u64) -> Result<Self> {
        Ok(Self {
            folder: private_folder("compiled")?,
            key: format!("{name}-{settings_hash:016x}-{FORMAT}"),
        })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.key)
    }

    /// `None` when the entry is missing or corrupt.
    pub fn label<T: DeserializeOwned>(&self) -> Option<T> {
        let file = File::open(self.path()).ok()?;
        let found = file
            .metadata()
            .ok()
            .filter(|it| is_ours(it) && it.mode() & 0o022 == 0)?;
        let number_at = |offset| {
            let mut bytes = [0; 4];
            file.read_exact_at(&mut bytes, offset).ok()?;
            Some(u32::from_le_bytes(bytes))
        };
        let label_end = found.len().checked_sub(8)?;
        let (mut checksum, mut content) = (
            self.checksum(),
            BufReader::with_capacity(1 << 16, (&file).take(label_end + 4)),
        );
        while let chunk @ [_, ..] = content.fill_buf().ok()? {
            checksum.update(chunk);
            let read = chunk.len();
            content.consume(read);
        }
        number_at(label_end + 4).filter(|stored| *stored == checksum.finalize())?;
        let mut label = vec![0; number_at(label_end)? as usize];
        let start = label_end.checked_sub(label.len() as u64)?;
        file.read_exact_at(&mut label, start).ok()?;
        // The time orders eviction, and a read-only cache still serves.
        let _ = file.set_modified(SystemTime::now());
        postcard::from_bytes(&label).ok()
    }

    pub fn store(&self, code: &[u8], label: &impl Serialize) -> Result<()> {
        evict(&self.folder, MAX_BYTES.saturating_sub(code.len() as u64))?;
        let (mut file, mut checksum) = (
            tempfile::NamedTempFile::new_in(&self.folder)?,
            self.checksum(),
        );
        let label = postcard::to_stdvec(label)?;
        for part in [code, &label, &(label.len() as u32).to_le_bytes()] {
            file.write_all(part)?;
            checksum.update(part);
        }
        file.write_all(&checksum.finalize().to_le_bytes())?;
        file.persist(self.path())?;
        Ok(())
    }

    fn checksum(&self) -> crc32fast::Hasher {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(self.key.as_bytes());
        checksum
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
