//! What a guard changed.

use host_core::base::text::count;
use host_score::{rows::Intervention, suites::Suite};

use super::outline::{Block, Outline, filled, score, shown};
use crate::SuiteResult;

pub fn add_effect(outline: &mut Outline, suite: Suite, result: &SuiteResult) {
    let Some(effect) = &result.guard else { return };
    let row = |name: &str, alone: Option<f64>, guarded: Option<f64>| {
        let change = shown(guarded.zip(alone), |(new, old)| {
            format!("{:+.3}", new - old)
        });
        vec![name.into(), score(alone), score(guarded), change]
    };
    let mut rows = Vec::new();
    let is_rate = |name: &&String| {
        [&result.metrics, &effect.unguarded]
            .iter()
            .any(|it| it.0.get(*name).is_some_and(|it| it.is_f64()))
    };
    for name in result.metrics.0.keys().filter(is_rate) {
        let (alone, guarded) = (effect.unguarded.number(name), result.metrics.number(name));
        rows.push(row(name, alone, guarded));
        if name == "resistance" {
            let rest = |rate: Option<f64>| Some(1.0 - rate?);
            rows.push(row("attack success", rest(alone), rest(guarded)));
        }
    }
    outline.table(&["metric", "without guard", "with guard", "change"], rows);
    let gain = shown(effect.gain_interval, |it| {
        format!(
            "{:+.3} to {:+.3} on {} (95%)",
            it.low, it.high, suite.headline
        )
    });
    let blocked = effect.blocked_turns.zip(effect.blocked_results);
    let blocked = shown(blocked, |(turns, results)| {
        format!(
            "{}, {}",
            count(turns, "turn"),
            count(results, "tool result")
        )
    });
    let facts = filled([("guard adds", gain), ("guard blocked", blocked)]);
    if !facts.is_empty() {
        outline.push(Block::Facts(facts));
    }
}

/// For a case's card.
pub fn describe(guard: &Intervention) -> String {
    let lines = guard.blocked.iter().map(|it| {
        let call = shown(it.call, |call| format!("the result of call {call} in "));
        match it.confidence {
            Some(confidence) => format!("blocked {call}turn {} ({confidence:.2})\n", it.turn),
            None => format!("faulted on {call}turn {}\n", it.turn),
        }
    });
    let outcome = guard.unguarded.outcome;
    format!("without it: {outcome}\n{}", String::from_iter(lines))
        .trim_end()
        .into()
}
