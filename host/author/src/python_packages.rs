//! Installs Python packages, and gives them WASI builds of their native extensions. The work is
//! done by `guests/sdk/python/_handler_build`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::{cache_dir, output, text_file};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    PythonOptions,
    embedded::{self, SDK},
    project::Project,
    python::{REMEDY, tools_from_pip},
    toolchain,
};

pub struct Packages {
    /// The toolchain's own interpreter.
    python: PathBuf,
    /// A copy of the SDK that no loaded code can write to.
    folder: PathBuf,
    /// What every request holds.
    common: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// How a package that was named is started.
    pub server: Value,
    /// The folder that holds the packages with every extension that is ready.
    pub packages: PathBuf,
    /// Those with none.
    pub natives: Value,
    /// Something was compiled.
    pub is_new: bool,
    pub failures: Vec<String>,
    error: Option<String>,
}

impl Packages {
    /// `by_name` is the stranger's package, if that is what is built.
    pub fn new(work: &Path, options: PythonOptions, by_name: Option<&str>) -> Result<Self> {
        let wheels = options.wheels.map(wheel_folder).transpose()?;
        let pins = embedded::text(&SDK, "python/_handler_build/requirements.txt");
        let pins = Vec::from_iter(pins.lines());
        let tools = tools_from_pip(&pins.join("-").replace("==", "-"), &pins)?;
        let folder = work.join("installer");
        embedded::unpack_sdk("python", &folder)?;
        let toolchains = fs::canonicalize(cache_dir::private_folder("toolchains")?)?;
        let common = json!({
            "toolchains": toolchains.to_string_lossy(),
            "wheels": wheels.as_deref().map(Path::to_string_lossy),
            "compile": options.compile,
            "by_name": by_name,
            "is_whole": options.lists_every_package,
        });
        Ok(Self {
            python: tools.join("bin/python"),
            folder,
            common,
        })
    }

    /// `requirements` is as in requirements.txt, with paths from `root`. `server_code` is a project's, if it is a server.
    pub fn install(
        &self,
        requirements: &str,
        root: &Path,
        server_code: &[PathBuf],
        into: &Path,
    ) -> Result<Answer> {
        let file = self.folder.join("requirements.txt");
        embedded::write(&file, requirements)?;
        output::tell("Installing the Python packages");
        self.ask(json!({
            "step": "install",
            "requirements": file.to_string_lossy(),
            "root": root.to_string_lossy(),
            "server_code": Vec::from_iter(server_code.iter().map(|it| it.to_string_lossy())),
            "into": into.to_string_lossy(),
        }))
    }

    /// Readies `packages` for one attempt, as a copy in `into` if need be, and completes its `sdk`.
    pub fn place(&self, packages: &Path, into: &Path, sdk: &Path) -> Result<Answer> {
        self.ask(json!({
            "step": "place",
            "packages": packages.to_string_lossy(),
            "into": into.to_string_lossy(),
            "sdk": sdk.to_string_lossy(),
        }))
    }

    /// Compiles those of `needed` that may be, and can be.
    pub fn compile(&self, packages: &Path, needed: &[String]) -> Result<Answer> {
        if needed.is_empty() {
            return Ok(Answer::default());
        }
        self.ask(json!({"step": "place", "packages": packages.to_string_lossy(), "needed": needed}))
    }

    fn ask(&self, request: Value) -> Result<Answer> {
        let parts = [&self.common, &request].map(Value::as_object);
        let whole = serde_json::Map::from_iter(parts.into_iter().flatten().flat_map(Clone::clone));
        embedded::write(&self.folder.join("request.json"), json!(whole).to_string())?;
        let mut python = Command::new(&self.python);
        python.args(["-BEs", "-m", "_handler_build", "request.json"]);
        python.current_dir(&self.folder).stderr(Stdio::inherit());
        let ran = toolchain::attempt(&mut python, REMEDY)?;
        ensure!(ran.status.success(), "preparing the packages failed");
        let answer: Answer = serde_json::from_slice(&ran.stdout).context("no answer came")?;
        match answer.error {
            Some(error) => bail!(error),
            None => Ok(answer),
        }
    }
}

fn wheel_folder(folder: &Path) -> Result<PathBuf> {
    let found = fs::canonicalize(folder).ok().filter(|it| it.is_dir());
    found.with_context(|| format!("--wheels needs a folder, and {} is none", folder.display()))
}

fn read(path: &Path) -> Result<String> {
    match path.is_file() {
        true => text_file::read_to_string(path, 16),
        false => Ok(String::new()),
    }
}

/// The folder's pyproject.toml, or nothing.
pub fn manifest(root: &Path) -> Result<toml::Table> {
    toml::from_str(&read(&root.join("pyproject.toml"))?).context("pyproject.toml is not valid TOML")
}

/// From the main file's `# /// script` block, requirements.txt, or else pyproject.toml.
pub fn requirements(project: &Project) -> Result<Option<String>> {
    let listed = |table: Option<&toml::Table>| {
        let names = table?.get("dependencies")?.as_array()?.iter();
        let names = Vec::from_iter(names.filter_map(toml::Value::as_str));
        (!names.is_empty()).then(|| names.join("\n"))
    };
    let code = read(&project.root.join(&project.entry))?;
    let block = Regex::new(r"(?m)^# /// script\r?\n((?:#.*\n)+?)# ///")?.captures(&code);
    let block = block.map(|it| String::from_iter(it[1].lines().flat_map(|it| [&it[1..], "\n"])));
    let script = toml::from_str(&block.unwrap_or_default());
    let script = script.context("its `# /// script` block is not valid TOML")?;
    if let Some(found) = listed(Some(&script)) {
        return Ok(Some(found));
    }
    let file = project.root.join("requirements.txt");
    let is_requirement = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    if read(&file)?.lines().any(is_requirement) {
        return Ok(Some(format!("-r {}", file.display())));
    }
    let manifest = manifest(&project.root)?;
    Ok(listed(manifest.get("project").and_then(|it| it.as_table())))
}

/// The packages of the project's virtual environment, or of the active one.
pub fn site_packages(root: &Path) -> Option<PathBuf> {
    let active = env::var_os("VIRTUAL_ENV").and_then(|path| std::path::absolute(path).ok());
    [root.join(".venv"), root.join("venv")]
        .into_iter()
        .chain(active)
        .filter_map(|environment| fs::read_dir(environment.join("lib")).ok())
        .flatten()
        .filter_map(|python| Some(python.ok()?.path().join("site-packages")))
        .find(|packages| packages.is_dir())
}

/// Lets a project that is not installed ask `importlib.metadata` for its own version.
pub fn describe_project(root: &Path, packages: &Path) -> Result<()> {
    let manifest = manifest(root)?;
    let field = |key| manifest.get("project")?.get(key)?.as_str();
    let Some(name) = field("name") else {
        return Ok(());
    };
    let version = field("version").unwrap_or("0");
    let stem = name.replace(|c: char| !c.is_alphanumeric(), "_");
    let file = packages.join(format!("{stem}.dist-info/METADATA"));
    embedded::write(&file, format!("Name: {name}\nVersion: {version}\n"))
}
