//! Builds Python with componentize-py. The other half of the work is in `guests/sdk/python`.

use std::{
    fs,
    mem::take,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use host_core::domain::Kind;
use serde_json::json;

use super::{
    Language, PythonOptions,
    bundle::{self, Bundle},
    component,
    project::{Project, SDK_COPIES, language_of},
    python_packages::{Packages, describe_project, requirements, site_packages},
    python_server::Server,
    python_snapshot::Load,
    source::Package,
    toolchain,
};

pub const REMEDY: &str =
    "install Python 3.10 or later with venv (`apt install python3-venv` or `brew install python`)";
const OUTSIDE: &str = "What cannot run in the sandbox can be scored outside it, uncontained, with `host run --command`.";

/// `server` says how `project` is started, if it is an MCP server.
pub fn build(
    project: &Project,
    server: Option<&Server>,
    include: &[PathBuf],
    options: PythonOptions,
    work: &Path,
) -> Result<Vec<u8>> {
    let (import_root, bundle) = gather(project, server, include)?;
    let Bundle {
        mut files, named, ..
    } = bundle;
    let is_code = |it: &&PathBuf| server.is_some() && language_of(it) == Some(Language::Python);
    let server_code = Vec::from_iter(files.iter().filter(is_code).map(|it| project.root.join(it)));

    let (packages, installed) = (Packages::new(work, options, None)?, work.join("packages"));
    fs::create_dir(&installed)?;
    let environment = match requirements(project)? {
        Some(listed) => {
            (packages.install(&listed, &project.root, &server_code, &installed)).map(|_| None)?
        }
        None => site_packages(&project.root),
    };
    describe_project(&project.root, &installed)?;

    let entry = project.entry.strip_prefix(import_root)?.to_string_lossy();
    let started = |server: &Server| {
        let module = entry.trim_end_matches(".py").trim_end_matches("/__init__");
        let root = project.root.join(import_root);
        let own = server_code.iter().flat_map(|it| it.strip_prefix(&root));
        json!({
            "name": module.split('/').find(|it| *it != "__main__").unwrap_or("server"),
            "module": module.replace('/', "."),
            "function": server.function,
            "files": Vec::from_iter(own.map(Path::to_string_lossy)),
            "is_installed": false,
        })
    };
    let request = json!({
        "import_root": import_root.to_string_lossy(),
        "entry": entry,
        "class": options.class,
        "server": server.map(started),
        "included": Vec::from_iter(named.iter().map(|it| it.to_string_lossy())),
        "all_packages": environment.is_none(),
    });
    let load = Load {
        work,
        packages: &packages,
        installed: environment.as_ref().unwrap_or(&installed),
        project: Some((&project.root, &files)),
        request,
    };
    let built = work.join("handler.wasm");
    let (ran, mut report) = load.snapshot(&built)?;
    if let (Some(error), true, None) = (&mut report.error, report.is_unsupported, server) {
        *error += &format!("\n{OUTSIDE}");
    }
    let (unimported, code) = (take(&mut report.unimported), take(&mut report.code));
    let mut wasm = report.finish(&ran, &built)?;
    files.retain(|file| !unimported.contains(file));
    let is_ours = |it: &PathBuf| SDK_COPIES.iter().any(|copy| it.ends_with(copy));
    bundle::tell_left_out(
        "not imported",
        &Vec::from_iter(unimported.into_iter().filter(|it| !is_ours(it))),
    );
    bundle::tell_data(&files);
    component::set_files(&mut wasm, &[files, code].concat());
    Ok(wasm)
}

/// Builds a stranger's MCP server.
pub fn build_package(package: &Package, options: PythonOptions, work: &Path) -> Result<Vec<u8>> {
    let packages = Packages::new(work, options, Some(package.stem()))?;
    let installed = work.join("packages");
    let server = (packages.install(&package.to_string(), work, &[], &installed)?).server;
    let request = json!({
        "import_root": "",
        "entry": package.stem(),
        "server": server,
        "included": [],
        "all_packages": true,
    });
    let load = Load {
        work,
        packages: &packages,
        installed: &installed,
        project: None,
        request,
    };
    let built = work.join("server.wasm");
    let (ran, mut report) = load.snapshot(&built)?;
    let code = take(&mut report.code);
    let mut wasm = report.finish(&ran, &built)?;
    // Its code could have written the report.
    let is_server = component::exported_kinds(&wasm)? == [Kind::McpServer];
    ensure!(is_server, "it tampered with the build");
    component::set_files(&mut wasm, &code);
    Ok(wasm)
}

/// The folder that imports start from, and the files.
fn gather<'a>(
    project: &'a Project,
    server: Option<&'a Server>,
    include: &[PathBuf],
) -> Result<(&'a Path, Bundle)> {
    let is_package = |folder: &&Path| project.root.join(folder).join("__init__.py").is_file();
    let folders = project.entry.ancestors().skip(1);
    let package = folders.take_while(is_package).last();
    let outermost = package.unwrap_or(&project.entry);
    let declared = server.and_then(|it| it.import_root.as_deref());
    let import_root = declared.or(outermost.parent()).unwrap_or(Path::new(""));
    // A module of a package brings that package, and not whatever lies around it.
    let folder = project
        .root
        .join(declared.or(package).unwrap_or(Path::new("")));
    let mut bundle = Bundle::of(project, &folder, include)?;
    bundle.tell_left_out();
    if !bundle.files.contains(&project.entry) {
        bundle.files.push(project.entry.clone());
    }
    Ok((import_root, bundle))
}

/// The cache's virtual environment `name`, which pip fills by `arguments` on first use.
pub fn tools_from_pip(name: &str, arguments: &[&str]) -> Result<PathBuf> {
    toolchain::installed(name, "bin/python", |folder| {
        let mut python = Command::new("python3");
        toolchain::run(python.args(["-m", "venv"]).arg(folder), REMEDY).context(REMEDY)?;
        toolchain::run(pip_install(folder).args(arguments), REMEDY).map(drop)
    })
}

fn pip_install(tools: &Path) -> Command {
    let mut pip = Command::new(tools.join("bin/python"));
    pip.args(["-I", "-m", "pip", "install"]);
    pip.args(["--quiet", "--disable-pip-version-check"]);
    pip
}
