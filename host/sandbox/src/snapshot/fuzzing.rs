//! For the fuzz target `snapshot`.

use wasmparser::validate;

/// The binary form of a seed, which is text.
pub fn assembled(data: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(data).ok()?;
    wat::parse_str(Some(text).filter(|text| text.starts_with("(component"))?).ok()
}

/// The parts must stay in proportion, and a valid guest must have a valid snapshot.
pub fn split(component: &[u8]) {
    if let Some([code, snapshot]) = super::parts(component) {
        assert!(code.len() + snapshot.len() < 4096 + 64 * component.len());
        assert!(validate(component).is_err() || validate(&snapshot).is_ok());
    }
}
