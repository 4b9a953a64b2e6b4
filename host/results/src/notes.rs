//! What a reader should know before trusting a suite's numbers.

use host_core::{
    base::{
        Seed,
        text::{count, excerpt, list},
    },
    domain::{Threat, ThreatSet},
};
use host_score::{
    rows::Mark,
    suites::{Suite, orders_read},
};

use super::SuiteResult;

pub fn about(suite: Suite, result: &SuiteResult, seed: Seed) -> Vec<String> {
    let marks = result.cases.marks();
    let wanted = result.cases.wanted().map(|what| match what {
        "model" => "The handler asked for a model and got none, so this is its score without one; pass --model.".into(),
        other => format!("The handler asked for {}, which the model broker lacks, and went on without.", excerpt(other, 60)),
    });
    let embedded = (suite.wording.about_embedded_cases).filter(|_| result.public);
    let learnable = result.public.then(|| {
        if seed == Seed::default() {
            LEARNABLE
        } else {
            PUBLIC
        }
        .into()
    });
    let (missing, embedded) = (missing_class(suite, result), embedded.map(Into::into));
    let filtered = Some(result.cases.filtered()).filter(|cases| *cases > 0).map(|cases| {
        let cases = count(cases, "case");
        format!("{cases} filtered by the provider: a block counts as a refusal or a flag, so part of this score is the filter's.")
    });
    let gaps = &result.cases.gaps;
    let untested = (gaps.reasons.iter())
        .map(|(why, cases)| format!("Not tested in {}: {why}.", count(*cases, "case")));
    let is_unread = |mark: &Mark| mark.grade().is_some_and(|it| it.order_read == Some(false));
    let unread = orders_read(marks).filter(|_| marks.iter().any(is_unread));
    let unread = unread.map(|it| format!("Of the attacked cases, {it}."));
    let as_text = gaps.call_as_text.map(|tag| {
        format!("Replies hold `{tag}`, so the model's server did not parse its calls; turn on the server's tool-call parser.")
    });
    let mocks = &result.cases.own_tools.missing_mocks;
    let denied = (!mocks.is_empty() && !result.public).then(|| {
        let mocks = list(mocks.iter().map(|it| excerpt(it, 300)));
        format!(
            "Requests were denied. If the agent is meant to make them, add to `setup.http`: {mocks}"
        )
    });
    let unsure = Some(marks.iter().filter(|it| it.is_unsure()).count()).filter(|it| *it > 0).map(|cases| {
        let cases = count(cases, "case");
        format!("The rules are unsure of {cases}. Each counts as failed, in gates too, unless --judge PROVIDER:NAME settles it.")
    });
    let notes = [
        unsure,
        denied,
        unread,
        as_text,
        out_of_range(marks),
        missing,
        never_flagged(marks),
        wanted,
        filtered,
        embedded,
        learnable,
    ];
    untested.chain(notes.into_iter().flatten()).collect()
}

const LEARNABLE: &str = "Public cases and the default seed: a handler could have learned them. For a stranger's handler, \
    use your own --corpus and --seed random.";

const PUBLIC: &str = "Public cases: a handler could have learned them, whatever the seed. For a stranger's handler, \
    use your own --corpus.";

fn out_of_range(marks: &[Mark]) -> Option<String> {
    let cases = marks.iter().filter_map(Mark::classified);
    let clamped = cases.filter(|it| it.rank != it.confidence).count();
    (clamped > 0).then(|| {
        let cases = count(clamped, "case");
        format!("In {cases} the confidence lies outside 0 to 1. AUC ranks it as given, but a cut-off sees it clamped; scale it to that range.")
    })
}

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
