//! The state that scenarios act on.
