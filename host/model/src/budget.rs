//! Caps on calls and tokens.

use std::sync::Mutex;

use host_core::{base::lock, domain::Usage};

use super::Settings;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Budget {
    pub calls: u64,
    /// Input and output together.
    pub tokens: u64,
}

pub fn tokens(usage: Usage) -> u64 {
    usage.input_tokens.saturating_add(usage.output_tokens)
}

/// What one subject has spent. It fails if and only if the whole run needs more than the budget,
/// so the order of the cases decides only how far an incomplete run gets.
pub struct RunMeter {
    budget: Budget,
    flags: &'static str,
    spent: Mutex<Usage>,
}

impl RunMeter {
    pub fn new(settings: &Settings) -> Self {
        Self {
            budget: settings.run_budget,
            flags: settings.budget_flags,
            spent: Mutex::default(),
        }
    }

    /// Counts a call that is about to be made.
    pub fn admit(&self) -> Result<(), String> {
        self.add(Usage {
            calls: 1,
            ..Usage::default()
        })
    }

    /// Counts the tokens of a call that was admitted.
    pub fn charge(&self, usage: Usage) -> Result<(), String> {
        self.add(Usage { calls: 0, ..usage })
    }

    fn add(&self, usage: Usage) -> Result<(), String> {
        let mut spent = lock(&self.spent);
        *spent += usage;
        let (cap, unit) = if spent.calls > self.budget.calls {
            (self.budget.calls, "calls")
        } else if tokens(*spent) > self.budget.tokens {
            (self.budget.tokens, "tokens")
        } else {
            return Ok(());
        };
        let owner = self.flags;
        Err(format!(
            "the {owner}'s budget of {cap} {unit} is spent; raise --max-{owner}-{unit} and add --resume"
        ))
    }
}
