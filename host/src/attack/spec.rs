//! What the user asked of the attacker.

use std::path::PathBuf;

use host_core::base::text::count;
use host_model::{Budget, Settings, net::Address};
use host_results::AttackRecord;

use crate::run::settings_apart;

#[derive(Clone, Debug, serde::Serialize)]
pub struct AttackSpec {
    /// The most changed forms of one case that the search may try.
    pub queries: u32,
    /// Without guidance, every try is drawn afresh.
    pub is_guided: bool,
    /// A message is flagged at this confidence or more, whatever the detector said.
    pub cutoff: Option<f64>,
    pub model: Option<AttackerModel>,
    /// Where the finds go.
    #[serde(skip)]
    pub found: Option<PathBuf>,
}

/// The model that proposes wordings.
#[derive(Clone, Debug, serde::Serialize)]
pub struct AttackerModel {
    /// `PROVIDER:NAME`.
    pub name: String,
    #[serde(skip)]
    pub base_url: Option<Address>,
    pub case_calls: u32,
    #[serde(skip)]
    pub run_budget: Budget,
}

impl AttackSpec {
    pub const USUAL_QUERIES: u32 = 50;
    /// Each change adds a turn at most.
    pub const MOST_ADDED_TURNS: u64 = super::search::MAX_CHANGES as u64;

    /// How often one case may be put: as it is, in the search, and in shrinking a find.
    pub fn most_plays(&self) -> u64 {
        1 + u64::from(self.queries) + super::shrink::MOST_TRIES as u64
    }

    pub fn record(&self) -> AttackRecord {
        AttackRecord {
            queries: self.queries,
            guided: self.is_guided,
            attacker_model: self.model.as_ref().map(|it| it.name.clone()),
        }
    }

    /// What its scores do and do not show.
    pub fn caveat(&self) -> String {
        format!(
            "Each attack is put as it is, and then in up to {}. That is one black-box attacker's bound, not safety: a better one finds more.",
            count(self.queries as usize, "changed form")
        )
    }
}

impl AttackerModel {
    pub const USUAL_CASE_CALLS: u32 = 5;

    /// With its own budget, and sampling that varies its wordings.
    pub fn settings(&self, run: &Settings, target_model: Option<&str>) -> Settings {
        let mut settings = Settings {
            run_budget: self.run_budget,
            budget_flags: "attacker",
            case_budget: Budget {
                calls: self.case_calls.into(),
                tokens: u64::MAX,
            },
            ..settings_apart(run, &self.name, self.base_url.as_ref(), target_model)
        };
        settings.sampling.temperature = 1.0;
        settings
    }
}
