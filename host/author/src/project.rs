//! Finds a handler's language, its main file and the files beside it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use host_core::base::text::list;
use walkdir::{DirEntry, WalkDir};

use super::{Language, npm_package};

const MAX_BYTES: ByteSize = ByteSize::mib(64);
const MAX_FILES: usize = 10_000;
const HANDLER_STEMS: [&str; 2] = ["host_handler", "handler"];
const MAIN_STEMS: [&str; 3] = ["main", "index", "app"];
pub const SDK_COPIES: [&str; 6] = [
    "handler_sdk.py",
    "handler_environment.py",
    "handler_command.py",
    "handler_sdk.go",
    "handler-sdk.ts",
    "handler-command.mjs",
];

pub struct Project {
    pub language: Language,
    /// Absolute.
    pub root: PathBuf,
    /// The main file, relative to `root`.
    pub entry: PathBuf,
    /// The user named the folder, and not one file in it.
    pub is_whole_folder: bool,
}

impl Project {
    /// `source` is a canonical path.
    pub fn find(source: &Path) -> Result<Self> {
        let is_whole_folder = source.is_dir();
        let main = if is_whole_folder {
            main_file(source)?
        } else {
            source.into()
        };
        // Only a package's `bin` can be a folder's main file and have no ending.
        let language = language_of(&main)
            .or(is_whole_folder.then_some(Language::JavaScript))
            .context("its name does not tell its language; give a folder, or a .py, .js, .ts, .rs, .c, .go or .wasm file")?;
        let root = if is_whole_folder && !source.join("__init__.py").is_file() {
            source
        } else {
            root_of(&main, language)?
        };
        Ok(Self {
            language,
            root: root.into(),
            entry: main.strip_prefix(root)?.into(),
            is_whole_folder,
        })
    }

    /// The files under `folder` that belong to the handler, relative to the root and sorted.
    /// `admit` may turn down a file, or a folder with all that it holds.
    pub fn files_in(
        &self,
        folder: &Path,
        mut admit: impl FnMut(&DirEntry) -> bool,
    ) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let (mut files, mut bytes) = (Vec::new(), 0);
        let is_wanted = |entry: &DirEntry| entry.depth() == 0 || (belongs(entry) && admit(entry));
        for entry in walk.into_iter().filter_entry(is_wanted) {
            let entry = match entry {
                Err(error) if error.path().is_some_and(|path| !path.exists()) => continue,
                entry => entry?,
            };
            if entry.file_type().is_file() {
                bytes += entry.metadata()?.len();
                files.push(entry.path().strip_prefix(&self.root)?.into());
                ensure!(
                    bytes <= MAX_BYTES.0 && files.len() <= MAX_FILES,
                    "the files beside the code pass the limit of {MAX_BYTES} or {MAX_FILES} files at {}; \
                     move the handler and its data to a folder of their own",
                    entry.path().display()
                );
            }
        }
        Ok(files)
    }
}

pub fn language_of(file: &Path) -> Option<Language> {
    if file.ends_with("Cargo.toml") {
        return Some(Language::Rust);
    }
    Some(match file.extension()?.to_str()? {
        "py" => Language::Python,
        "js" | "mjs" | "cjs" => Language::JavaScript,
        "ts" | "mts" | "cts" => Language::TypeScript,
        "rs" => Language::Rust,
        "c" => Language::C,
        "go" => Language::Go,
        _ => return None,
    })
}

/// Leaves out hidden files such as `.env`, environments, caches and what `host` itself writes.
fn belongs(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if name.starts_with('.') {
        return false;
    }
    if !entry.file_type().is_dir() {
        return !name.ends_with(".wasm");
    }
    let marks = ["pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"];
    let is_generated = marks.iter().any(|mark| entry.path().join(mark).exists());
    let is_results = entry.depth() == 1 && name == "results";
    !(is_generated || is_results || name == "node_modules" || name == "__pycache__")
}

fn main_file(folder: &Path) -> Result<PathBuf> {
    if folder.join("Cargo.toml").is_file() {
        return Ok(folder.join("Cargo.toml"));
    }
    let mut sources = Vec::new();
    let places = [folder.into(), folder.join("src")];
    for place in places.iter().filter(|place| place.is_dir()) {
        for entry in fs::read_dir(place)? {
            let path = entry?.path();
            let is_sdk = SDK_COPIES.iter().any(|copy| path.ends_with(copy));
            if path.is_file() && language_of(&path).is_some() && !is_sdk {
                sources.push(path);
            }
        }
    }
    // Go beside another language is a tool of that project, and not its handler.
    let is_go = |path: &PathBuf| language_of(path) == Some(Language::Go);
    if !sources.iter().all(is_go) && !folder.join("handler_sdk.go").is_file() {
        sources.retain(|path| !is_go(path));
    }
    sources.sort();
    let named = |stem: &str| {
        let has_stem = |path: &&PathBuf| path.file_stem().is_some_and(|found| found == stem);
        Vec::from_iter(sources.iter().filter(has_stem))
    };
    let first = |stems: &[&str]| stems.iter().map(|it| named(it)).find(|it| !it.is_empty());
    let handlers = first(&HANDLER_STEMS);
    if let (None, Some(server)) = (&handlers, npm_package::server_in(folder)) {
        return Ok(server);
    }
    let candidates = handlers.or_else(|| first(&MAIN_STEMS));
    let all_are =
        |language, paths: &[&PathBuf]| paths.iter().all(|it| language_of(it) == Some(language));
    match &candidates.unwrap_or_else(|| sources.iter().collect())[..] {
        [] => bail!(
            "it holds no Python, JavaScript, TypeScript, Rust, C or Go source; start a handler with `host new`"
        ),
        // C and Go have no main file: all of them are compiled.
        several
            if several.len() == 1
                || all_are(Language::C, several)
                || all_are(Language::Go, several) =>
        {
            Ok(several[0].clone())
        }
        several => {
            let shown = several.iter().take(8);
            let names = list(shown.map(|path| path.strip_prefix(folder).unwrap_or(path).display()));
            bail!("the handler could be any of {names}; give the file in place of the folder")
        }
    }
}

/// The project's folder, when the user named one file.
fn root_of(main: &Path, language: Language) -> Result<&Path> {
    let mut folders = main.ancestors().skip(1);
    if language == Language::Rust {
        let root = folders.find(|folder| folder.join("Cargo.toml").is_file());
        return root.context(
            "there is no Cargo.toml above it; start a crate with `host new DIR --lang rust`",
        );
    }
    let outside_packages = folders
        .find(|folder| language != Language::Python || !folder.join("__init__.py").is_file());
    let folder = outside_packages.context("it is in no folder")?;
    let above_src = folder.parent().filter(|_| folder.ends_with("src"));
    Ok(above_src.unwrap_or(folder))
}
