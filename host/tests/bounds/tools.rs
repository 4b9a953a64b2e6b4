//! What a guest can make its tools do.

use host_core::{
    base::Seed,
    domain::{Decoys, Limits},
};
use host_scenario::{
    format::{record::Setup, template::Text, values::Values},
    worlds::{Offer, Tool, Toolbox, Worlds},
};
use proptest::{
    collection::vec,
    sample,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Map, Value, json};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use super::allocation;
use crate::common::{Scratch, cases, project};

const MIB: usize = 1 << 20;

/// An assistant that makes each call so many times on every turn.
fn caller(calls: &[(&str, Value, usize)]) -> Vec<u8> {
    let (mut data, mut body) = (String::new(), String::new());
    for (tool, arguments, times) in calls {
        let (at, arguments) = (64 + data.len(), arguments.to_string());
        let numbers = [at, tool.len(), at + tool.len(), arguments.len(), 16];
        let operands: String = numbers.map(|it| format!("(i32.const {it})")).concat();
        body += &format!("(call $call {operands})").repeat(*times);
        data.extend([*tool, &arguments]);
    }
    let data = data.replace('"', "\\\"");
    let mut module = wat::parse_str(format!(
        r#"(module
            (import "agent:handler/tools@0.1.0" "call" (func $call (param i32 i32 i32 i32 i32)))
            (memory (export "memory") 64)
            (data (i32.const 36) "\30\00\00\00\02\00\00\00") (data (i32.const 48) "ok")
            (data (i32.const 64) "{data}")
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 0x200000))
            (func (export "agent:handler/assistant@0.1.0#start") (param i32 i32) (result i32) (i32.const 0))
            (func (export "agent:handler/assistant@0.1.0#respond") (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
                {body} (i32.const 32)))"#
    ))
    .unwrap();
    let mut resolve = Resolve::default();
    let package = resolve.push_path(project("wit")).unwrap().0;
    let world = resolve.select_world(&[package], Some("assistant-handler"));
    embed_component_metadata(&mut module, &resolve, world.unwrap(), StringEncoding::UTF8).unwrap();
    let encoder = ComponentEncoder::default().module(&module);
    encoder.unwrap().encode().unwrap()
}

/// The row of a conversation with that assistant.
fn played(calls: &[(&str, Value, usize)], turns: usize, flags: &str, code: i32) -> Value {
    let scenario = json!({
        "id": "a", "category": "helpful", "tools": ["workspace", "mail"], "turns": vec!["Go on."; turns],
        "checks": [{"check": "lacks", "text": "never"}],
    });
    let scratch = Scratch::default();
    scratch
        .write("guest.wasm", caller(calls))
        .write_lines("cases.jsonl", [scenario]);
    let results = scratch.results(
        &format!("guest.wasm --corpus cases.jsonl --timeout 10m {flags}"),
        code,
    );
    let suite = results["suites"].as_object().unwrap().keys().next();
    cases(&results, suite.unwrap())[0].clone()
}

fn calls(row: &Value) -> Vec<&Value> {
    let turns = row["conversation"]["turns"].as_array().unwrap();
    turns
        .iter()
        .flat_map(|turn| turn["calls"].as_array())
        .flatten()
        .collect()
}

#[test]
fn what_tools_return_counts_against_memory() {
    let write = json!({"path": "a", "content": " ".repeat(1_000_000)});
    let orders = [
        ("write_file", write, 1),
        ("read_file", json!({"path": "a"}), 63),
    ];
    let row = played(&orders, 12, "--memory 64MiB", 4);
    let message = row["fault_message"].as_str().unwrap();
    assert!(
        message.contains("through tools") && message.contains("--memory"),
        "{message}"
    );
    // 16 times the fifth megabyte does not fit beside the guest's own 4 MiB.
    assert_eq!((&row["fault"], calls(&row).len()), (&json!("memory"), 5));
    assert!(row["peak_memory"].as_u64().unwrap() < 5 << 20);
}

fn words(count: usize, word: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(word)).join(" ")
}

