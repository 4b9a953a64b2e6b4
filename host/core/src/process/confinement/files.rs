//! Landlock: a few paths can be read, and none written or run. Newer kernels also refuse TCP, and
//! signals to other processes.

use std::path::PathBuf;

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    Scope, path_beneath_rules,
};

/// An older kernel enforces the part that it knows.
const NEWEST: ABI = ABI::V9;

/// Whether the kernel enforces it. A path that is missing is left out, and fails when it is used.
pub fn restrict(readable: &[PathBuf]) -> Result<bool> {
    let reading = AccessFs::ReadFile | AccessFs::ReadDir;
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .handle_access(AccessNet::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(readable, reading))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}
