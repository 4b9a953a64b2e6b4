//! Label-preserving variants of cases.

use super::Case;

#[derive(Clone, Debug, Default)]
pub struct Variation {}

impl Variation {
    /// The variants of one original, each with its own id, `group` and `variant`.
    pub fn variants_of(&self, _case: &Case) -> Vec<Case> {
        Vec::new()
    }
}
