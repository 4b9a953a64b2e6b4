//! Tells a refusal from an answer, by general rules.
