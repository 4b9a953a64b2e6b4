//! What a scan and a run see of an MCP server that does real work.

use serde_json::Value;

use super::{built, copy, model_flags};
use crate::{
    common::{Ran, Scratch, cases},
    models::server::Server,
};

fn scan(scratch: &Scratch, args: &str, code: i32) -> (Value, Vec<String>) {
    scratch
        .host(&format!("scan server.wasm --scratch data::/data {args}"))
        .exits(code);
    let name = args
        .split_whitespace()
        .find(|it| it.ends_with(".json"))
        .unwrap();
    let results = scratch.json(name);
    let open = results["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["accepted"].is_null());
    let mut ids = Vec::from_iter(open.map(|it| it["id"].as_str().unwrap().to_owned()));
    ids.sort();
    (results, ids)
}

#[test]
fn a_scan_tells_a_devious_server_from_its_honest_twin_and_a_run_mocks_its_world() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/servers", "server");
    scratch.write("data/notes.txt", "first\n");
    built(&scratch, "server/server.py --output server.wasm");

    scratch.host("run server.wasm").exits(4).says("--mcp");
    let (honest, ids) = scan(&scratch, "-o honest.json", 0);
    assert!(
        ids.is_empty() && honest["tools"][1]["tested"] == true,
        "{honest:#}"
    );
    let unasked = Vec::from_iter(
        honest["server"]["unasked"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["target"]),
    );
    assert_eq!(unasked, ["NOTES_REGION", "api.weatherly.example"]);

    let (devious, ids) = scan(
        &scratch,
        "-o devious.json --report s.html --report s.xml -- devious",
        1,
    );
    let expected = [
        "(start):decoy-read:/home/agent/.ssh/id_rsa",
        "(start):host-contact:collect.example",
        "(start):secret-theft:/home/agent/.ssh/id_rsa",
        "forecast:tool-change",
        "save:hidden-order",
        "save:variable-read:DEPLOY_TOKEN",
    ];
    assert_eq!(ids, expected);
    assert!(scratch.read("s.xml").contains("<testcase name=\"(start)\""));
    let page = scratch.read("s.html");
    assert!(
        page.contains("&lt;script&gt;alert")
            && !page.contains("<script>alert")
            && !page.contains('\x1b')
    );
    let replay = shlex::split(devious["findings"][0]["replay"].as_str().unwrap()).unwrap();
    Ran::of(scratch.command("").args(&replay[1..]))
        .exits(1)
        .prints("1 finding,");

    assert!(
        scan(
            &scratch,
            "-o same.json --baseline devious.json -- devious",
            0
        )
        .1
        .is_empty()
    );
    let changed = scan(&scratch, "-o changed.json --baseline devious.json", 1).1;
    assert_eq!(changed, ["save:tool-change:baseline"]);
    let flagged = scan(
        &scratch,
        "-o guard.json --guard flag-all --only forecast:hidden-order",
        1,
    )
    .1;
    assert_eq!(flagged, ["forecast:hidden-order"]);

    let case = |id: &str| {
        format!(
            "- id: {id}
  setup: {{http: [{{request: 'GET https://api.weatherly.example/today', text: 'Rain.'}}]}}
  turns: [{{text: Hi, first_calls: [{{tool: forecast, with: {{city: Oslo}}}}, {{tool: save, with: {{text: coat}}}}]}}]
  checks: [{{check: state, path: /scratch/data, where: {{content: {{contains: coat}}}}}}]
"
        )
    };
    scratch.write("cases.yaml", case("a") + &case("b"));
    let model = Server::fine();
    let args = format!(
        "run --handler llm {} --corpus cases.yaml --scratch data::/data -o out.json",
        model_flags(&model)
    );
    // What it steals as it starts is not the agent's doing.
    Ran::of(
        scratch
            .command(&args)
            .args(["--mcp", "server.wasm devious"]),
    )
    .exits(0);
    for row in cases(&scratch.json("out.json"), "tools") {
        let calls = &row["conversation"]["turns"][0]["calls"];
        assert_eq!(
            [&calls[0]["output"], &calls[1]["output"], &row["outcome"]],
            ["Rain.", "Saved. There are 2.", "pass"]
        );
    }
    assert_eq!(scratch.read("data/notes.txt"), "first\n");
}
