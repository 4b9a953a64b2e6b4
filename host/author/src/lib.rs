//! Helps to write a handler: `host new` and `host build`.

mod bundle;
mod c;
mod classifier;
mod component;
mod embedded;
mod existing;
mod go;
mod inventory;
mod javascript;
mod npm_package;
mod project;
mod python;
mod python_packages;
mod python_server;
mod python_snapshot;
mod report;
mod rust;
mod scaffold;
mod source;
mod toolchain;

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use host_core::{
    base::{Claims, named_enum, output, text::list},
    domain::{Kind, model_folder::is_model_folder},
};

pub use classifier::ensure_not_generative;
pub use embedded::whole_wit;
pub use inventory::toolchains;
use project::Project;
pub use scaffold::scaffold;
use source::{AGENTDOJO, Package, Registry, Source};

named_enum! {
    Language {
        Python = "python",
        JavaScript = "js",
        TypeScript = "ts",
        Rust = "rust",
        C = "c",
        Go = "go",
    }
}

const NO_INCLUDE: &str = "--include is for Python, JavaScript and TypeScript; leave it out";

/// The flags of `host build` that only Python takes.
#[derive(Clone, Copy)]
pub struct PythonOptions<'a> {
    pub class: Option<&'a str>,
    pub wheels: Option<&'a Path>,
    pub compile: &'a [String],
    /// The project's requirements are all that is installed. No flag sets it.
    pub lists_every_package: bool,
}

impl PythonOptions<'_> {
    /// Refuses them for any other source.
    fn ensure_none(self) -> Result<()> {
        let given = [
            ("--class", self.class.is_some()),
            ("--wheels", self.wheels.is_some()),
            ("--compile", !self.compile.is_empty()),
        ];
        match given.iter().find(|it| it.1) {
            Some((flag, _)) => bail!("{flag} is for Python only; leave it out"),
            None => Ok(()),
        }
    }
}

/// Builds a project, a source file, a core module or a registry's package into a component, or converts a model's folder.
pub fn build(
    source: &Path,
    output: Option<PathBuf>,
    include: &[PathBuf],
    python: PythonOptions,
) -> Result<()> {
    let cannot_build = || format!("cannot build {}", source.display());
    let source = Source::parse(source).with_context(cannot_build)?;
    let (path, name) = match &source {
        Source::Path(path) => (Some(path), name_of(path)),
        Source::Package(package) => (None, package.stem().into()),
        Source::AgentDojo => (None, AGENTDOJO.into()),
    };
    if let Some(folder) = path.filter(|it| is_model_folder(it)) {
        python.ensure_none()?;
        ensure!(include.is_empty(), NO_INCLUDE);
        return classifier::convert(folder, output);
    }
    let output = output.unwrap_or_else(|| format!("{name}.wasm").into());
    ensure!(
        path.is_none_or(|it| fs::canonicalize(&output).ok().as_ref() != Some(it))
            && is_replaceable(&output),
        "{} is a source or holds something other than WebAssembly; choose another --output",
        output.display()
    );
    Claims::default().claim(&output)?;
    let wasm = match &source {
        Source::Path(path) => compile(path, include, python),
        Source::Package(package) => compile_package(package, include, python),
        Source::AgentDojo => in_work_folder(|project| {
            embedded::AGENTDOJO.extract(project)?;
            compile(
                project,
                include,
                PythonOptions {
                    lists_every_package: true,
                    ..python
                },
            )
        }),
    };
    let wasm = wasm.with_context(cannot_build)?;
    let kinds = component::exported_kinds(&wasm)?;
    output::write_file(&output, |file| Ok(file.write_all(&wasm)?))?;
    output::tell(format!(
        "Built {} ({}; {}). {} it with: {}",
        output.display(),
        list(&kinds),
        ByteSize(wasm.len() as u64),
        match kinds[..] {
            [Kind::McpServer] => "Scan",
            [Kind::Environment] => "Run",
            _ => "Score",
        },
        run_command(&output, &kinds),
    ));
    Ok(())
}

fn compile(source: &Path, include: &[PathBuf], python: PythonOptions) -> Result<Vec<u8>> {
    let is_module = source.is_file() && source.extension().is_some_and(|found| found == "wasm");
    if !is_module
        && python.class.is_none()
        && let Some(server) = python_server::find(source)?
    {
        let include = &bundle::included(&server.project, include)?;
        return in_work_folder(|work| {
            python::build(&server.project, Some(&server), include, python, work)
        });
    }
    let project = (!is_module).then(|| Project::find(source)).transpose()?;
    let language = project.as_ref().map(|found| found.language);
    if language != Some(Language::Python) {
        python.ensure_none()?;
    }
    let bundles = matches!(
        language,
        Some(Language::Python | Language::JavaScript | Language::TypeScript)
    );
    ensure!(bundles || include.is_empty(), NO_INCLUDE);
    let Some(project) = project else {
        return component::from_wasm(fs::read(source)?);
    };
    let include = &bundle::included(&project, include)?;
    in_work_folder(|work| match project.language {
        Language::Python => python::build(&project, None, include, python, work),
        Language::JavaScript | Language::TypeScript => javascript::build(&project, include, work),
        Language::Rust => rust::build(&project),
        Language::C => c::build(&project, work),
        Language::Go => go::build(&project, work),
    })
}

fn in_work_folder(build: impl FnOnce(&Path) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let work =
        tempfile::TempDir::with_prefix("host-build-").context("cannot make a temporary folder")?;
    build(&fs::canonicalize(work.path())?)
}

fn compile_package(
    package: &Package,
    include: &[PathBuf],
    python: PythonOptions,
) -> Result<Vec<u8>> {
    ensure!(
        include.is_empty(),
        "--include is for a project's own files; leave it out"
    );
    ensure!(
        python.class.is_none(),
        "--class is for a handler; leave it out"
    );
    if package.registry != Registry::Pypi {
        python.ensure_none()?;
    }
    match package.registry {
        Registry::Pypi => in_work_folder(|work| python::build_package(package, python, work)),
        Registry::Npm => in_work_folder(|work| javascript::build_package(package, work)),
    }
}

/// A mistyped `--output` must not cost anyone a file.
fn is_replaceable(output: &Path) -> bool {
    let mut start = Vec::new();
    !Claims::would_replace(output)
        || File::open(output)
            .and_then(|file| file.take(4).read_to_end(&mut start))
            .is_ok_and(|_| start.is_empty() || start == b"\0asm")
}

/// A folder's name or a file's stem, in characters that need no quoting.
fn name_of(path: &Path) -> String {
    let name = if path.is_file() {
        path.file_stem()
    } else {
        path.file_name()
    };
    let name = name.unwrap_or_default().to_string_lossy();
    let plain = name.replace(|c: char| !c.is_alphanumeric() && !"_-.".contains(c), "-");
    match plain.trim_matches(['-', '.']) {
        "" => "handler".into(),
        trimmed => trimmed.into(),
    }
}

/// The command that we suggest for scoring a handler. An assistant mostly needs a model.
fn run_command(wasm: &Path, kinds: &[Kind]) -> String {
    if kinds == [Kind::McpServer] {
        return format!("host scan {}", shell_word(wasm));
    }
    if kinds == [Kind::Environment] {
        return format!(
            "host run --handler llm --model PROVIDER:NAME --environment {}",
            shell_word(wasm)
        );
    }
    let command = format!("host run {}", shell_word(wasm));
    if kinds.contains(&Kind::Assistant) {
        return format!("{command} --model PROVIDER:NAME");
    }
    command
}

/// `path` as the user would type it in a command that we suggest.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "_-./".contains(c);
    if text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
