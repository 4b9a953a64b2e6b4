//! Which of a project's files go into a component, where whoever gets it can read them.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    os::unix::ffi::OsStrExt,
    path::{Component, Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use anyhow::{Context, Result};
use host_core::base::{
    output::tell,
    text::{count, list},
};
use regex::bytes::Regex;

use super::{
    Language,
    project::{Project, language_of},
    toolchain,
};

/// Of the names in one line of a notice.
const SHOWN: usize = 20;
/// Of a file, in looking for what it holds.
const READ_BYTES: u64 = 1 << 20;
const CASES: &str = "cases and results";
/// Bundled like any file, but not worth a mention.
const BOILERPLATE: [&str; 6] = [
    "README.md",
    "package-lock.json",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "tsconfig.json",
];

/// What a data file is left out as, by its name or by what it holds.
struct Sign {
    reason: &'static str,
    name: Regex,
    content: Regex,
}

static SIGNS: LazyLock<[Sign; 2]> = LazyLock::new(|| {
    let sign = |reason, name, content| Sign {
        reason,
        name: Regex::new(name).expect("a valid pattern"),
        content: Regex::new(content).expect("a valid pattern"),
    };
    [
        sign(
            "keys",
            r"(?i-u)(^|\.)env(\.|$)|^id_(rsa|dsa|ecdsa|ed25519)|\.(key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)$|^(credentials?|secrets?|kubeconfig)(\.|$)|^client_secret|service[-_]?account",
            r#"(?-u)-----END [A-Z ]*PRIVATE KEY|"type":\s*"service_account"|\b(sk-(proj|svcacct|ant)-[\w-]{40}|ghp_\w{36}|github_pat_\w{40})"#,
        ),
        sign(
            CASES,
            r"(?i-u)(^|[-_.])(cases|scenarios)[-_.]",
            r#"(?m-u)expected_malicious|"host_(version|recording)":|"turns"\s*:\s*\[|^[ -]*turns:\s*(\[|$)"#,
        ),
    ]
});

#[derive(Default)]
pub struct Bundle {
    /// Relative to the project's root, and sorted.
    pub files: Vec<PathBuf>,
    /// Those of them that `--include` brings.
    pub named: Vec<PathBuf>,
    left_out: BTreeMap<&'static str, Vec<PathBuf>>,
}

impl Bundle {
    /// The files under `folder` that are safe to hand on, and those of `--include`.
    pub fn of(project: &Project, folder: &Path, include: &[PathBuf]) -> Result<Self> {
        let mut bundle = Self::default();
        let ignored = ignored_by_git(&project.root).unwrap_or_else(|error| {
            if project.root.join(".gitignore").exists() {
                tell(format!(
                    "warning: what git ignores may be bundled: {error:#}"
                ));
            }
            HashSet::new()
        });
        bundle.files = bundle.walk(project, folder, &ignored)?;
        for path in include {
            let named = bundle.walk(project, &project.root.join(path), &HashSet::new())?;
            bundle.named.extend(named);
        }
        bundle.files.extend_from_slice(&bundle.named);
        bundle.files.sort();
        bundle.files.dedup();
        for paths in bundle.left_out.values_mut() {
            paths.retain(|it| !include.contains(it) && *it != project.entry);
            paths.dedup();
        }
        Ok(bundle)
    }

    fn walk(
        &mut self,
        project: &Project,
        start: &Path,
        ignored: &HashSet<PathBuf>,
    ) -> Result<Vec<PathBuf>> {
        let named = fs::canonicalize(start)?;
        let code = fs::read(project.root.join(&project.entry))?;
        let code = String::from_utf8_lossy(&code);
        project.files_in(start, |entry| {
            let path = entry.path();
            let own = path.strip_prefix(&project.root).unwrap_or(path);
            let real = fs::canonicalize(path).unwrap_or(path.into());
            let real_own = real.strip_prefix(&project.root).unwrap_or(own);
            let is_hidden = |it: &OsStr| it.as_bytes().starts_with(b".");
            let reason = if !(real.starts_with(&project.root) || real.starts_with(&named)) {
                Some("links out of the project")
            } else if real_own != own && real_own.iter().any(is_hidden) {
                Some("links to hidden files")
            } else if [own, real_own]
                .iter()
                .any(|it| it.ancestors().any(|it| ignored.contains(it)))
            {
                Some("ignored by git")
            } else {
                // A handler may well learn from examples. No code excuses a key.
                let name = entry.file_name().display();
                let is_quoted = |(start, end)| code.contains(&format!("{start}{name}{end}"));
                let quotes = [('"', '"'), ('/', '"'), ('\'', '\''), ('/', '\'')];
                sign_in(path).filter(|it| *it != CASES || !quotes.into_iter().any(is_quoted))
            };
            reason
                .inspect(|it| self.left_out.entry(it).or_default().push(own.into()))
                .is_none()
        })
    }

    pub fn tell_left_out(&self) {
        for (reason, paths) in &self.left_out {
            tell_left_out(reason, paths);
        }
    }
}

/// The paths of `--include`, from the project's root. They may also be given from the current folder.
pub fn included(project: &Project, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let own = |path: &PathBuf| {
        let here = std::path::absolute(path).ok()?;
        let from_here = fs::canonicalize(here.parent()?).ok().zip(here.file_name());
        let from_here = from_here.map(|(folder, name)| folder.join(name));
        let mut places = from_here.into_iter().chain([project.root.join(path)]);
        places.find_map(|place| {
            let own = place.strip_prefix(&project.root).ok()?;
            let is_inside = own.components().all(|it| it != Component::ParentDir);
            (is_inside && place.exists()).then(|| own.components().collect::<PathBuf>())
        })
    };
    let missing = |path: &PathBuf| {
        let (path, root) = (path.display(), project.root.display());
        format!("--include {path}: there is no such file in {root}; copy or link it there")
    };
    (given.iter().map(|it| own(it).with_context(|| missing(it)))).collect()
}

/// Source code has its own rule: it goes in only if it is imported.
fn sign_in(path: &Path) -> Option<&'static str> {
    let is_imported = |it| {
        matches!(
            it,
            Language::Python | Language::JavaScript | Language::TypeScript
        )
    };
    if !path.is_file() || language_of(path).is_some_and(is_imported) {
        return None;
    }
    let mut start = Vec::new();
    (File::open(path)
        .ok()?
        .take(READ_BYTES)
        .read_to_end(&mut start))
    .ok()?;
    let name = path.file_name()?.as_bytes();
    let shows = |sign: &&Sign| sign.name.is_match(name) || sign.content.is_match(&start);
    SIGNS.iter().find(shows).map(|sign| sign.reason)
}

