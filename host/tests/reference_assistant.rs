//! The reference guest as an assistant.
