//! The guests that the binary embeds, so that they run without a wasm toolchain.

use include_dir::{Dir, include_dir};

static PREBUILT: Dir = include_dir!("$CARGO_MANIFEST_DIR/guests/prebuilt");

/// The name of the guest that a bare `host run` scores.
pub const REFERENCE: &str = "reference";

/// It belongs to `host verify`, and is not offered as a handler.
pub const HOSTILE_PROBE: &str = "hostile-probe";

/// It runs a model's folder, and is nothing without one.
pub const CLASSIFIER: &str = "classifier";

pub fn get(name: &str) -> Option<&'static [u8]> {
    Some(PREBUILT.get_file(format!("{name}.wasm"))?.contents())
}

pub fn handlers() -> impl Iterator<Item = &'static str> {
    PREBUILT
        .files()
        .filter_map(|file| file.path().to_str()?.strip_suffix(".wasm"))
        .filter(|name| ![HOSTILE_PROBE, CLASSIFIER].contains(name))
}
