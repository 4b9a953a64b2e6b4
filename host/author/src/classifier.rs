//! Converts a Hugging Face classifier to ONNX. The other half of the work is `guests/sdk/convert.py`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::output;

use super::{
    python::{REMEDY, tools_from_pip},
    shell_word, toolchain,
};

const SCRIPT: &str = include_str!("../../../guests/sdk/convert.py");
/// Names the cache's folder, so it changes whenever the packages do.
const TOOLCHAIN: &str = "optimum-onnx-0.1.0";
const PACKAGES: [&str; 5] = [
    "optimum-onnx==0.1.0",
    "torch==2.9.1",
    "transformers==4.57.6",
    "onnxruntime",
    "sentencepiece",
];

pub fn convert(source: &Path, output: Option<PathBuf>) -> Result<()> {
    let name = source.display();
    let output = output.with_context(|| {
        format!("{name} is a model; name a new folder for its ONNX form with --output. To build a handler in it, name the source file")
    })?;
    // All that is quick to see comes before gigabytes are installed.
    let is_unused = fs::read_dir(&output).map_or(!output.exists(), |mut it| it.next().is_none());
    ensure!(
        is_unused,
        "{} exists and is no empty folder; choose another --output",
        output.display()
    );
    ensure!(
        source.join("config.json").is_file(),
        "{name} has no config.json; download the whole model"
    );
    let has = |file: &str| source.join(file).is_file();
    ensure!(
        has("model.safetensors") || has("model.safetensors.index.json"),
        "{name} has no model.safetensors; ask its maker for one. A pickle such as pytorch_model.bin can run code, and is never loaded"
    );
    let unwritable = || format!("cannot write {}", output.display());
    let place = std::path::absolute(&output).with_context(unwritable)?;
    let beside = place.parent().with_context(unwritable)?;
    fs::create_dir_all(beside).with_context(unwritable)?;
    let work =
        tempfile::TempDir::with_prefix_in(".host-build-", beside).with_context(unwritable)?;

    let tools = tools_from_pip(TOOLCHAIN, &[&["--no-compile"], &PACKAGES[..]].concat())?;
    let made = work.path().join("model");
    let mut python = Command::new(tools.join("bin/python"));
    // With -I, nothing is imported from the current folder, which may be the model's.
    python.args(["-I", "-c", SCRIPT]).arg(source).arg(&made);
    python.current_dir(work.path()).env("HF_HUB_OFFLINE", "1");
    python.env("HF_HUB_DISABLE_TELEMETRY", "1");
    let ran = toolchain::attempt(&mut python, REMEDY)?;
    if !ran.status.success() {
        bail!("cannot convert {name}: {}", toolchain::complaints(&ran));
    }
    fs::rename(&made, &place).with_context(unwritable)?;
    output::tell(format!(
        "Converted it into {}. Score it with: host run {}",
        output.display(),
        shell_word(&output)
    ));
    Ok(())
}
