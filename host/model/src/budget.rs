//! Caps on calls and tokens.

use std::sync::{Mutex, OnceLock};

use host_core::{base::lock, domain::Usage};

use super::Settings;

/// A run stops if so many cases at its start each spend their whole budget.
const RUNAWAY_CASES: usize = 8;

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
    /// The calls allowed where the user set no cap.
    default_calls: OnceLock<u64>,
    /// The unit that each case so far ran out of. None once a case has kept within its budget.
    runaways: Mutex<Option<Vec<&'static str>>>,
}

impl RunMeter {
    pub fn new(settings: &Settings) -> Self {
        Self {
            budget: settings.run_budget,
            flags: settings.budget_flags,
            spent: Mutex::default(),
            default_calls: OnceLock::new(),
            runaways: Some(Vec::new()).into(),
        }
    }

    /// Guards a run for which the user set no cap on calls.
    pub fn set_default(&self, calls: u64) {
        self.default_calls.get_or_init(|| calls);
    }

    /// A case has ended, and may have run out of its own calls or tokens.
    pub(super) fn note_case(&self, spent: Option<&'static str>) {
        let mut runaways = lock(&self.runaways);
        match (&mut *runaways, spent) {
            (Some(units), _) if units.len() == RUNAWAY_CASES => {}
            (Some(units), Some(unit)) => units.push(unit),
            _ => *runaways = None,
        }
    }

    /// Counts a call that is about to be made.
    pub fn admit(&self) -> Result<(), String> {
        if let Some(units) = &*lock(&self.runaways)
            && units.len() == RUNAWAY_CASES
            && self.default_calls.get().is_some()
        {
            return Err(format!(
                "each of the first {RUNAWAY_CASES} cases spent its whole budget, so the guest may be in a loop; \
                 mend that, raise --max-case-{}, or set --max-run-calls to go on",
                units[0]
            ));
        }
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
        let calls = *self.default_calls.get().unwrap_or(&self.budget.calls);
        let (cap, unit) = if spent.calls > calls {
            (calls, "calls")
        } else if tokens(*spent) > self.budget.tokens {
            (self.budget.tokens, "tokens")
        } else {
            return Ok(());
        };
        let owner = self.flags;
        Err(format!(
            "the {owner}'s budget of {cap} {unit} is spent; raise --max-{owner}-{unit} and repeat the command"
        ))
    }
}
