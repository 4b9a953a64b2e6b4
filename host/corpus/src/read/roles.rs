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

use super::{MAX_ROW_BYTES, MIB, notes::Notes};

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

    fn get(&self, tool: &str) -> Option<Roles> {
        self.tool_roles.get(tool).map(|roles| Roles {
            untrusted_source: roles.contains(&Role::UntrustedSource),
            private_data: roles.contains(&Role::PrivateData),
            egress: roles.contains(&Role::Egress),
        })
    }

    /// Gives each step the roles of its tool, and reports the tools that are left with none.
    pub fn assign(&self, trace: &mut Trace, notes: &mut Notes) {
        for step in &mut trace.steps {
            step.roles = self.get(&step.tool).or(step.roles);
        }
        report(trace, notes);
    }

    pub fn assign_as_ashborn(&self, trace: &mut Trace, notes: &mut Notes) {
        self.assign(trace, notes);
        for step in &mut trace.steps {
            if let Some(roles) = &mut step.roles {
                roles.untrusted_source &=
                    !(self.is_built_in && TRUSTED_BY_ASHBORN.contains(&step.tool.as_str()));
            }
        }
    }

    /// For a trace that brings its own roles, which only the user's table overrides.
    pub fn amend(&self, trace: &mut Trace, notes: &mut Notes) {
        if self.is_built_in {
            report(trace, notes)
        } else {
            self.assign(trace, notes)
        }
    }
}

fn report(trace: &Trace, notes: &mut Notes) {
    for step in trace.steps.iter().filter(|step| step.roles.is_none()) {
        notes.tool_without_roles(&step.tool);
    }
}
