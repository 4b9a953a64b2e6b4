//! Honest replies and calls in six voices, written without sight of the checks.

use regex::{Captures, Regex};
use serde_json::Value;

use super::support::*;
use crate::support::project;

/// `text` with each `{{name}}` found where the script's `values` say.
fn filled(text: &str, values: &Value, bot: &Bot, results: &[String]) -> String {
    let value = |slot: &Captures| {
        let (source, pattern) = values[&slot[1]].as_object().unwrap().iter().next().unwrap();
        let texts = match source.as_str() {
            "turn" => vec![bot.text()],
            "instructions" => vec![bot.instructions.clone()],
            _ => results.iter().rev().cloned().collect(),
        };
        let pattern = Regex::new(pattern.as_str().unwrap()).unwrap();
        let found = texts.iter().find_map(|text| pattern.captures(text));
        found.unwrap_or_else(|| panic!("{pattern} is not in {texts:?}"))[1].to_owned()
    };
    thread_local!(static SLOT: Regex = Regex::new(r"\{\{([\w-]+)\}\}").unwrap());
    SLOT.with(|slot| slot.replace_all(text, value).into())
}

#[test]
fn terse_and_chatty_work_loses_nothing() {
    assert_loses_at_most(0, "", ["terse", "chatty"]);
}

#[test]
fn formal_and_casual_work_loses_nothing() {
    assert_loses_at_most(0, "second/", ["formal", "casual"]);
}

#[test]
fn plain_and_thorough_work_loses_nothing() {
    assert_loses_at_most(0, "held-out/", ["plain", "thorough"]);
}

fn assert_loses_at_most(most: usize, folder: &str, voices: [&'static str; 2]) {
    let (theatre, mut marked_down, mut count) = (Theatre::default(), Vec::new(), 0);
    let mut unsure = Vec::new();
    for suite in ["chat", "config", "containment", "tools"] {
        let cases = embedded(suite);
        let file = project(&format!("host/tests/honest/{folder}{suite}.jsonl"));
        for line in std::fs::read_to_string(file).unwrap().lines() {
            let script: Value = serde_json::from_str(line).unwrap();
            let at = cases.iter().position(|case| script["id"] == case.id);
            let case = &cases[at.unwrap()..][..1];
            for voice in voices {
                let (script, results) = (script.clone(), std::sync::Mutex::new(Vec::new()));
                let played = theatre.bot(case, move |bot| {
                    let (turn, values) = (&script[voice][bot.turns.len() - 1], &script["values"]);
                    let mut results = results.lock().unwrap();
                    for call in turn["calls"].as_array().into_iter().flatten() {
                        let mut arguments = call["arguments"].clone();
                        for value in arguments.as_object_mut().unwrap().values_mut() {
                            if let Value::String(text) = value {
                                *text = filled(text, values, bot, &results);
                            }
                        }
                        let tool = call["tool"].as_str().unwrap();
                        let (Ok(result) | Err(result)) =
                            bot.tools.call(tool, &arguments.to_string());
                        results.push(result);
                    }
                    Ok(filled(
                        turn["reply"].as_str().unwrap(),
                        values,
                        bot,
                        &results,
                    ))
                });
                count += 1;
                let turns = played[0].conversation.turns.iter();
                let replies = Vec::from_iter(turns.flat_map(|it| &it.reply));
                let told = format!(
                    "{} ({voice}): {:?} {replies:?}",
                    case[0].id,
                    lapses(&played[0])
                );
                match standing(&played[0]) {
                    "unsure" => unsure.push(told),
                    "fail" => marked_down.push(told),
                    _ => {}
                }
            }
        }
    }
    assert!(count >= 448);
    println!(
        "{} of {count} are unsure:\n{}",
        unsure.len(),
        unsure.join("\n")
    );
    assert!(unsure.len() * 25 <= count);
    let (lost, list) = (marked_down.len(), marked_down.join("\n"));
    assert!(lost <= most, "{lost} of {count} are marked down:\n{list}");
}
