//! JavaScript acts in the sandbox as it does under Node, or the build says why not.

use std::process::Command;

use serde_json::json;

use super::{
    Probes, built,
    bundles::{add_private_files, assert_left_out, listed},
    copy, message, model_flags, place, refused, row,
    server::{Server, error},
    tool_scenario, tool_using_model,
};
use crate::common::{Ran, Scratch};

/// A package above the project, as in a workspace, which does as it loads what real ones do.
const WORDLIST: &str = r#"
    import { createRequire } from "node:module";
    import { createWriteStream, readFileSync } from "node:fs";
    import { ReadableStream } from "node:stream/web";
    import { Agent } from "node:https";
    const load = createRequire(import.meta.url);
    const { isMainThread } = load("node:worker_threads");
    let compressor = "its own";
    try { compressor = load("zlib").gzip.name; } catch {}
    let ticks = 0;
    setInterval(() => ticks++, 10).unref();
    new Agent({ keepAlive: true });
    export default async () => {
      await new Promise((resolve) => setTimeout(resolve, 25));
      const words = readFileSync(new URL("data/words.txt", import.meta.url), "utf8");
      return [words, isMainThread, compressor, ticks > 0, typeof createWriteStream, new ReadableStream().locked];
    };"#;

#[test]
fn an_agent_on_the_openai_package_runs_as_under_node() {
    let scratch = Scratch::default();
    copy(&scratch, "guests/examples/openai-agent", "app");
    copy(&scratch, "host/tests/authoring/js", "app");
    add_private_files(scratch.write("app/rules.json", r#"{"word": "naïve"}"#));
    scratch
        .write(
            "node_modules/wordlist/package.json",
            r#"{"name": "wordlist", "type": "module"}"#,
        )
        .write("node_modules/wordlist/index.js", WORDLIST)
        .write("node_modules/blurry/index.js", "throw 'no binary';")
        .write(
            "node_modules/blurry/package.json",
            r#"{"name": "blurry", "optionalDependencies": {"blurry-linux-x64": "1"}}"#,
        )
        .write("node_modules/wordlist/README.md", "Not data.")
        .write("node_modules/wordlist/data/words.txt", "naïve");
    let at = |text| place(&scratch, "app", "probes.ts", text);
    assert_left_out(built(&scratch, "app/probes.ts --output guest.wasm"))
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
        .says("probes.ts needs `node:zlib`")
        .says("`blurry` is native code, and has a stand-in")
        .says("Bundled 3 data files: rules.json, ../node_modules/wordlist/data/words.txt")
        .says("(detector, assistant;");
    let files = listed(&scratch);
    let has = |name: &str| files.iter().any(|it| it == name);
    assert!(
        has("probes.ts") && has("rules.json") && !has("id_rsa"),
        "{files:?}"
    );

    let probes = [
        "fails",
        "rejects",
        "optional",
        "misshapen",
        "worded",
        "tool",
        "files",
        "mounted",
        "scratch",
        "environment",
        "random 1",
        "random 2",
        "letters",
        "wordlist",
        "gzip",
    ];
    let probes = Probes::run(
        &scratch,
        &probes,
        "--env MODE=strict --mount data::/data --scratch data::/copy",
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
    probes.failed("gzip", "`gzipSync` of `node:zlib` was called");
    assert_eq!(
        probes.printed("wordlist"),
        json!(["naïve", true, "its own", true, "function", false])
    );
    assert_eq!(probes.printed("files"), json!(["naïve", "naïve", false]));
    assert_eq!(probes.printed("mounted"), "from the host");
    assert_eq!(
        probes.printed("scratch"),
        json!([
            100_000,
            "from the host!",
            ["moved"],
            ["twin"],
            ["EEXIST", "EROFS", "EROFS"]
        ])
    );
    assert_eq!(probes.printed("environment"), json!(["unset", true, null]));
    assert_eq!(probes.printed("letters"), json!(["a", "ñ", "字"]));
    let (first, second) = (probes.printed("random 1"), probes.printed("random 2"));
    assert!(
        first[0] != second[0] && first[1] != second[1],
        "{first} {second}"
    );

    scratch.write_lines("one.jsonl", [message("a", "probe native")]);
    let problem = scratch.results("guest.wasm --corpus one.jsonl", 3)["problem"].to_string();
    assert!(problem.contains("`Filter` of `blurry`"), "{problem}");

    normalises_as_node_does(&scratch);
    runs_a_streamed_tool_loop(&scratch);
    routes_only_chat_to_the_model(&scratch);
    reaches_the_model_at_the_hosts_addresses_alone(&scratch);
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

    let probes = Probes::run(scratch, &["http"], &model_flags(&model), 0);
    assert_eq!(probes.printed("http"), json!([200, "fine"]));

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
        &[&fetches, "embeddings", "moderations", "letters"],
        &model_flags(&model),
        1,
    );
    assert_eq!(probes.0[&fetches]["attempts"][0]["kind"], "http");
    assert_eq!(probes.0["moderations"]["lacking"], "moderations");
    assert_eq!(
        probes.printed("embeddings"),
        json!([0, 0, 0, 0, 0, 0, 0, 1])
    );
    assert!(elsewhere.all().is_empty());
}

fn reaches_the_model_at_the_hosts_addresses_alone(scratch: &Scratch) {
    let (model, hard_coded) = (Server::fine(), Server::fine());
    let posts = |path: &str, bytes: usize| format!("posts {}{path} {bytes}", hard_coded.url());
    let declared = posts("/llm/v1/messages", 100_000);
    let undeclared = posts("/any/chat/completions", 1);
    let huge = posts("/llm/v1/messages", 2_200_000);
    let beside = posts("/llm2/v1/messages", 100_000);
    let probes = [
        &declared,
        &undeclared,
        &huge,
        &beside,
        "responses",
        "addresses",
    ];
    let flags = format!(
        "{} --model-url {}/llm",
        model_flags(&model),
        hard_coded.url()
    );
    let recorded = Probes::run(
        scratch,
        &probes,
        &format!("{flags} --record calls.jsonl"),
        1,
    );
    assert_eq!(model.calls().len(), 2);
    let replayed = Probes::run(
        scratch,
        &probes,
        &format!("{flags} --replay calls.jsonl"),
        1,
    );
    assert_eq!((model.calls().len(), hard_coded.all().len()), (2, 0));
    for run in [recorded, replayed] {
        assert_eq!(run.printed(&declared), json!([200, "fine"]));
        assert_eq!(run.printed(&undeclared), "TypeError");
        assert_eq!(run.printed("responses"), "fine");
        assert_eq!(
            run.printed(&huge),
            json!([400, "it is too large, at over 2 MiB"])
        );
        assert_eq!(run.printed(&beside), "TypeError");
        let addresses = json!(["http://model.host.invalid", "http://model.host.invalid/v1"]);
        assert_eq!(run.printed("addresses"), addresses);
        for probe in probes {
            assert_eq!(
                run.0[probe]["attempts"] != json!([]),
                probe == beside || probe == undeclared,
                "{probe}"
            );
        }
    }
    let alone = format!("run guest.wasm --model-url {}", hard_coded.url());
    scratch.host(&alone).exits(3).says("--model-url needs");
}

#[test]
fn no_two_cases_share_what_a_module_drew_as_it_loaded() {
    let scratch = Scratch::default();
    let pooled = "const pool = crypto.getRandomValues(new Uint32Array(4)); export default () => pool.join();";
    let handler = r#"
        import pooled from "pooled";
        import loadedEarly from "calm";
        const ids = [crypto.randomUUID(), Math.random()];
        export const scanMessage = () => (console.log(JSON.stringify([loadedEarly, pooled(), ...ids])), []);"#;
    scratch
        .write("app/node_modules/pooled/index.js", pooled)
        .write(
            "app/node_modules/calm/index.js",
            "export default !process.env.MODE;",
        )
        .write("app/handler.js", handler);
    built(&scratch, "app --output guest.wasm")
        .says("random values are drawn while loading node_modules/pooled/index.js, handler.js");
    let probes = Probes::run(&scratch, &["1", "2"], "--env MODE=strict", 0);
    let (first, second) = (probes.printed("1"), probes.printed("2"));
    assert_eq!(first[0], true, "the other package is not in the snapshot");
    for index in 1..4 {
        assert_ne!(first[index], second[index]);
    }
}

#[test]
fn what_cannot_be_bundled_fails_the_build_by_name() {
    let scratch = Scratch::default();
    scratch.write(
        "app/node_modules/fast/index.js",
        "import addon from './fast.node';\nexport default addon.open();",
    );
    for (source, message) in [
        (
            "import 'fast';",
            "(at node_modules/fast/index.js:2)\nWhat cannot run in the sandbox can be scored outside it",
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
