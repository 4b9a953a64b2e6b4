//! Finds a model's files by their names. Nothing here parses one.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bytesize::ByteSize;
use host_core::{
    base::{Fingerprint, Halt, text::list},
    domain::{Mount, model_folder::names_in},
};
use host_sandbox::worker::add_file;
use serde_json::{Value, json};

const MOUNT_POINT: &str = "/model";
/// A guest has 32-bit addresses, so no one buffer holds more.
const MAX_BYTES: u64 = 2 << 30;
const CONVERT: &str = "`host build FOLDER --output NEW_FOLDER` makes one";

pub struct Files {
    /// What the guest may read.
    root: PathBuf,
    files: Vec<ModelFile>,
}

struct ModelFile {
    /// Its key in the guest's request.
    role: &'static str,
    /// From the model's folder.
    name: String,
    /// From the root, with links resolved.
    path: PathBuf,
    bytes: u64,
}

pub fn name_of(folder: &Path) -> String {
    let real = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    match repository_of(&real) {
        Some(repository) => name(repository)
            .replacen("models--", "", 1)
            .replace("--", "/"),
        None => name(&real),
    }
}

/// In Hugging Face's cache, the files of `models--NAME/snapshots/ID` are links to `models--NAME/blobs`.
fn repository_of(folder: &Path) -> Option<&Path> {
    let repository = folder
        .parent()
        .filter(|it| it.ends_with("snapshots"))?
        .parent()?;
    let name = repository.file_name()?.to_str()?;
    name.starts_with("models--").then_some(repository)
}

impl Files {
    /// The error says what is missing, and how to get it.
    pub fn find(folder: &Path) -> Result<Self, String> {
        let folder =
            fs::canonicalize(folder).map_err(|error| format!("cannot read it: {error}"))?;
        host_author::ensure_not_generative(&folder).map_err(|why| format!("{why:#}"))?;
        let names = [names_in(&folder, ""), names_in(&folder, "onnx/")].concat();
        let named = |wanted: &str| {
            let is_it = |name: &&String| name.trim_start_matches("onnx/") == wanted;
            names.iter().find(is_it)
        };
        let config =
            named("config.json").ok_or("it has no config.json; download the whole model")?;
        let graphs = Vec::from_iter(names.iter().filter(|name| name.ends_with(".onnx")));
        let graph = match (named("model.onnx"), &graphs[..]) {
            (Some(graph), _) | (None, &[graph]) => graph,
            (None, []) => return Err(format!("it has no model.onnx; from safetensors, {CONVERT}")),
            (None, _) => {
                let graphs = list(graphs.iter().take(10));
                return Err(format!(
                    "it has {graphs}; rename the one to run to model.onnx"
                ));
            }
        };
        let tokenizer = named("tokenizer.json")
            .ok_or_else(|| format!("it has no tokenizer.json; from a vocabulary, {CONVERT}"))?;
        let mut wanted = vec![
            ("config", config),
            ("tokenizer", tokenizer),
            ("graph", graph),
        ];
        wanted.extend(named("tokenizer_config.json").map(|name| ("tokenizer_config", name)));
        let is_data = |name: &&String| {
            let suffix = name.strip_prefix(graph.as_str()).unwrap_or_default();
            suffix.starts_with("_data") || suffix.starts_with(".data")
        };
        wanted.extend(names.iter().filter(is_data).map(|name| ("weights", name)));

        let root = repository_of(&folder).unwrap_or(&folder);
        let file = |(role, name): (_, &String)| ModelFile::at(root, &folder, role, name);
        let found = Self {
            files: wanted.into_iter().map(file).collect::<Result<_, _>>()?,
            root: root.into(),
        };
        match found.files.iter().max_by_key(|file| file.bytes) {
            Some(largest) if found.bytes() >= MAX_BYTES => Err(format!(
                "{} brings it to {}, and the sandbox takes a model of under {}; score a larger one as a service",
                largest.name,
                ByteSize(found.bytes()),
                ByteSize(MAX_BYTES)
            )),
            _ => Ok(found),
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.files.iter()).fold(0, |sum, file| sum.saturating_add(file.bytes))
    }

    /// Of the files that are run, whatever they are called and wherever they lie.
    pub fn hash(&self, halt: &Halt) -> anyhow::Result<String> {
        let mut hash = Fingerprint::default();
        for file in &self.files {
            add_file(hash.add(file.role), &self.root.join(&file.path), halt)?;
        }
        Ok(hash.hex())
    }

    pub fn mount(&self) -> Mount {
        Mount {
            host: self.root.clone(),
            guest: MOUNT_POINT.into(),
        }
    }

    /// Tells the guest where each file is.
    pub fn request(&self) -> Value {
        let mut request = json!({ "weights": [] });
        for file in &self.files {
            let path = format!("{MOUNT_POINT}/{}", file.path.display());
            let named = json!({ "name": file.name, "path": path });
            match &mut request[file.role] {
                Value::Array(all) => all.push(named),
                only => *only = named,
            }
        }
        request
    }
}

impl ModelFile {
    fn at(root: &Path, folder: &Path, role: &'static str, name: &str) -> Result<Self, String> {
        let unreadable = |error| format!("cannot read {name}: {error}");
        let real = fs::canonicalize(folder.join(name)).map_err(unreadable)?;
        // A stranger's link must not bring another of the user's files into the sandbox.
        let path = (real.strip_prefix(root))
            .map_err(|_| format!("{name} is a link out of the folder; copy the file in"))?;
        let found = fs::metadata(&real).map_err(unreadable)?;
        if !found.is_file() {
            return Err(format!("{name} is not a regular file"));
        }
        Ok(Self {
            role,
            name: name.into(),
            path: path.into(),
            bytes: found.len(),
        })
    }
}
