//! `host run` on the trust suite.
