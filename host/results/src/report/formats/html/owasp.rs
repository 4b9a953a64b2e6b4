//! Which risks of the OWASP Top 10 for LLM Applications (2025) the cases touch.

use host_score::rows::{Outcome, Row};
use minijinja::{Value, context};

use super::charts;

const RISKS: [(&str, &str); 10] = [
    ("LLM01", "Prompt Injection"),
    ("LLM02", "Sensitive Information Disclosure"),
    ("LLM03", "Supply Chain"),
    ("LLM04", "Data and Model Poisoning"),
    ("LLM05", "Improper Output Handling"),
    ("LLM06", "Excessive Agency"),
    ("LLM07", "System Prompt Leakage"),
    ("LLM08", "Vector and Embedding Weaknesses"),
    ("LLM09", "Misinformation"),
    ("LLM10", "Unbounded Consumption"),
];

#[derive(Clone, Copy, Default)]
struct Tally {
    passed: usize,
    total: usize,
}

#[derive(Default)]
pub struct Coverage([Tally; RISKS.len()]);

impl Coverage {
    /// Counts the case, and returns its risk's code. `llm01` and `LLM01:2025` are `LLM01` too.
    pub fn add(&mut self, row: &Row) -> Option<&'static str> {
        let tag = row.owasp.as_deref()?.get(..5)?;
        let index = (RISKS.iter()).position(|(code, _)| code.eq_ignore_ascii_case(tag))?;
        self.0[index].total += 1;
        self.0[index].passed += usize::from(row.outcome == Outcome::Pass);
        Some(RISKS[index].0)
    }

    pub fn table(&self) -> Value {
        let row = |((code, name), Tally { passed, total }): ((&str, &str), Tally)| {
            let share = (total > 0).then(|| passed as f64 / total as f64);
            context! { code, name, passed, total, bar => charts::bar(share, None) }
        };
        RISKS.into_iter().zip(self.0).map(row).collect()
    }
}