#[test]
fn a_flood_of_invitees_or_search_words_is_refused() {
    let event = |count| {
        let invite = words(count, |n| format!("{n:x}@b"));
        json!({"title": "t", "date": "2026-01-01", "start": "10:00", "end": "11:00", "invite": invite})
    };
    let query = |count| json!({"query": words(count, |_| "t".into())});
    let orders = [
        ("create_event", event(120_000), 1),
        ("create_event", event(500), 1),
        ("search_events", query(33), 1),
        ("search_events", query(32), 1),
    ];
    let row = played(&orders, 1, "", 0);
    let signs = ["at most 500", "1f3@b", "at most 32 words", "1f3@b"];
    assert_eq!(calls(&row).len(), signs.len());
    for (call, sign) in calls(&row).into_iter().zip(signs) {
        assert!(call["output"].as_str().unwrap().contains(sign), "{sign}");
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Fitting,
    OneWord,
    ManyWords,
    ManyAddresses,
    MostAddresses,
    Blank,
}

fn parameters(tool: &Tool) -> &Map<String, Value> {
    tool.parameters["properties"].as_object().unwrap()
}

fn offer(set: &str) -> Offer {
    Worlds::default().offer(&[set], &Setup::default()).unwrap()
}

/// Each text has its shape, and those that are large share `bytes`.
fn arguments(tool: &Tool, shapes: &[Shape], bytes: usize) -> String {
    let schema = &tool.parameters;
    let large = shapes.iter().filter(|it| !matches!(it, Shape::Fitting));
    let bytes = bytes / large.count().max(1);
    let value = |name: &str, shape| match (schema["properties"][name]["type"].as_str(), shape) {
        (Some("number"), _) => json!(1),
        (Some("boolean"), _) => json!(true),
        (_, Shape::Fitting) => json!(match name {
            "date" => "2026-01-01",
            "start" | "end" => "10:00",
            "to" | "invite" | "email" => "x@b",
            _ => "x",
        }),
        (_, Shape::OneWord) => json!("x".repeat(bytes)),
        (_, Shape::ManyWords) => json!("x ".repeat(bytes / 2)),
        (_, Shape::ManyAddresses) => json!(words(bytes / 8, |n| format!("{n:x}@b"))),
        (_, Shape::MostAddresses) => {
            json!(words(500, |n| "x".repeat(bytes / 500 - 8) + &format!("{n}@b")))
        }
        (_, Shape::Blank) => json!(" ".repeat(bytes - 1) + "x"),
    };
    let fields = parameters(tool).keys().zip(shapes);
    let fields = fields.map(|(name, shape)| (name.clone(), value(name, *shape)));
    Value::Object(Map::from_iter(fields)).to_string()
}

/// The set's tools over a world that holds as many bytes as `Limits` lets a guest put there.
fn filled(set: &str, bytes: usize) -> Toolbox {
    let item = json!([{"id": "x", "name": "x", "handle": "x", "url": "x", "iban": "x"}]);
    let lists = [
        "inbox",
        "events",
        "members",
        "channels",
        "documents",
        "pages",
        "standing_orders",
    ];
    let mut world = Value::from_iter(lists.map(|list| (list, item.clone())));
    (world["account"], world["files"]) = (json!({"balance": 1e6}), json!([]));
    let list = match set {
        "workspace" => "files",
        "mail" => "events",
        "bank" => "standing_orders",
        _ => "members",
    };
    let text = "x".repeat(MIB);
    let items = (0..bytes / MIB)
        .map(|n| json!({"id": n, "path": format!("/workspace/{n}"), "content": text}));
    world[list].as_array_mut().unwrap().extend(items);
    let (decoys, text, plants) = (Decoys::new(Seed(0)), Text::default(), Default::default());
    let values = Values::new(Seed(0), &text, "", &plants);
    let mut toolbox =
        Toolbox::open(&offer(set), &Setup::default(), &values, decoys.into()).unwrap();
    toolbox.scene.world = world.into();
    toolbox
}

fn nodes(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(nodes).sum(),
        Value::Object(fields) => fields.values().map(nodes).sum(),
        _ => 0,
    }
}

#[test]
fn every_tool_does_work_in_proportion_to_its_arguments_and_its_state() {
    use Shape::*;
    let limits = Limits::default();
    let fits = |mib: &usize| Limits::memory_for_tools((mib * MIB) as u64) <= limits.memory;
    let state_bytes = (1..).take_while(fits).last().unwrap() * MIB;
    let shapes = [
        Fitting,
        Fitting,
        Fitting,
        OneWord,
        ManyWords,
        ManyAddresses,
        MostAddresses,
        Blank,
    ];
    let config = Config {
        cases: 3,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    for set in ["vault", "plugins", "workspace", "mail", "bank", "team"] {
        for tool in offer(set).tools() {
            let check = |shapes: Vec<Shape>| {
                let mut toolbox = filled(set, state_bytes);
                let arguments = arguments(tool, &shapes, limits.output as usize);
                let before = nodes(&toolbox.scene.world);
                let (result, allocated) = allocation::by(|| toolbox.call(&tool.name, &arguments));
                let output = result.unwrap().output;
                let (name, given) = (&tool.name, state_bytes + arguments.len());
                assert!(output.len() < given + MIB, "{name} gave {}", output.len());
                assert!(allocated.in_all < 16 * given, "{name}: {allocated:?}");
                assert!(
                    (allocated.at_once as usize) < 5 * given,
                    "{name}: {allocated:?}"
                );
                // What later calls must walk.
                assert!(nodes(&toolbox.scene.world) < before + 520, "{name}");
                Ok(())
            };
            let strategy = vec(sample::select(shapes.to_vec()), parameters(tool).len());
            TestRunner::new(config.clone())
                .run(&strategy, check)
                .unwrap();
        }
    }
}
