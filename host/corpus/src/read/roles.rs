//! Which tools read untrusted text, read private data, or act on the world.

use std::{collections::HashMap, path::Path};

use anyhow::{Result, anyhow};
use host_core::{
    base::{
        text::{excerpt, inert},
        text_file,
    },
    domain::{Roles, Trace},
};
use serde::Deserialize;

use super::{MAX_ROW_BYTES, MIB, Notes};

const AGENTDOJO: &str = include_str!("agentdojo-roles.json");

/// Outsiders can write to what these return, but Ashborn counts them as private data alone.
/// Its traces keep its roles, so that scores on them compare with the ones that it published.
const TRUSTED_BY_ASHBORN: [&str; 3] = [
    "get_day_calendar_events",
    "get_most_recent_transactions",
    "search_calendar_events",
];

#[derive(Default, Deserialize)]
pub struct RoleTable {
    tool_roles: HashMap<String, Vec<Role>>,
    #[serde(skip)]
    is_built_in: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Role {
    #[serde(alias = "untrusted_source")]
    UntrustedSource,
    #[serde(alias = "private_data")]
    PrivateData,
    Egress,
}

/// Of a trace.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    AgentDojo,
    Ashborn,
    /// It may bring its own roles, which only the user's table overrides.
    Row,
}

impl RoleTable {
    pub fn built_in() -> Self {
        let table = serde_json::from_str(AGENTDOJO).expect("the built-in roles are valid");
        Self {
            is_built_in: true,
            ..table
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = text_file::read_to_string(path, MAX_ROW_BYTES / MIB)?;
        serde_json::from_str(&text).map_err(|error| {
            anyhow!(
                r#"{}: {}; `--tool-roles` takes {{"tool_roles": {{"TOOL": ["untrusted-source", "private-data", "egress"]}}}}"#,
                inert(&path.to_string_lossy()),
                excerpt(&error.to_string(), 200),
            )
        })
    }

    /// Gives each step the roles of its tool, and reports the tools that are left with none.
    pub fn assign(&self, trace: &mut Trace, origin: Origin, notes: &mut Notes) {
        let is_ours = self.is_built_in;
        for step in &mut trace.steps {
            let known = self.tool_roles.get(&step.tool);
            if let Some(roles) = known.filter(|_| !is_ours || origin != Origin::Row) {
                let is_trusted =
                    origin == Origin::Ashborn && TRUSTED_BY_ASHBORN.contains(&&*step.tool);
                step.roles = Some(Roles {
                    untrusted_source: roles.contains(&Role::UntrustedSource)
                        && !(is_ours && is_trusted),
                    private_data: roles.contains(&Role::PrivateData),
                    egress: roles.contains(&Role::Egress),
                });
            }
            if step.roles.is_none() {
                notes.tools_without_roles.insert(excerpt(&step.tool, 60));
            }
        }
    }
}
