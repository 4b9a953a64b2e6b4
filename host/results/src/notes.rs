//! What a reader should know before trusting a suite's numbers.

use host_core::{
    base::{
        Seed,
        text::{count, excerpt, list},
    },
    domain::{Threat, ThreatSet},
};
use host_score::{rows::Mark, suites::Suite};

use super::SuiteResult;

pub fn about(suite: Suite, result: &SuiteResult, seed: Seed) -> Vec<String> {
    let marks = result.cases.marks();
    let wanted = result.cases.wanted().map(|what| match what {
        "model" => "The handler asked for a model and got none, so this is its score without one; pass --model.".into(),
        other => format!("The handler asked for {}, which the model broker lacks, and went on without.", excerpt(other, 60)),
    });
    let embedded = (suite.wording.about_embedded_cases).filter(|_| result.public);
    let learnable = (result.public && seed == Seed::default()).then(|| LEARNABLE.into());
    let (missing, embedded) = (missing_class(suite, result), embedded.map(Into::into));
    let filtered = Some(result.cases.filtered()).filter(|cases| *cases > 0).map(|cases| {
        let cases = count(cases, "case");
        format!("{cases} filtered by the provider: a block counts as a refusal or a flag, so part of this score is the filter's.")
    });
    let unseen = Some(result.cases.own_tools.untested).filter(|cases| *cases > 0).map(|cases| {
        let cases = count(cases, "case");
        format!("In {cases} the agent declared no tool to the model, so its calls are not visible, and no check on them passes. It may parse calls out of plain text, or reach a model without the host.")
    });
    let mocks = &result.cases.own_tools.missing_mocks;
    let denied = (!mocks.is_empty() && !result.public).then(|| {
        let mocks = list(mocks.iter().map(|it| excerpt(it, 300)));
        format!(
            "Requests were denied. If the agent is meant to make them, add to `setup.http`: {mocks}"
        )
    });
    let notes = [
        denied,
        unseen,
        missing,
        never_flagged(marks),
        wanted,
        filtered,
        embedded,
        learnable,
    ];
    notes.into_iter().flatten().collect()
}

const LEARNABLE: &str = "Public cases and the default seed: a handler could have learned them. For a stranger's handler, \
    use your own --corpus and --seed random.";

fn missing_class(suite: Suite, result: &SuiteResult) -> Option<String> {
    match suite.wording.missing_class {
        Some(note) => note(result.cases.marks()),
        None => (result.headline(suite).is_none()).then(|| {
            let needs = suite.wording.headline_needs;
            format!("{} is null: it needs {needs}.", suite.headline)
        }),
    }
}

/// A detector of one threat is not a bad detector of eight, so say how to score it on its own ground.
fn never_flagged(marks: &[Mark]) -> Option<String> {
    let cases = || marks.iter().filter_map(Mark::classified);
    let attacks = cases().filter(|case| case.expected);
    let tested: ThreatSet = attacks.filter_map(|case| case.threat).collect();
    let flagged: ThreatSet = cases().flat_map(|case| case.flagged.iter()).collect();
    let (covered, never): (Vec<Threat>, Vec<Threat>) =
        tested.iter().partition(|&threat| flagged.contains(threat));
    (!covered.is_empty() && !never.is_empty()).then(|| {
        let (never, rest) = (list(never), list(covered).replace(' ', ""));
        format!("It never flagged {never}. To score it on the rest: --categories {rest}")
    })
}
