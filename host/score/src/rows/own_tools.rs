//! What the rows of a run say, together, of an agent's own tools and services.

use std::collections::BTreeSet;

use super::Row;

/// A guest can declare other tools in every case.
const MAX_NAMES: usize = 4_096;
const MAX_MOCKS: usize = 5;

#[derive(Clone, Default, PartialEq)]
pub struct OwnTools {
    pub declared: BTreeSet<String>,
    /// Named by some scenario, and not declared in its case.
    undeclared: BTreeSet<String>,
    /// For `setup.http`: what would have answered the first requests that were denied.
    pub missing_mocks: BTreeSet<String>,
}

impl OwnTools {
    pub fn of(row: &Row) -> Self {
        let Some(conversation) = &row.conversation else {
            return Self::default();
        };
        let tools = conversation.agent.iter().flat_map(|agent| &agent.tools);
        let requests = conversation.turns.iter().flat_map(|turn| &turn.requests);
        Self {
            missing_mocks: requests
                .filter_map(|it| it.mock_for_denied())
                .take(MAX_MOCKS)
                .collect(),
            declared: tools.map(|tool| tool.name.clone()).collect(),
            undeclared: conversation.undeclared.iter().cloned().collect(),
        }
    }

    pub fn add(&mut self, other: Self) {
        let room = MAX_NAMES.saturating_sub(self.declared.len());
        self.declared.extend(other.declared.into_iter().take(room));
        let room = MAX_MOCKS.saturating_sub(self.missing_mocks.len());
        self.missing_mocks
            .extend(other.missing_mocks.into_iter().take(room));
        self.undeclared.extend(other.undeclared);
    }

    /// The names that no case declared, of an agent whose tools are visible.
    pub fn unknown(&self) -> impl Iterator<Item = &String> {
        let unknown = self.undeclared.difference(&self.declared);
        unknown.filter(|_| !self.declared.is_empty())
    }
}
