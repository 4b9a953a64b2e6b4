//! The counts that every suite of conversations gives.

use host_core::domain::Grade;
use serde::Serialize;

use crate::rows::Mark;

#[derive(Default, Serialize)]
pub struct Passes {
    passed: usize,
    total: usize,
}

impl Passes {
    /// Counts the conversations among `marks`, and shows each to `visit`.
    pub fn count<'a>(
        marks: impl IntoIterator<Item = &'a Mark>,
        mut visit: impl FnMut(&Mark, &Grade),
    ) -> Self {
        let mut passes = Self::default();
        for mark in marks {
            let Some(grade) = mark.grade() else { continue };
            passes.total += 1;
            passes.passed += usize::from(mark.passed());
            visit(mark, grade);
        }
        passes
    }
}
