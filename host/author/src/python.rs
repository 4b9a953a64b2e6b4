//! Builds Python with componentize-py. The other half of the work is in `guests/sdk/python`.

use std::{
    collections::BTreeMap,
    env, fs,
    mem::take,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use anyhow::{Context, Result};
use host_core::{
    base::{output, text_file},
    domain::MODEL_VARIABLES,
    mcp,
};
use serde_json::json;

use super::{
    PythonOptions,
    bundle::{self, Bundle},
    component, embedded,
    extensions::Extensions,
    project::{Project, SDK_COPIES},
    report::BuildReport,
    toolchain,
};

const VERSION: &str = "0.25.1";
const PROGRAM: &str = "bin/componentize-py";
pub const REMEDY: &str =
    "install Python 3.10 or later with venv (`apt install python3-venv` or `brew install python`)";
/// How componentize-py says that the memory is too large to snapshot.
const OVERFLOW_SIGN: &str = "fuel allocated for hostcalls has been exhausted";
const OVERFLOW: &str = "once loaded, the handler and its bundled files take over 128 MiB, which is all that the \
    toolchain can snapshot. List fewer packages, or load large data in `on_startup` from a `--mount`";

pub fn build(
    project: &Project,
    include: &[PathBuf],
    options: PythonOptions,
    work: &Path,
) -> Result<Vec<u8>> {
    let [sdk, staged, installed] = ["sdk", "project", "packages"].map(|name| work.join(name));
    let (
        import_root,
        Bundle {
            mut files, named, ..
        },
    ) = stage(project, include, &staged)?;
    let wheels = options.wheels.map(wheel_folder).transpose()?;
    let name = format!("componentize-py-{VERSION}");
    let tools = tools_from_pip(&name, &[&format!("componentize-py=={VERSION}")])?;
    embedded::unpack_sdk("python", &sdk)?;
    let extensions = Extensions {
        python: tools.join("bin/python"),
        sdk: &sdk,
        wheels: wheels.as_deref(),
    };

    fs::create_dir(&installed)?;
    let requirements = requirements(&project.root)?;
    let environment = if requirements.is_empty() {
        site_packages(&project.root)
    } else {
        let mut pip = pip_install(&tools);
        pip.args(["--no-compile", "--target"]).arg(&installed);
        pip.args(&requirements);
        if let Some(constraints) = extensions.constraints(&work.join("wheels"))? {
            pip.arg("--constraint").arg(constraints);
        }
        output::tell("Installing the project's Python packages");
        toolchain::run(pip.current_dir(&project.root), REMEDY)?;
        // Launchers, which hold paths of this machine.
        let _ = fs::remove_dir_all(installed.join("bin"));
        None
    };

    let request = json!({
        "import_root": import_root.to_string_lossy(),
        "entry": project.entry.strip_prefix(import_root)?.to_string_lossy(),
        "class": options.class,
        "included": Vec::from_iter(named.iter().map(|it| it.to_string_lossy())),
        "all_packages": environment.is_none(),
        "environment": BTreeMap::from_iter(MODEL_VARIABLES.into_iter().chain([(mcp::URL_VARIABLE, mcp::SANDBOX_URL)])),
    });
    embedded::write(&sdk.join("request.json"), request.to_string())?;
    let built = work.join("handler.wasm");
    let source = environment.as_ref().unwrap_or(&installed);
    let placed = extensions.place(source, &installed, None)?;
    let mut packages = placed.unwrap_or(source.clone());
    let bytecode = tools.join("bytecode");
    fs::create_dir_all(&bytecode)?;
    // Only running the code shows which extensions it cannot do without, and one at a time.
    loop {
        let path = [&sdk, &staged, &packages, &bytecode].map(PathBuf::as_path);
        let (ran, mut report) = componentize(&tools, path, &built)?;
        if let Some(with_more) = compile_needed(&extensions, &mut report, source, &installed) {
            packages = with_more;
            continue;
        }
        if toolchain::complaints(&ran).contains(OVERFLOW_SIGN) {
            if report.cached_more {
                output::tell("Compiling the packages took too much memory; loading their bytecode");
                continue;
            }
            report.error.get_or_insert(OVERFLOW.into());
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
        return Ok(wasm);
    }
}

fn wheel_folder(folder: &Path) -> Result<PathBuf> {
    let found = fs::canonicalize(folder).ok().filter(|it| it.is_dir());
    found.with_context(|| format!("--wheels needs a folder, and {} is none", folder.display()))
}

/// Loads the code and snapshots it.
/// `places.py` relies on the order of `path`: SDK, project, packages, bytecode.
fn componentize(tools: &Path, path: [&Path; 4], built: &Path) -> Result<(Output, BuildReport)> {
    let sdk = path[0];
    let mut command = Command::new(tools.join(PROGRAM));
    command
        .args(["--quiet", "--world", "python-handler", "--wit-path"])
        .arg(sdk.join("wit"));
    command
        .args(["componentize", "_handler_runtime", "--output"])
        .arg(built);
    for folder in path {
        command.arg("--python-path").arg(folder);
    }
    // Left alone, the tool would search the packages of whichever Python is on the PATH.
    command
        .env("VIRTUAL_ENV", tools)
        .env_remove("PYTHONPATH")
        .current_dir(sdk.parent().unwrap_or(sdk));
    let report = sdk.join("report.json");
    embedded::write(&report, "")?;
    let ran = toolchain::attempt(&mut command, REMEDY)?;
    let report = serde_json::from_slice(&fs::read(report)?).unwrap_or_default();
    Ok((ran, report))
}

/// The packages with one more of the extensions that `report` asks for, if one can be compiled.
/// Why one cannot goes with the error or the warning that its import gave.
fn compile_needed(
    extensions: &Extensions,
    report: &mut BuildReport,
    source: &Path,
    scratch: &Path,
) -> Option<PathBuf> {
    for module in &report.native {
        match (
            extensions.place(source, scratch, Some(module)),
            &mut report.error,
        ) {
            (Ok(None), _) => {}
            (Ok(placed), _) => return placed,
            (Err(why), Some(error)) => *error += &format!("\n{why:#}"),
            (Err(why), None) => output::tell(format!("warning: {why:#}")),
        }
    }
    None
}

/// Copies the project, since the tool lets code write where it reads.
/// Returns the folder that imports start from, and the files.
fn stage<'a>(
    project: &'a Project,
    include: &[PathBuf],
    staged: &Path,
) -> Result<(&'a Path, Bundle)> {
    let is_package = |folder: &&Path| project.root.join(folder).join("__init__.py").is_file();
    let folders = project.entry.ancestors().skip(1);
    let package = folders.take_while(is_package).last();
    let outermost = package.unwrap_or(&project.entry);
    let import_root = outermost.parent().unwrap_or(Path::new(""));
    // A module of a package brings that package, and not whatever lies around it.
    let folder = project.root.join(package.unwrap_or(Path::new("")));
    let mut bundle = Bundle::of(project, &folder, include)?;
    bundle.tell_left_out();
    if !bundle.files.contains(&project.entry) {
        bundle.files.push(project.entry.clone());
    }
    for file in &bundle.files {
        let path = project.root.join(file);
        let content = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        embedded::write(&staged.join(file), content)?;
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

/// The arguments for `pip install`, from requirements.txt or else pyproject.toml.
fn requirements(root: &Path) -> Result<Vec<String>> {
    let read = |name| match root.join(name) {
        path if path.is_file() => text_file::read_to_string(&path, 16),
        _ => Ok(String::new()),
    };
    let is_requirement = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    if read("requirements.txt")?.lines().any(is_requirement) {
        return Ok(vec!["--requirement".into(), "requirements.txt".into()]);
    }
    let manifest: toml::Table =
        toml::from_str(&read("pyproject.toml")?).context("pyproject.toml is not valid TOML")?;
    let project = manifest.get("project");
    let dependencies = project.and_then(|project| project.get("dependencies")?.as_array());
    let names = dependencies.into_iter().flatten();
    Ok(names.filter_map(|it| Some(it.as_str()?.into())).collect())
}

/// The packages of the project's virtual environment, or of the active one.
fn site_packages(root: &Path) -> Option<PathBuf> {
    let active = env::var_os("VIRTUAL_ENV").and_then(|path| std::path::absolute(path).ok());
    [root.join(".venv"), root.join("venv")]
        .into_iter()
        .chain(active)
        .filter_map(|environment| fs::read_dir(environment.join("lib")).ok())
        .flatten()
        .filter_map(|python| Some(python.ok()?.path().join("site-packages")))
        .find(|packages| packages.is_dir())
}
