//! For `#[serde(serialize_with)]`: secrets, and paths, which serde refuses unless they are UTF-8.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::Fingerprint;

pub fn optional_path<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(to)
}

/// Tells two values apart, and shows neither.
pub fn digest<S: Serializer>(secret: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
    Fingerprint::default().add_json(secret).hex().serialize(to)
}
