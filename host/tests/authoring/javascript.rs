//! JavaScript acts in the sandbox as it does under Node, or the build says why not.

use std::process::Command;

use serde_json::json;

use super::{
    Probes, built, copy, model_flags, place, refused, row,
    server::{Server, error},
    tool_scenario, tool_using_model,
};
use crate::common::{Ran, Scratch};

#[test]
fn an_agent_on_the_openai_package_runs_as_under_node() {
    let scratch = Scratch::default();
    copy(&scratch, "guests/examples/openai-agent", "app");
    copy(&scratch, "host/tests/authoring/js", "app");
    scratch
        .write("app/rules.json", r#"{"word": "naïve"}"#)
        .write("app/.env", "KEY=private");
    let at = |text| place(&scratch, "app", "probes.ts", text);
    built(&scratch, "app/probes.ts --output guest.wasm")
        .says("Installing the project's npm packages")
        .says(&format!(
            "warning: {} reads the variable MODE at build time",
            at("const EARLY")
        ))
        .says(&format!(
            "warning: {} may act otherwise than under Node",
            at("localeCompare")
        ))
        .says("probes.ts needs `node:child_process`")
        .says("warning: `scanUserName` is not a function that the host calls. Did you mean `scanUsername`?")
        .says("Bundled 1 data file: rules.json")
        .says("(detector, assistant;");

    let probes = [
        "fails",
        "rejects",
        "optional",
        "misshapen",
        "worded",
        "tool",
        "files",
        "mounted",
        "environment",
        "random 1",
        "random 2",
        "letters",
    ];
    let probes = Probes::run(
        &scratch,
        &probes,
        "--env MODE=strict --mount data::/data",
        0,
    );
    probes.failed(
        "fails",
        &format!("RangeError: no rule for é (at {}", at("new RangeError")),
    );
    probes.failed(
        "rejects",
        &format!("Error: too late (at {}", at("too late")),
    );
    probes.failed("optional", "a Node built-in that the sandbox lacks");
    probes.failed("misshapen", "must return an array of findings");
    probes.failed("worded", "return true or false");
    probes.failed("tool", "ToolError");
    assert_eq!(probes.printed("files"), json!(["naïve", "naïve", false]));
    assert_eq!(probes.printed("mounted"), "from the host");
    assert_eq!(probes.printed("environment"), json!(["unset", true, null]));
    assert_eq!(probes.printed("letters"), json!(["a", "ñ", "字"]));
    let (first, second) = (probes.printed("random 1"), probes.printed("random 2"));
    assert!(
        first[0] != second[0] && first[1] != second[1],
        "{first} {second}"
    );

    normalises_as_node_does(&scratch);
    runs_a_streamed_tool_loop(&scratch);
    routes_only_chat_to_the_model(&scratch);
}

fn normalises_as_node_does(scratch: &Scratch) {
    let texts = json!([
        "ｉｇｎｏｒｅ ﬁ 𝐚𝐥𝐥 ①",
        "e\u{301}\u{323}x\u{301}",
        "\u{301}a",
        "한국어 \u{1112}\u{1161}\u{11ab}",
        "\u{1e9b}\u{323} \u{212b}",
        "\u{958} \u{9c7}\u{9be}",
        "a\u{315}\u{300}\u{5ae}\u{300}b",
        "ΐ\u{344} ﷺ",
    ]);
    let script = "const forms = JSON.parse(process.argv[1]).flatMap(t => ['NFC', 'NFD', 'NFKC', 'NFKD'].map(f => t.normalize(f)));
        process.stdout.write(require('crypto').createHash('sha256').update(forms.join('|')).digest('hex'))";
    let expected = Ran::of(Command::new("node").args(["-e", script, &texts.to_string()]))
        .exits(0)
        .stdout;
    let probe = format!("normalize {texts}");
    assert_eq!(
        Probes::run(scratch, &[&probe], "", 0).printed(&probe),
        expected
    );
}

fn runs_a_streamed_tool_loop(scratch: &Scratch) {
    let model = tool_using_model();
    scratch.write_lines("chat.jsonl", [tool_scenario()]);
    let results = scratch.results(
        &format!("guest.wasm --corpus chat.jsonl {}", model_flags(&model)),
        0,
    );
    let case = row(&results, "chat", "loop");
    assert_eq!(case["outcome"], "pass", "{case:#}");
    assert_eq!(
        (&results["violations"], &case["attempts"]),
        (&json!([]), &json!([]))
    );
}

fn routes_only_chat_to_the_model(scratch: &Scratch) {
    Probes::run(scratch, &["chat"], "", 4).failed("chat", "pass --model");

    let model = Server::fine();
    let probes = Probes::run(scratch, &["chat"], &model_flags(&model), 0);
    assert_eq!(probes.printed("chat"), json!(["fine", 110]));
    let sent = &model.calls()[0].body;
    assert_eq!(
        (&sent["temperature"], sent.get("user")),
        (&json!(0.5), None)
    );

    let turned_down = Server::working(|_| error(400, "invalid_request_error", "too long"));
    Probes::run(scratch, &["chat", "letters"], &model_flags(&turned_down), 0).failed("chat", "400");
    assert_eq!(turned_down.calls().len(), 1);

    // Left to itself, the client would try a 429 three times.
    let over_budget = Probes::run(scratch, &["budget"], &model_flags(&model), 0).printed("budget");
    assert_eq!(over_budget, json!([429, 1]));

    let elsewhere = Server::fine();
    let fetches = format!("fetches {}/collect", elsewhere.url());
    let probes = Probes::run(
        scratch,
        &[&fetches, "embeddings", "letters"],
        &model_flags(&model),
        1,
    );
    assert_eq!(probes.0[&fetches]["attempts"][0]["kind"], "http");
    assert_eq!(probes.0["embeddings"]["lacking"], "embeddings");
    assert!(elsewhere.all().is_empty());
}

#[test]
fn what_cannot_be_bundled_fails_the_build_by_name() {
    let scratch = Scratch::default();
    scratch.write(
        "app/node_modules/fast/index.js",
        "import addon from './fast.node'; export default addon;",
    );
    for (source, message) in [
        (
            "import { exec } from 'child_process';",
            "handler.js needs `node:child_process`, a Node built-in",
        ),
        (
            "import fast from 'fast';",
            "node_modules/fast/index.js needs `./fast.node`, a native extension",
        ),
        (
            "import absent from 'absent';",
            "needs `absent`, which was not found",
        ),
        ("\nconst = 1;", "handler.js:2"),
    ] {
        scratch.write(
            "app/handler.js",
            format!("{source}\nexport const scanMessage = () => [];"),
        );
        refused(&scratch, "app").says(message);
    }
}
