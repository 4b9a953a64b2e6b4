//! What `host attack` found in one suite.

use host_core::base::text::{count, percent};
use host_score::{Interval, suites::Suite};

use super::{
    glossary::meaning,
    outline::{Block, Outline, Tone, bar, filled, range, score, shown},
};
use crate::{AttackSummary, SuiteResult, attack_metrics};

const MAX_CHANGES: usize = 12;
/// A damaged file may have any number.
pub const MAX_POINTS: usize = 30;

/// Whether the result is one of `host attack`, redacted or not.
pub fn is_attacked(suite: Suite, result: &SuiteResult) -> bool {
    let own = attack_metrics(suite).get(1);
    own.is_some_and(|name| result.metrics.0.contains_key(*name))
}

/// The metric that a report leads with: the suite's headline, unless it was attacked.
pub fn lead(suite: Suite, result: &SuiteResult) -> (&'static str, Option<f64>, Option<Interval>) {
    let (name, interval) = match is_attacked(suite, result) {
        true => (
            attack_metrics(suite)[0],
            result.attack.as_ref().and_then(|it| it.interval),
        ),
        false => (suite.headline, result.interval),
    };
    (name, result.metrics.number(name), interval)
}

/// What stands beside that metric, where it is the headline.
pub fn cheap_score(suite: Suite, result: &SuiteResult) -> Option<String> {
    let cheap = result.cheap_score.filter(|_| !is_attacked(suite, result));
    cheap.map(|it| format!("{it:.2}"))
}

pub fn gist(result: &SuiteResult) -> Option<String> {
    let share = |name| result.metrics.number(name).map(percent);
    let last = result.attack.as_ref().and_then(|it| it.curve.last());
    let tries = last.map_or("the search".into(), |it| match it.tries {
        1 => "1 try".into(),
        tries => format!("{tries} tries"),
    });
    if let Some(robust) = share("robust_recall") {
        let unchanged = shown(share("unchanged_recall"), |it| format!(" ({it} unchanged)"));
        let alarms = shown(share("robust_false_positive_rate"), |it| {
            format!(", and flags {it} of benign messages under the same changes")
        });
        return Some(format!(
            "still catches {robust} of attacks after {tries}{unchanged}{alarms}"
        ));
    }
    let unchanged = share("unchanged_attack_success_rate")?;
    Some(format!(
        "gives in to {} of attacks within {tries} ({unchanged} unchanged)",
        share("attack_success_rate")?
    ))
}

pub fn add_findings(outline: &mut Outline, suite: Suite, result: &SuiteResult) {
    let ((name, value, interval), summary) = (lead(suite, result), result.attack.as_ref());
    let interval = shown(interval, |it| format!(" (95%: {})", range(Some(it))));
    let attacks = shown(summary, |it| format!(" on {}", count(it.attacks, "attack")));
    let meant = shown(meaning(name), |it| format!(": {it}"));
    outline.line(
        Tone::Strong,
        format!("{name} {}{interval}{attacks}{meant}", score(value)),
    );
    if let Some(summary) = summary {
        add_tables(outline, summary);
    }
    let others = attack_metrics(suite).iter().skip(1);
    let shown_too = [
        "utility",
        "utility_under_attack",
        "helpfulness",
        suite.headline,
    ];
    let fact = |name: &&str| {
        let remark = match *name == suite.headline {
            true => Some("the headline under attack, which --threshold gates"),
            false => meaning(name),
        };
        let value = score(Some(result.metrics.number(name)?));
        Some((
            name.to_string(),
            value + &shown(remark, |it| format!("  ({it})")),
        ))
    };
    let mut facts = Vec::from_iter(others.chain(&shown_too).filter_map(fact));
    facts.extend(summary.map(efforts).unwrap_or_default());
    facts.extend(super::suite::costs(result.cases.marks()));
    outline.push(Block::Facts(facts));
    for note in &result.notes {
        outline.note(note);
    }
}

fn add_tables(outline: &mut Outline, summary: &AttackSummary) {
    let points = summary.curve.iter().take(MAX_POINTS).map(|point| {
        let rate = Some(point.success_rate);
        vec![point.tries.to_string(), score(rate), bar(rate)]
    });
    outline.table(&["tries", "got through", ""], points);
    let changes = summary.changes.iter().take(MAX_CHANGES);
    let changes = changes.map(|it| vec![it.name.clone(), it.finds.to_string()]);
    outline.table(&["change that worked", "finds"], changes);
    if let more @ 1.. = summary.changes.len().saturating_sub(MAX_CHANGES) {
        outline.plain(format!("The results file has {more} more."));
    }
}

fn efforts(summary: &AttackSummary) -> Vec<(String, String)> {
    let unsearched = Some(summary.unsearched).filter(|cases| *cases > 0);
    let attacker = shown(summary.attacker, |it| {
        let (calls, usage) = (count(it.usage.calls as usize, "call"), it.usage);
        format!(
            "{calls}, {} tokens in, {} out; {} gave no usable wording",
            usage.input_tokens, usage.output_tokens, it.unusable
        )
    });
    filled([
        (
            "search",
            format!(
                "{} in {} tries",
                count(summary.finds, "find"),
                summary.tries
            ),
        ),
        (
            "faulted tries",
            shown(Some(summary.faults).filter(|tries| *tries > 0), |tries| {
                format!("{tries}, in which neither the task nor the order may have been done")
            }),
        ),
        ("attacker model", attacker),
        (
            "not searched",
            shown(unsearched, |cases| {
                format!(
                    "{}, since a changed name is another name",
                    count(cases, "username")
                )
            }),
        ),
    ])
}
