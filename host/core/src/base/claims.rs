//! Keeps a command's outputs off its inputs, and off each other.

use std::{
    collections::HashMap,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use super::output::{check_writable, is_stream, resolve};

/// What one command reads and writes. Every output is claimed before any work is done.
#[derive(Default)]
pub struct Claims {
    /// By device and inode, which no link or spelling changes.
    inputs: HashMap<(u64, u64), PathBuf>,
    outputs: Vec<PathBuf>,
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|it| (it.dev(), it.ino()))
}

impl Claims {
    /// A folder among `inputs` stands for all that is in it, or that it links to.
    pub fn reading(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut claims = Self::default();
        for input in inputs {
            let input = input.as_ref();
            // No reader enters a hidden folder, and `.git` may be huge.
            let is_read = |it: &walkdir::DirEntry| {
                it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
            };
            let walk = WalkDir::new(input).follow_links(true).into_iter();
            let found = walk.filter_entry(is_read).flatten();
            let found = found.filter_map(|it| Some((identity(it.path())?, input.into())));
            claims.inputs.extend(found);
        }
        claims
    }

    /// Fails if writing `path` would harm an input or another output.
    pub fn check(&self, path: &Path) -> Result<()> {
        let (target, name) = (resolve(path), path.display());
        let mut places = target.ancestors().filter_map(identity);
        match places.find_map(|place| self.inputs.get(&place)) {
            Some(input) if input.is_dir() => bail!(
                "cannot write {name}: it is in {}, an input of this command; choose a path outside that folder",
                input.display()
            ),
            Some(input) => bail!(
                "cannot write {name}: that would replace {}, an input of this command; choose another path",
                input.display()
            ),
            None => {}
        }
        let overlaps = |other: &PathBuf| other.starts_with(&target) || target.starts_with(other);
        ensure!(
            !self.outputs.iter().any(overlaps),
            "cannot write {name}: another output of this command goes there; choose two files"
        );
        Ok(())
    }

    /// Takes `path` as an output, unless it is unsafe or unwritable. It creates nothing.
    pub fn claim(&mut self, path: &Path) -> Result<()> {
        if !is_stream(path) {
            self.check(path)?;
            check_writable(path)?;
            self.outputs.push(resolve(path));
        }
        Ok(())
    }

    /// For a command with one output, which is stdout if it has no path.
    pub fn only(mut self, output: Option<&Path>) -> Result<()> {
        output.map_or(Ok(()), |path| self.claim(path))
    }

    /// Whether writing `path` would replace a file.
    pub fn would_replace(path: &Path) -> bool {
        !is_stream(path) && resolve(path).is_file()
    }
}
