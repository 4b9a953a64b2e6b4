//! Helps to write a handler: `host new` and `host build`.
