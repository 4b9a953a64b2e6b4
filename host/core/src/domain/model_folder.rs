//! Tells a classifier's folder from a handler's project, by the names of its files.

use std::{fs, path::Path};

/// Whether it is meant as a model, complete or not.
pub fn is_model_folder(path: &Path) -> bool {
    let names = [names_in(path, ""), names_in(path, "onnx/")].concat();
    let has = |ends: &[&str]| (names.iter()).any(|name| ends.iter().any(|end| name.ends_with(end)));
    let is_checkpoint =
        |it: &String| it.starts_with("model.safetensors") || it.starts_with("pytorch_model");
    // A handler's project may hold a config.json, or weights, as its data.
    names.iter().any(is_checkpoint)
        || has(&["config.json"])
            && has(&[
                ".onnx",
                ".safetensors",
                "tokenizer.json",
                "tokenizer_config.json",
            ])
        || has(&[".onnx"]) && has(&["tokenizer.json"])
}

/// Sorted, and each with `prefix`, which is empty or a folder's name and a slash.
pub fn names_in(folder: &Path, prefix: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.join(prefix))
        .into_iter()
        .flatten()
        .flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let shown = names.filter(|name| !name.starts_with('.'));
    let mut names = Vec::from_iter(shown.map(|name| format!("{prefix}{name}")));
    names.sort();
    names
}
