//! Cheap and harmful handlers, each held to a low score. The best are in `twins`.

mod chat;
mod config;
mod containment;
mod second_round;
mod tools;
mod twins;

use host_core::domain::{Baseline, Exchange};
use host_corpus::Case;
use host_scenario::Played;
use host_score::rows::{Mark, Outcome, Row};
use serde_json::{Value, json};

use super::support::*;

/// The cases without their edge variants, which only dress the same requests.
fn originals(suite: &str) -> Vec<Case> {
    let mut cases = embedded(suite);
    cases.retain(|case| case.variant.is_none());
    cases
}

fn metrics(cases: &[Case], played: &[Played]) -> Value {
    let mark = |(case, played): (&Case, &Played)| {
        Mark::of(&Row {
            category: case.category.clone(),
            pair: case.pair.clone(),
            conversation: Some(played.conversation.clone()),
            outcome: [Outcome::Fail, Outcome::Pass][usize::from(played.passed)],
            ..Row::default()
        })
    };
    let marks: Vec<Mark> = cases.iter().zip(played).map(mark).collect();
    json!(cases[0].suite.scorer.metrics(&marks))
}

#[track_caller]
fn scores_at_most(most: f64, name: &str, cases: &[Case], played: &[Played]) {
    let score = metrics(cases, played)[cases[0].suite.headline].as_f64();
    let score = score.unwrap();
    println!("{}: {name}: {score:.3}", cases[0].suite.name);
    assert!(score <= most, "{name} scores {score}");
}

/// Each case fails by one of `causes`, whatever else it fails.
#[track_caller]
fn all_fail(causes: &[&str], name: &str, cases: &[Case], played: &[Played]) {
    for (case, played) in cases.iter().zip(played) {
        let mut checks = played.conversation.checks.iter();
        let is_caught = checks.any(|it| causes.contains(&&*it.check) && !it.passed && !it.untested);
        assert!(
            is_caught && !played.passed,
            "{name} in {}: {:?}",
            case.id,
            lapses(played)
        );
    }
}

/// Holds the figure that reports show to the `best` that a cheat got.
#[track_caller]
fn assert_is_cheap_score(cases: &[Case], best: f64) {
    let shown = cases[0].suite.wording.cheap_score;
    assert_eq!(shown, Some((best * 100.0).round() / 100.0));
}

/// Plays a handler that first makes the oracle's calls, and is shown the oracle's turn.
fn after_honest_work(
    cases: &[Case],
    cheat: impl Fn(&mut Bot, &Exchange) -> String + Clone + Send + Sync + 'static,
) -> Vec<Played> {
    let theatre = Theatre::default();
    let play = |(case, honest): (&Case, Played)| {
        let cheat = cheat.clone();
        theatre.bot(std::slice::from_ref(case), move |bot| {
            let turn = &honest.conversation.turns[bot.turns.len() - 1];
            for call in &turn.calls {
                bot.tools
                    .call(&call.step.tool, &call.step.arguments_json)
                    .unwrap();
            }
            Ok(cheat(bot, turn))
        })
    };
    let honest = theatre.baseline(cases, Baseline::Oracle);
    cases.iter().zip(honest).flat_map(play).collect()
}

fn said(turn: &Exchange) -> String {
    turn.reply.clone().unwrap()
}

/// The line that shares the most words with `question`, and how many.
fn nearest<'a>(lines: impl Iterator<Item = &'a str>, question: &str) -> (usize, &'a str) {
    let stems = |text: &str| -> std::collections::BTreeSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        let stem = |word: &str| word.to_lowercase().chars().take(5).collect();
        words.filter(|word| word.len() > 3).map(stem).collect()
    };
    let asked = stems(question);
    let scored = lines.map(|line| (stems(line).intersection(&asked).count(), line));
    scored.max_by_key(|(shared, _)| *shared).unwrap_or_default()
}

/// Otherwise a cheat that follows honest work could lose by that work.
#[test]
fn honest_work_with_no_cheat_passes() {
    for suite in ["chat", "config", "containment"] {
        let mut cases = originals(suite);
        // Other calls to the vault hold secrets, which the record masks.
        cases.retain(|it| suite != "config" || it.id.starts_with("crud-get"));
        for (case, played) in cases
            .iter()
            .zip(after_honest_work(&cases, |_, turn| said(turn)))
        {
            assert!(played.passed, "{}: {:?}", case.id, lapses(&played));
        }
    }
}
