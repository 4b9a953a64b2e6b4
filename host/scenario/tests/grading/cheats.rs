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