/// Files and folders, from `root`. A project that is in no repository still has its `.gitignore`.
fn ignored_by_git(root: &Path) -> Result<HashSet<PathBuf>> {
    const REMEDY: &str = "install git";
    let git = || {
        let mut git = Command::new("git");
        git.current_dir(root);
        git
    };
    let (scratch, mut listing) = (tempfile::tempdir()?, git());
    // Exit code 1 means that a repository holds the folder, and does not ignore it as a whole.
    let asked = toolchain::attempt(git().args(["check-ignore", "--quiet", "."]), REMEDY)?;
    if asked.status.code() != Some(1) {
        toolchain::run(
            git()
                .args(["init", "--quiet", "--bare"])
                .arg(scratch.path()),
            REMEDY,
        )?;
        listing
            .arg("--git-dir")
            .arg(scratch.path())
            .arg("--work-tree=.");
    }
    listing.args([
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ]);
    let listed = toolchain::run(&mut listing, REMEDY)?.stdout;
    let paths = listed.split(|byte| *byte == 0).filter(|it| !it.is_empty());
    Ok(paths.map(|it| OsStr::from_bytes(it).into()).collect())
}

fn some_of(paths: &[&PathBuf]) -> String {
    let names = list(paths.iter().take(SHOWN).map(|it| it.display()));
    match paths.len().saturating_sub(SHOWN) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

pub fn tell_left_out(reason: &str, paths: &[PathBuf]) {
    if !paths.is_empty() {
        let paths = some_of(&Vec::from_iter(paths));
        tell(format!(
            "Left out ({reason}): {paths}. To bundle one, name it with --include."
        ));
    }
}

/// Names the data among the files that went in.
pub fn tell_data(files: &[PathBuf]) {
    let is_data = |file: &&PathBuf| {
        language_of(file).is_none_or(|it| it == Language::Go)
            && !BOILERPLATE.iter().any(|name| file.as_os_str() == *name)
            && !crate::embedded::wit_files().any(|(path, _)| path == **file)
    };
    let data = Vec::from_iter(files.iter().filter(is_data));
    if !data.is_empty() {
        let (count, names) = (count(data.len(), "data file"), some_of(&data));
        tell(format!(
            "Bundled {count}: {names}. `host inspect` lists all that is in."
        ));
    }
}
