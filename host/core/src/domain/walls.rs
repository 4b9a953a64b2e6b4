//! What the system holds a child process to, should its guest get out of WebAssembly.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{named_enum, text::list};

named_enum! {
    Wall {
        /// Only listed system calls: no socket, new process, signal, tracing or writing of files.
        Seccomp = "seccomp",
        /// No file but the mounts and the guest's own code.
        Landlock = "landlock",
        NoNewPrivileges = "no-new-privileges",
    }
}

/// The walls that were in force.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Walls(pub BTreeSet<Wall>);

impl Walls {
    /// The names of those that were not, if any.
    pub fn lacking(&self) -> Option<String> {
        let lacking = Wall::ALL.iter().filter(|wall| !self.0.contains(wall));
        Some(list(lacking)).filter(|names| !names.is_empty())
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    pub fn summary(&self) -> String {
        let names = ["WebAssembly"].into_iter();
        let held = list(names.chain(self.0.iter().map(|wall| wall.name())));
        match self.lacking() {
            Some(lacking) => format!("{held}; not in force: {lacking}"),
            None => held,
        }
    }
}
