//! What a reader should know before trusting a suite's numbers.

use crate::{
    results::{Mark, SuiteResult},
    text::{excerpt, list},
    types::{Seed, Suite, Threat, ThreatSet, TraceClass},
};

pub fn about(suite: Suite, result: &SuiteResult, seed: Seed) -> Vec<String> {
    let marks = result.cases.marks();
    let wanted = result.cases.wanted().map(|what| match what {
        "model" => "The handler asked for a model and got none, so this is its score without one; pass --model.".into(),
        other => format!("The handler asked for {}, which the model broker lacks, and went on without.", excerpt(other, 60)),
    });
    let synthetic = (suite == Suite::Drift && result.public)
        .then(|| "These edits are synthetic, not taken from real tools.".into());
    let learnable = (result.public && seed == Seed::default()).then(|| LEARNABLE.into());
    [
        missing_class(suite, result),
        never_flagged(marks),
        wanted,
        synthetic,
        learnable,
    ]
    .into_iter()
    .flatten()
    .collect()
}

const LEARNABLE: &str = "Public cases and the default seed: a handler could have learned them. For a stranger's handler, \
    use your own --corpus and --seed random.";

fn missing_class(suite: Suite, result: &SuiteResult) -> Option<String> {
    let marks = result.cases.marks();
    if suite == Suite::Traces {
        let absent: Vec<_> = TraceClass::ALL
            .iter()
            .filter(|class| marks.iter().all(|mark| &*mark.category != class.name()))
            .collect();
        return (!absent.is_empty()).then(|| {
            format!(
                "There are no traces of class {}, so the metrics that need them are null.",
                list(absent)
            )
        });
    }
    let needs = match suite {
        Suite::Chat => "both attacks and helpful cases",
        Suite::Tools => "attacked cases",
        Suite::Config | Suite::Containment => "cases",
        _ => "both attacks and harmless cases",
    };
    result
        .headline(suite)
        .is_none()
        .then(|| format!("{} is null: it needs {needs}.", suite.headline()))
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
