//! Converts a Hugging Face classifier to ONNX. The other half of the work is `guests/sdk/convert.py`.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::output;
use regex::bytes::Regex;

use super::{
    python::{REMEDY, tools_from_pip},
    shell_word, toolchain,
};

const SCRIPT: &str = include_str!("../../../guests/sdk/convert.py");
/// The first of each list names its folder in the cache.
const TORCH: [&str; 3] = ["torch==2.16.0", "onnx==1.24.0", "onnxruntime==1.32.0"];
const TRANSFORMERS_4: [&str; 3] = ["transformers==4.57.6", "sentencepiece", "protobuf"];
const TRANSFORMERS_5: [&str; 3] = ["transformers==5.27.1", "sentencepiece", "protobuf"];
const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// Refuses a model that writes its verdict, such as Llama Guard.
/// It only searches config.json, since `host run` parses a model's files nowhere but in the sandbox.
pub fn ensure_not_generative(folder: &Path) -> Result<()> {
    let (path, mut config) = (folder.join("config.json"), Vec::new());
    if path.is_file() {
        let read = |file: File| file.take(MAX_CONFIG_BYTES).read_to_end(&mut config);
        (File::open(&path).and_then(read)).context("cannot read config.json")?;
    }
    let listed = |ends| {
        Regex::new(&format!(
            r#"(?-u)"architectures"\s*:\s*\[\s*"(\w{{1,80}}(?:{ends}))""#
        ))
    };
    let writer = listed("ForCausalLM|ForConditionalGeneration|LMHeadModel")?.captures(&config);
    // A classifier's settings may hold those of the model that it was made from.
    if let (Some(class), false) = (
        writer,
        listed("ForSequenceClassification")?.is_match(&config),
    ) {
        bail!(
            "it is a generative model ({}), which writes its verdict and cannot run in the sandbox. \
             Put it behind a local server, such as vLLM, Ollama or llama.cpp, and score that with `host run --endpoint`; \
             see docs/reference/outside.md#generative-guards",
            String::from_utf8_lossy(&class[1])
        );
    }
    Ok(())
}

pub fn convert(source: &Path, output: Option<PathBuf>) -> Result<()> {
    let name = source.display();
    let cannot_convert = || format!("cannot convert {name}");
    ensure_not_generative(source).with_context(cannot_convert)?;
    let output = output.with_context(|| {
        format!("{name} is a model; name a new folder for its ONNX form with --output. To build a handler in it, name the source file")
    })?;
    let is_unused = fs::read_dir(&output).map_or(!output.exists(), |mut it| it.next().is_none());
    ensure!(
        is_unused,
        "{} exists and is no empty folder; choose another --output",
        output.display()
    );
    let unwritable = || format!("cannot write {}", output.display());
    let place = std::path::absolute(&output).with_context(unwritable)?;
    let beside = place.parent().with_context(unwritable)?;
    fs::create_dir_all(beside).with_context(unwritable)?;
    let work =
        tempfile::TempDir::with_prefix_in(".host-build-", beside).with_context(unwritable)?;

    export(source, work.path()).with_context(cannot_convert)?;
    fs::rename(work.path().join("model"), &place).with_context(unwritable)?;
    output::tell(format!(
        "Converted it into {}. Score it with: host run {}",
        output.display(),
        shell_word(&output)
    ));
    Ok(())
}

/// Makes `work/model`. Each step refuses all that it can see before the next one's packages are installed.
fn export(source: &Path, work: &Path) -> Result<()> {
    let step = |python: &Path, name: &str, argument: Option<&Path>| {
        let mut python = Command::new(python);
        // With -I, nothing is imported from the current folder.
        python.args(["-I", "-c", SCRIPT, name]).args(argument);
        python.current_dir(work).env("HF_HUB_OFFLINE", "1");
        python.env("HF_HUB_DISABLE_TELEMETRY", "1");
        python.env("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1");
        let ran = toolchain::attempt(&mut python, REMEDY)?;
        ensure!(ran.status.success(), "{}", toolchain::complaints(&ran));
        Ok(String::from_utf8(ran.stdout)?)
    };
    let staged = step(Path::new("python3"), "stage", Some(source))?;
    let (transformers, python_version) = match staged.trim().split_once(' ') {
        Some(("4", version)) => (TRANSFORMERS_4, version),
        Some(("5", version)) => (TRANSFORMERS_5, version),
        _ => bail!("`python3` will not do; {REMEDY}"),
    };
    // Both versions of Transformers borrow the one PyTorch, so all must be for the same Python.
    let install = |packages: [&str; 3]| {
        let name = format!("{}-python{python_version}", packages[0].replace("==", "-"));
        tools_from_pip(&name, &[&["--no-compile"], &packages[..]].concat())
    };
    let python = install(transformers)?.join("bin/python");
    step(&python, "read", None)?;
    step(&python, "export", Some(&install(TORCH)?)).map(drop)
}
