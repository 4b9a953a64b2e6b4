//! What `host new` needs to know of a folder that already holds a project.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use host_core::base::{text::list, text_file};
use serde_json::Value;

use super::{Language, project::language_of};

const MANIFESTS: [(&str, Language); 7] = [
    ("pyproject.toml", Language::Python),
    ("requirements.txt", Language::Python),
    ("setup.py", Language::Python),
    ("package.json", Language::JavaScript),
    ("tsconfig.json", Language::TypeScript),
    ("Cargo.toml", Language::Rust),
    ("go.mod", Language::Go),
];

pub struct ExistingProject<'a> {
    folder: &'a Path,
    /// The files and folders at its top and in `src/`.
    entries: Vec<PathBuf>,
    languages: Vec<Language>,
}

impl<'a> ExistingProject<'a> {
    /// Its manifests tell its languages or, without any, its sources do.
    pub fn find(folder: &'a Path) -> Option<Self> {
        let places = [folder.into(), folder.join("src")].map(fs::read_dir::<PathBuf>);
        let entries = places.into_iter().flatten().flatten().flatten();
        let entries = Vec::from_iter(entries.map(|entry| entry.path()));
        let sources = Vec::from_iter(entries.iter().filter_map(|path| language_in(path)));
        let manifests = MANIFESTS.iter().filter(|it| folder.join(it.0).is_file());
        let mut languages = Vec::from_iter(manifests.map(|it| it.1));
        if languages.is_empty() {
            languages.clone_from(&sources);
        }
        if languages.contains(&Language::TypeScript) || sources.contains(&Language::TypeScript) {
            let plain = languages.iter_mut();
            plain
                .filter(|it| **it == Language::JavaScript)
                .for_each(|it| *it = Language::TypeScript);
        }
        languages.sort_by_key(|it| it.name());
        languages.dedup();
        (!languages.is_empty()).then_some(Self {
            folder,
            entries,
            languages,
        })
    }

    pub fn language(&self) -> Result<Language> {
        match self.languages[..] {
            [only] => Ok(only),
            _ => bail!(
                "{} holds code in several languages ({}); choose the handler's with --lang",
                self.folder.display(),
                list(&self.languages)
            ),
        }
    }

    /// The folder for the handler's files, relative to the project's.
    pub fn place(&self, language: Language) -> &'static Path {
        let src = self.folder.join("src");
        let is_python = |path: &PathBuf| language_in(path) == Some(Language::Python);
        let mut in_src = self.entries.iter().filter(|it| it.parent() == Some(&src));
        Path::new(match language {
            // A crate or a package of its own, since the project's is no component.
            Language::Rust | Language::Go => self.free_name(),
            // Imports start beside the handler.
            Language::Python if !is_python(&src) && in_src.any(is_python) => "src",
            _ => "",
        })
    }

    /// A name for the handler that hides no module of the project's.
    pub fn free_name(&self) -> &'static str {
        let mut stems = self.entries.iter().filter_map(|path| path.file_stem());
        match stems.any(|stem| stem.eq_ignore_ascii_case("handler")) {
            true => "host_handler",
            false => "handler",
        }
    }

    /// Whether `host new` has been here before.
    pub fn holds(&self, sdk: &str) -> bool {
        let has_it = |name| self.folder.join(name).join(sdk).exists();
        ["", "src", "handler", "host_handler"].iter().any(has_it)
    }

    /// Whether Node reads its `.js` and `.ts` files as ES modules.
    pub fn has_es_modules(&self) -> bool {
        let text = text_file::read_to_string(&self.folder.join("package.json"), 16);
        let manifest = text.ok().and_then(|it| serde_json::from_str(&it).ok());
        manifest.is_some_and(|it: Value| it["type"] == "module")
    }
}

/// Of a source file, or of a Python package.
fn language_in(path: &Path) -> Option<Language> {
    let is_package = path.join("__init__.py").is_file();
    language_of(path).or(is_package.then_some(Language::Python))
}
