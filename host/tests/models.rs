//! Models and endpoints, against loopback servers.
