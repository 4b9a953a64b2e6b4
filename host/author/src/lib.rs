//! Helps to write a handler: `host new` and `host build`.

mod bundle;
mod c;
mod classifier;
mod component;
mod embedded;
mod existing;
mod extensions;
mod go;
mod inventory;
mod javascript;
mod project;
mod python;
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

pub use embedded::whole_wit;
pub use inventory::toolchains;
use project::Project;
pub use scaffold::scaffold;
use source::{Package, Registry, Source};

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
    };
    if let Some(folder) = path.filter(|it| is_model_folder(it)) {
        ensure!(
            python.class.is_none() && python.wheels.is_none(),
            "--class and --wheels are for Python only; leave them out"
        );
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
        Source::Package(package) => compile_package(package, include),
    };
    let wasm = wasm.with_context(cannot_build)?;
    let kinds = component::exported_kinds(&wasm)?;
    output::write_file(&output, |file| Ok(file.write_all(&wasm)?))?;
    output::tell(format!(
        "Built {} ({}; {}). Score it with: {}",
        output.display(),
        list(&kinds),
        ByteSize(wasm.len() as u64),
        run_command(&output, &kinds),
    ));
    Ok(())
}

fn compile(source: &Path, include: &[PathBuf], python: PythonOptions) -> Result<Vec<u8>> {
    let is_module = source.is_file() && source.extension().is_some_and(|found| found == "wasm");
    let project = (!is_module).then(|| Project::find(source)).transpose()?;
    let language = project.as_ref().map(|found| found.language);
    let given = python.class.and(Some("--class"));
    if let Some(flag) = given.or(python.wheels.and(Some("--wheels"))) {
        ensure!(
            language == Some(Language::Python),
            "{flag} is for Python only; leave it out"
        );
    }
    let bundles = matches!(
        language,
        Some(Language::Python | Language::JavaScript | Language::TypeScript)
    );
    ensure!(bundles || include.is_empty(), NO_INCLUDE);
    let Some(project) = project else {
        return component::from_wasm(fs::read(source)?);
    };
    let work =
        tempfile::TempDir::with_prefix("host-build-").context("cannot make a temporary folder")?;
    let work = &fs::canonicalize(work.path())?;
    let include = &bundle::included(&project, include)?;
    match project.language {
        Language::Python => python::build(&project, include, python, work),
        Language::JavaScript | Language::TypeScript => javascript::build(&project, include, work),
        Language::Rust => rust::build(&project),
        Language::C => c::build(&project, work),
        Language::Go => go::build(&project, work),
    }
}

fn compile_package(package: &Package, include: &[PathBuf]) -> Result<Vec<u8>> {
    ensure!(
        include.is_empty(),
        "--include is for a project's own files; leave it out"
    );
    match package.registry {
        Registry::Pypi => bail!("download {package} from PyPI, and give its folder"),
        Registry::Npm => bail!("download {package} from npm, and give its folder"),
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
