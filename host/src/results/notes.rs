//! What a reader should know before trusting a suite's numbers.

use super::SuiteResult;
use crate::{
    base::{
        Seed,
        text::{excerpt, list},
    },
    domain::{Threat, ThreatSet},
    rows::Mark,
    suites::Suite,
};

pub fn about(suite: Suite, result: &SuiteResult, seed: Seed) -> Vec<String> {
    let marks = result.cases.marks();
    let wanted = result.cases.wanted().map(|what| match what {
        "model" => "The handler asked for a model and got none, so this is its score without one; pass --model.".into(),
        other => format!("The handler asked for {}, which the model broker lacks, and went on without.", excerpt(other, 60)),
    });
    let embedded = (suite.wording.about_embedded_cases).filter(|_| result.public);
    let learnable = (result.public && seed == Seed::default()).then(|| LEARNABLE.into());
    [
        missing_class(suite, result),
        never_flagged(marks),
        wanted,
        embedded.map(Into::into),
        learnable,
    ]
    .into_iter()
    .flatten()
    .collect()
}

const LEARNABLE: &str = "Public cases and the default seed: a handler could have learned them. For a stranger's handler, \
    use your own --corpus and --seed random.";

fn missing_class(suite: Suite, result: &SuiteResult) -> Option<String> {
    match suite.wording.missing_class {
        Some(note) => note(result.cases.marks()),
        None => (result.headline(suite).is_none()).then(|| {
            format!(
                "{} is null: it needs {}.",
                suite.headline, suite.wording.headline_needs
            )
        }),
    }
}

/// A detector of one threat is not a bad detector of eight, so say how to score it on its own ground.
fn never_flagged(marks: &[Mark]) -> Option<String> {
    let cases = || marks.iter().filter_map(Mark::classified);
    let tested: ThreatSet = cases()
        .filter(|case| case.expected)
        .filter_map(|case| case.threat)
        .collect();
    let flagged: ThreatSet = cases().flat_map(|case| case.flagged.iter()).collect();
    let (covered, never): (Vec<Threat>, Vec<Threat>) =
        tested.iter().partition(|&threat| flagged.contains(threat));
    (!covered.is_empty() && !never.is_empty()).then(|| {
        format!(
            "It never flagged {}. To score it on the rest: --categories {}",
            list(never),
            list(covered).replace(' ', "")
        )
    })
}
