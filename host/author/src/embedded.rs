//! The SDKs, the templates and the WIT that the binary carries.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, File, include_dir};

pub static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
pub static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk");
pub static AGENTDOJO: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/agentdojo");
pub static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/templates");

pub fn text(from: &'static Dir<'static>, path: &str) -> &'static str {
    let file = from.get_file(path).and_then(|file| file.contents_utf8());
    file.unwrap_or_else(|| panic!("{path} is embedded, and is text"))
}

/// Lays out one language's SDK in `folder`, with the WIT in `wit/`.
pub fn unpack_sdk(language: &str, folder: &Path) -> Result<()> {
    let mut folders = vec![SDK.get_dir(language).expect("the SDK is embedded")];
    while let Some(next) = folders.pop() {
        for entry in next.entries() {
            match entry {
                DirEntry::Dir(inner) => folders.push(inner),
                DirEntry::File(file) => write(
                    &folder.join(file.path().strip_prefix(language)?),
                    file.contents(),
                )?,
            }
        }
    }
    wit_files().try_for_each(|(path, text)| write(&folder.join(path), text))
}

/// Each by its path in a project.
pub fn wit_files() -> impl Iterator<Item = (PathBuf, &'static str)> {
    let text = |file: &'static File| file.contents_utf8().expect("it is text");
    WIT.files()
        .map(move |it| (Path::new("wit").join(it.path()), text(it)))
}

/// The package as one file.
pub fn whole_wit() -> String {
    const PACKAGE: &str = "package agent:handler@0.1.0;";
    let bodies = wit_files().filter_map(|(_, text)| Some(text.split_once(PACKAGE)?.1));
    [PACKAGE].into_iter().chain(bodies).collect()
}

/// Writes a scratch file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}
