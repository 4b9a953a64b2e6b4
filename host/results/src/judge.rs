//! What the judge of a run was, and what it did.

use anyhow::Result;
use host_core::{base::text::count, domain::Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SuiteResult;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JudgeRecord {
    /// `PROVIDER:NAME`.
    pub name: String,
    /// The replies in the bundled, model-labelled sample.
    pub sample: usize,
    /// Those that it graded as they are labelled.
    pub agreed: usize,
    /// The checks that it settled. Null in redacted results, as is `usage`.
    pub settled: Option<usize>,
    /// Summed over the rows, and so without the sample.
    pub usage: Option<Usage>,
}

impl JudgeRecord {
    pub(super) fn add_up<'a>(
        &mut self,
        suites: impl Iterator<Item = &'a SuiteResult>,
    ) -> Result<()> {
        let (mut settled, mut usage) = (0, Usage::default());
        for row in suites.flat_map(|it| it.cases.iter()) {
            let row = row?;
            usage += row.judge_usage.unwrap_or_default();
            let checks = row.conversation.iter().flat_map(|it| &it.checks);
            settled += checks.filter(|it| it.judge.is_some()).count();
        }
        (self.settled, self.usage) = (Some(settled), Some(usage));
        Ok(())
    }

    pub fn summary(&self) -> String {
        let Self {
            name,
            sample,
            agreed,
            ..
        } = self;
        let work = self.settled.zip(self.usage).map(|(settled, usage)| {
            let (checks, calls) = (count(settled, "check"), count(usage.calls as usize, "call"));
            let (input, output) = (usage.input_tokens, usage.output_tokens);
            format!("; it settled {checks} in {calls}, {input} tokens in, {output} out")
        });
        let work = work.unwrap_or_default();
        format!("{name}, which agreed with {agreed} of {sample} labelled replies{work}")
    }
}
