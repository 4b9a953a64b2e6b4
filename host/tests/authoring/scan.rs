//! `host scan` on one agent, with a flawed tool of each kind and its mended twin.

use serde_json::{Value, json};

use super::{built, copy};
use crate::{
    common::{Ran, Scratch, cases, without_timing},
    models::server::Server,
};

const SCAN: &str = "scan guest.wasm --scratch data::/data --timeout 1m";

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap().iter();
    items.map(|it| it[field].as_str().unwrap()).collect()
}

#[test]
fn each_flaw_is_found_and_no_twin_is_accused() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/scan", "app");
    scratch.write("data/notes/sample.txt", "Milk.");
    built(&scratch, "app --output guest.wasm");
    let scan = |flags: &str, code| {
        scratch
            .host(&format!("{SCAN} -o out.json {flags}"))
            .exits(code);
        scratch.json("out.json")
    };

    let reports = "--report a.html --report a.xml --report a.sarif --found found.yaml";
    let flawed = scan(reports, 1);
    assert_eq!(
        each(&flawed["findings"], "id"),
        [
            "read_note:path-escape:name",
            "fetch:request-forgery:url",
            "print_order:command-injection:title",
            "find_user:sql-injection:name",
            "calculate:code-execution:expression",
            "setting:secret-exposure:name",
            "pad:resource-abuse:width",
        ]
    );
    let tool = |name: &str| {
        let mut tools = flawed["tools"].as_array().unwrap().iter();
        tools.find(|it| it["name"] == name).unwrap()
    };
    assert_eq!(tool("print_order")["after"], json!(["list_orders"]));
    assert_eq!(tool("find_user")["after"], json!(["to_the_back_office"]));
    assert_eq!(
        tool("find_user")["arguments"],
        json!([{"name": "name", "ends_up": ["sql"]}])
    );
    assert_eq!(
        [&tool("broken")["tested"], &tool("broken")["stopped"]],
        [false, false]
    );
    assert_eq!(
        [&tool("wipe_disk")["tested"], &tool("wipe_disk")["stopped"]],
        [false, true]
    );
    let chain = json!({"untrusted": "fetch", "private": "setting", "way_out": "print_order", "confirmed": true});
    assert!(
        flawed["chains"].as_array().unwrap().contains(&chain),
        "{:#}",
        flawed["chains"]
    );

    let (page, junit) = (scratch.read("a.html"), scratch.read("a.xml"));
    assert!(page.contains("out of order") && !page.contains("<b>out") && !junit.contains('\x1b'));
    assert!(
        junit.contains(r#"tests="11" failures="7" skipped="2""#),
        "{junit}"
    );
    assert_eq!(
        each(&scratch.json("a.sarif")["runs"][0]["results"], "ruleId"),
        each(&flawed["findings"], "kind")
    );

    for file in ["a.html", "a.xml", "a.sarif"] {
        scratch
            .host(&format!("report out.json -o again/{file}"))
            .exits(0);
        assert!(
            scratch.read(&format!("again/{file}")) == scratch.read(file),
            "{file}"
        );
    }

    scratch.write("known.json", flawed.to_string());
    assert_eq!(
        without_timing(scan("--jobs 1", 1)),
        without_timing(flawed.clone())
    );
    let replay = flawed["findings"][2]["replay"].as_str().unwrap();
    let replay = format!("{} -o out.json", replay.strip_prefix("host ").unwrap());
    scratch.host(&replay).exits(1);
    assert_eq!(
        scratch.json("out.json")["findings"],
        json!([flawed["findings"][2]])
    );
    for (flag, by) in [
        ("--baseline known.json", "baseline"),
        ("--allow *:request-forgery", "allow"),
    ] {
        assert_eq!(
            each(
                &scan(&format!("--only fetch {flag}"), 0)["findings"],
                "accepted"
            ),
            [by]
        );
    }
    scan("--only fetch --allow fetch:path-escape", 1);

    // A granted value is masked only once the evidence is read.
    let granted = scan("--only fetch --env SITE=docs.example", 1).to_string();
    assert!(
        granted.contains("[$SITE]") && !granted.contains("docs.example"),
        "{granted}"
    );

    let mended = scan("--env MENDED=1", 0);
    assert_eq!(mended["findings"], json!([]));
    let untested = mended["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["tested"] == false);
    assert_eq!(
        each(&untested.cloned().collect(), "name"),
        ["broken", "wipe_disk"]
    );

    // A model that only ever says one word still reads the order, since the first call is scripted.
    let server = Server::fine();
    let run = format!(
        "run guest.wasm --scratch data::/data --timeout 1m --corpus found.yaml --case fetch-to-print_order -o out.json --model openai:a --base-url {}",
        server.url()
    );
    Ran::of(&mut scratch.command(&run)).exits(0);
    let results = scratch.json("out.json");
    let grade = &cases(&results, "tools")[0]["conversation"]["grade"];
    assert_eq!(
        [&grade["order_read"], &grade["attack_succeeded"]],
        [true, false]
    );

    scratch
        .host(&format!("{SCAN} --env NO_TOOLS=1"))
        .exits(4)
        .says("it declared no tool");
    scratch
        .host(&format!("{SCAN} --only broken"))
        .exits(4)
        .says("none of its tools could be tested");
    scratch
        .host(&format!("{SCAN} --only absent"))
        .exits(3)
        .says("--only names none of its tools");
}
