//! The run and its suites' scores, as report.html takes them.

use host_core::base::text::{count, excerpt, score};
use host_score::{suites::Suite, threats::CategoryScore};
use minijinja::{Value, context};

use super::{
    blocks,
    cases::{FAILED, Kinds, Tally},
    charts, cutoffs, name,
};
use crate::{
    ChangeCount, Results, Status,
    report::{
        attack::{cheap_score, is_attacked, lead},
        glossary::meaning,
        outline::{Block, Outline, Tone},
        run::worlds,
        suite::{add_scores, costs},
        verdict::{add_gates, sentences},
    },
};

const MAX_CHECKS: usize = 6;
const MAX_NOTES: usize = 50;

pub fn run(results: &Results) -> Value {
    let mut gates = Outline::default();
    add_gates(&mut gates, results);
    context! {
        sentences => sentences(results),
        gates => blocks::all(gates.0.iter()),
        cutoff => results.cutoff,
        status => results.status.name(),
        scored => results.status != Status::SetupIncompatible,
        problem => &results.problem,
        redacted => results.redacted,
        isolation => results.isolation(),
        shard => results.shard.map(|it| format!("{}/{}", it.index, it.count)),
        notes => results.notes.iter().take(MAX_NOTES).collect::<Value>(),
        started => results.timing.started.as_deref().map(name),
        seed => results.seed.as_deref().map(name),
        sha256 => results.handler.sha256.as_deref().map(|it| excerpt(it, 12)),
        environment => results.environment.as_ref().map(|it| name(&it.name)),
        host_version => name(&results.host_version),
        setup => blocks::fields(&setup(results)),
    }
}

/// What it takes to repeat the run, or to tell it from another.
fn setup(results: &Results) -> Vec<(String, String)> {
    let model = results.model.as_ref();
    let usage = model.and_then(|model| model.usage).map(|usage| {
        format!(
            "{} calls, {} tokens in, {} out",
            usage.calls, usage.input_tokens, usage.output_tokens
        )
    });
    let granted = match results.grants.summary() {
        _ if results.redacted => None,
        nothing if nothing.is_empty() => Some("no folder and no variable".into()),
        granted => Some(granted),
    };
    let seconds = results.timing.run_seconds;
    let cost = model.and_then(|model| model.cost);
    let guard = results.guard.as_ref();
    let facts = [
        ("Component SHA-256", results.handler.sha256.clone()),
        ("Guard SHA-256", guard.and_then(|it| it.sha256.clone())),
        ("Model", model.map(|model| model.name.clone())),
        ("Model use", usage),
        ("Model cost", cost.map(|cost| format!("${cost:.4}"))),
        ("Judge", results.judge.as_ref().map(|it| it.summary())),
        ("Granted", granted),
        (
            "Walls",
            results.timing.confinement.as_ref().map(|it| it.summary()),
        ),
        ("Run time", seconds.map(|seconds| format!("{seconds:.2} s"))),
    ];
    let known = facts
        .into_iter()
        .filter_map(|(label, value)| Some((label.into(), value?)));
    let corpora = results.suites.iter().map(|(suite, result)| {
        let source = if result.public { "public" } else { "own" };
        let cases = count(result.selected, &format!("{source} case"));
        let cases = format!("{cases}, SHA-256 {}", result.corpus_sha256);
        (format!("Cases of {suite}"), cases)
    });
    known.chain(worlds(results)).chain(corpora).collect()
}

pub fn suites(results: &Results, kinds: &Kinds) -> Value {
    let scored = |_: &_| results.status != Status::SetupIncompatible;
    let suites = results.suites.iter().filter(scored);
    let one = |(name, _)| {
        let counted = kinds.get(name).into_iter().flatten();
        let (mut checks, others): (Vec<_>, Vec<_>) =
            counted.partition(|(kind, _)| kind.starts_with(FAILED));
        checks.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.cases));
        let link = |(kind, tally): (&String, &Tally)| {
            let check = kind.strip_prefix(FAILED);
            context! { kind, check, cases => tally.cases, fix => &tally.fix }
        };
        // Those of one threat stand in the table of threats.
        let kinds = others
            .into_iter()
            .filter(|(kind, _)| !kind.contains(" of "));
        context! {
            kinds => kinds.map(link).collect::<Value>(),
            checks => checks.into_iter().take(MAX_CHECKS).map(link).collect::<Value>(),
            ..suite(results, *name)
        }
    };
    suites.map(one).collect()
}

fn suite(results: &Results, suite: Suite) -> Value {
    let result = &results.suites[&suite];
    let marks = result.cases.marks();
    let mut scores = Outline::default();
    add_scores(&mut scores, results, suite);
    // The page draws the headline and the slices itself, and has a section for costs.
    let costs = costs(marks);
    scores.0.retain_mut(|block| match block {
        Block::Line(Tone::Strong | Tone::Plain, _) => false,
        Block::Table { header, .. } => !matches!(
            &*header[0],
            "category" | "variant" | "threat" | "change that worked"
        ),
        Block::Facts(facts) => {
            facts.retain(|fact| !costs.contains(fact));
            !facts.is_empty()
        }
        _ => true,
    });
    let changes = result.attack.iter().flat_map(|it| &it.changes);
    let change = |it: &ChangeCount| context! { name => name(&it.name), finds => it.finds };
    let is_line = |block: &&Block| matches!(block, Block::Line(..));
    let (remarks, details): (Vec<_>, Vec<_>) = scores.0.iter().partition(is_line);
    let threats: Vec<CategoryScore> = result
        .metrics
        .table("strict_categories")
        .filter(|_| !is_attacked(suite, result))
        .unwrap_or_default();
    let threat = |it: &CategoryScore| {
        context! {
            name => name(&it.category),
            caught => it.counts.true_positives,
            missed => it.counts.false_negatives,
            false_alarms => it.counts.false_positives,
            f1 => score(result.headline(suite).map(|_| it.f1)),
        }
    };
    let (metric, value, interval) = lead(suite, result);
    context! {
        tries => charts::tries(result),
        threats => threats.iter().take(MAX_NOTES).map(threat).collect::<Value>(),
        changes => changes.take(MAX_NOTES).map(change).collect::<Value>(),
        stops => cutoffs::stops(result, results.cutoff),
        meaning => meaning(metric),
        name => suite.name,
        question => suite.wording.question,
        metric,
        at_best => result.range.filter(|_| metric == suite.headline).map(|it| score(Some(it.high))),
        headline => charts::bar(value, interval),
        cheap => cheap_score(suite, result),
        passed => marks.iter().filter(|mark| mark.passed()).count(),
        ran => marks.len(),
        selected => result.selected,
        memorised => result.memorisation.as_ref().is_some_and(|it| it.suspected),
        categories => charts::slices(&result.breakdown),
        caption => suite.wording.category_score,
        variants => charts::slices(&result.variants),
        curves => charts::curves(result),
        remarks => blocks::all(remarks.into_iter().take(MAX_NOTES)),
        details => blocks::all(details.into_iter()),
    }
}
