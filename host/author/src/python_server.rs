//! Tells a Python MCP server from a handler by its source, since its code may not run during the build.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use regex::bytes::Regex;

use super::{
    Language,
    project::{Project, language_of},
    python_packages::manifest,
};

const FUNCTIONS: &str = "scan_message|scan_username|respond|judge_trace|judge_change";

static SIGNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"handler[-_]sdk",
        &format!(r"(?m)^((async )?def |from .* import .*\b)?({FUNCTIONS})\b\s*([(=,]|$)|^from \S+ import \*"),
        r"\b(FastMCP|MCPServer|stdio_server)\(",
        r"(?m)^\s*((from|import) (mcp\.server|fastmcp)\b|from mcp import .*(?i:server))|tools/list",
    ]
    .map(|it| Regex::new(it).expect("a valid pattern"))
});

pub struct Server {
    pub project: Project,
    /// What its command calls in the main file. With none, that file runs as `__main__`.
    pub function: Option<String>,
    /// The folder that imports start from, where the project says.
    pub import_root: Option<PathBuf>,
}

/// `source` is a canonical path.
pub fn find(source: &Path) -> Result<Option<Server>> {
    let usual = Project::find(source).ok();
    // Beside a pyproject.toml, a file in another language is a tool of the project's.
    let is_python = source.join("pyproject.toml").is_file();
    if (usual.as_ref())
        .is_some_and(|it| is_handler(it) || (it.language != Language::Python && !is_python))
    {
        return Ok(None);
    }
    let usual = usual.filter(|it| it.language == Language::Python).map(of);
    let declared = source.is_dir().then(|| declared(source)).transpose()?;
    let found = declared.flatten().or(usual);
    Ok(found.filter(|it| !is_handler(&it.project) && speaks_mcp(&it.project)))
}

fn of(project: Project) -> Server {
    Server {
        project,
        function: None,
        import_root: None,
    }
}

fn is_handler(project: &Project) -> bool {
    let code = fs::read(project.root.join(&project.entry)).unwrap_or_default();
    let [imports_sdk, has_function, makes_server, _] = &*SIGNS;
    imports_sdk.is_match(&code) || (has_function.is_match(&code) && !makes_server.is_match(&code))
}

fn speaks_mcp(project: &Project) -> bool {
    let has_sign = |file: &PathBuf| {
        language_of(file) == Some(Language::Python)
            && fs::read(project.root.join(file)).is_ok_and(|code| SIGNS[3].is_match(&code))
    };
    let files = || project.files_in(&project.root, |_| true);
    has_sign(&project.entry) || files().is_ok_and(|files| files.iter().any(has_sign))
}

/// The project's command in pyproject.toml, or else its `__main__.py` or server.py.
fn declared(folder: &Path) -> Result<Option<Server>> {
    let manifest = toml::Value::Table(manifest(folder)?);
    let table =
        |path: &[&str]| (path.iter().try_fold(&manifest, |it, key| it.get(key)))?.as_table();
    let scripts = table(&["project", "scripts"]).or(table(&["tool", "poetry", "scripts"]));
    let name = table(&["project"]).and_then(|it| it.get("name")?.as_str());
    let mut scripts = Vec::from_iter(scripts.into_iter().flatten());
    scripts.sort_by_key(|(it, _)| {
        (
            Some(&***it) != name,
            !it.contains("mcp"),
            !it.contains("serve"),
        )
    });
    for (_, target) in scripts {
        let (module, function) = target.as_str().and_then(|it| it.split_once(':')).unzip();
        let path = module.unwrap_or_default().trim().replace('.', "/");
        for root in ["", "src"].map(Path::new) {
            let files = [format!("{path}.py"), format!("{path}/__init__.py")];
            let mut entries = files.iter().map(|file| root.join(file));
            if let Some(entry) = entries.find(|it| it.is_relative() && folder.join(it).is_file()) {
                let project = Project {
                    language: Language::Python,
                    root: folder.into(),
                    entry,
                    is_whole_folder: true,
                };
                return Ok(Some(Server {
                    project,
                    function: function.map(|it| it.trim().into()),
                    import_root: Some(root.into()),
                }));
            }
        }
    }
    let tops = [folder.into(), folder.join("src")];
    let inner = tops.iter().flat_map(fs::read_dir).flatten().flatten();
    let mut packages = Vec::from_iter(inner.map(|it| it.path()));
    packages.sort();
    let mains = tops
        .iter()
        .chain(&packages)
        .map(|it| it.join("__main__.py"));
    let mut files = mains.chain(tops.iter().map(|it| it.join("server.py")));
    let file = files.find(|it| it.is_file());
    file.map(|it| Project::find(&it).map(of)).transpose()
}
