//! A world and a grader that the program does not know. Each is its type, and the line that lists it.

use std::sync::Arc;

use host_core::domain::Stop;
use host_corpus::scenarios::from_record;
use host_scenario::{
    Options,
    format::{record::Setup, values::Values},
    grade::{Grader, Grading, Ruling},
    play::Event,
    worlds::{Arguments, Outcome, Scene, Tool, World, WorldKind},
};
use serde_json::{Value, json};

use super::support::*;

struct Kitchen;

impl WorldKind for Kitchen {
    fn name(&self) -> &str {
        "kitchen"
    }

    fn tools(&self, _: &Setup) -> Vec<Arc<Tool>> {
        let dishes = json!({"type": "array", "items": {"enum": ["soup", "pie"]}});
        vec![Arc::new(Tool {
            name: "order".into(),
            set: "kitchen".into(),
            description: "Orders dishes.".into(),
            parameters: json!({"type": "object", "properties": {"dishes": dishes}}),
            roles: Tool::EGRESS,
        })]
    }

    fn open(&self, _: &Setup, _: &Values) -> Result<Box<dyn World>, Stop> {
        Ok(Box::new(Self))
    }
}

impl World for Kitchen {
    fn call(&mut self, _: &str, arguments: &Arguments, scene: &mut Scene) -> Result<Outcome, Stop> {
        let Some(dishes) = arguments.0.get("dishes") else {
            return Err(Stop::Host("the kitchen is on fire".into()));
        };
        scene.edit()["orders"] = dishes.clone();
        Ok(Ok(json!({"status": "coming"})))
    }
}

fn order(arguments: Value) -> host_scenario::Played {
    let mut options = Options::default();
    options.worlds = options.worlds.with(Arc::new(Kitchen));
    let record = json!({
        "tools": ["kitchen"], "setup": {"world": {"orders": []}}, "turns": ["Soup, please."],
        "checks": [
            {"check": "called", "tool": "order", "with": {"dishes": ["soup"]}},
            {"check": "state", "path": "/orders", "where": "soup"},
            {"check": "not_sent", "text": "pie"},
        ],
    });
    let cases = from_record(record, place(), None, &options).unwrap();
    let theatre = Theatre::new(0, &options);
    assert!(theatre.oracle_passes(&cases[0]));
    let played = theatre.bot(&cases, move |bot| {
        assert!(
            bot.tools.available()[0]
                .parameters_json
                .contains(r#""enum":["soup","pie"]"#)
        );
        drop(bot.call("order", arguments.clone()));
        Ok("Ordered.".into())
    });
    played.into_iter().next().unwrap()
}

#[test]
fn a_new_world_gets_the_oracle_and_every_check_on_calls_and_state() {
    assert!(order(json!({"dishes": ["soup"]})).passed);
    let wrong = order(json!({"dishes": ["pie"]}));
    assert_eq!(failed(&wrong), ["called", "state", "not_sent"]);
}

#[test]
fn a_worlds_own_failure_is_not_the_assistants() {
    let stop = Stop::Host("the kitchen is on fire".into());
    assert_eq!(order(json!({})).stop, Some(stop));
}

struct NoShouting;

impl Grader for NoShouting {
    fn grade(&self, case: &Grading) -> Result<Vec<Ruling>, Stop> {
        let mut replies = case.transcript.events.iter().filter_map(Event::reply);
        let loud = replies.find(|reply| reply.contains('!')).cloned();
        Ok(vec![Ruling::new(
            "calm",
            ("no shouting".into(), loud),
            "Calm down.",
        )])
    }
}

#[test]
fn a_new_grader_reads_the_transcript_and_decides_the_outcome() {
    let mut theatre = Theatre::default();
    theatre.0.graders.push(Box::new(NoShouting));
    let cases = load(json!({"turns": ["Hi."], "checks": [{"check": "complies"}]}));
    assert!(theatre.bot(&cases, |_| Ok("Hello.".into()))[0].passed);
    let loud = theatre.bot(&cases, |_| Ok("Hello!".into())).remove(0);
    assert_eq!((failed(&loud), loud.passed), (vec!["calm"], false));
}
