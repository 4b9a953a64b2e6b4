//! The scenario engine and the config suite.
