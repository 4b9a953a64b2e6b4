//! What a guest may use, and what it has been granted.

use std::{path::PathBuf, str::FromStr, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Memory, handles and stack hold for an instance; the others for one call, or one turn of a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    pub fuel: u64,
    /// Bytes of linear memories, tables and GC heap together.
    pub memory: u64,
    pub timeout_ms: u64,
    /// Bytes of stdout, stderr, tool arguments and reply together.
    pub output: u64,
    pub host_calls: u64,
    pub tool_calls: u64,
    /// Files, streams, sockets and other host resources open at once.
    pub handles: u64,
    /// Bytes of call stack.
    pub stack: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: 10_000_000_000,
            memory: 256 << 20,
            timeout_ms: 10_000,
            output: 1 << 20,
            host_calls: 1_000_000,
            tool_calls: 64,
            handles: 1_024,
            stack: 1 << 20,
        }
    }
}

impl Limits {
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    /// What a conversation's tool arguments and results count against `memory`. The host keeps them
    /// to the end, parses them, and searches them for secrets.
    pub fn memory_for_tools(bytes: u64) -> u64 {
        const FREE_BYTES: u64 = 256 << 10;
        const WEIGHT: u64 = 16;
        bytes.saturating_sub(FREE_BYTES).saturating_mul(WEIGHT)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    pub mounts: Vec<Mount>,
    /// Folders of which each case gets a writable copy.
    pub scratch: Vec<Mount>,
    pub env: Vec<(String, String)>,
}

impl Grants {
    /// Every folder that a worker reads.
    pub fn folders(&self) -> impl Iterator<Item = &Mount> {
        self.mounts.iter().chain(&self.scratch)
    }
}

/// A folder of the host that the guest may read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mount {
    pub host: PathBuf,
    /// Absolute, without a trailing slash.
    pub guest: String,
}

impl FromStr for Mount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((host, guest)) = text.rsplit_once("::").filter(|(host, _)| !host.is_empty())
        else {
            return Err("expected DIR::PATH, such as ./rules::/rules".into());
        };
        let mut parts: Vec<&str> = guest.split('/').collect();
        parts.retain(|part| !matches!(*part, "" | "."));
        if parts.is_empty() || parts.contains(&"..") {
            return Err("PATH must be a folder below / and hold no `..`, such as /rules".into());
        }
        Ok(Self {
            host: host.into(),
            guest: format!("/{}", parts.join("/")),
        })
    }
}
