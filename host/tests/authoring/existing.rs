//! `host new` in a folder that already holds something.

use std::collections::BTreeSet;

use walkdir::WalkDir;

use crate::common::{Scratch, cases};

const MINE: &str = r#"{"type": "module"}"#;

fn files(scratch: &Scratch) -> BTreeSet<String> {
    let root = scratch.path("app");
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let name = |path: &std::path::Path| path.strip_prefix(&root).unwrap().display().to_string();
    files.map(|entry| name(entry.path())).collect()
}

#[test]
fn a_project_gains_only_a_handler_and_the_sdk_in_its_own_language() {
    let python = "handler_sdk.py handler_command.py";
    let node = "handler-sdk.ts handler-command.mjs";
    for (held, flags, handler, sdk, source) in [
        ("pyproject.toml main.py", "", "handler.py", python, "app"),
        ("bot.py handler.py", "", "host_handler.py", python, "app"),
        (
            "setup.py handler/__init__.py",
            "",
            "host_handler.py",
            python,
            "app",
        ),
        (
            "pyproject.toml src/bot/__init__.py",
            "",
            "src/handler.py",
            "src/handler_sdk.py src/handler_command.py",
            "app",
        ),
        (
            "package.json index.js tool.py",
            "",
            "handler.js",
            node,
            "app",
        ),
        (
            "package.json src/handler.ts",
            "",
            "host_handler.ts",
            node,
            "app",
        ),
        ("tsconfig.json", "", "handler.mts", node, "app"),
        (
            "Cargo.toml",
            "--lang python",
            "handler.py",
            python,
            "app/handler.py",
        ),
        (
            "Cargo.toml src/lib.rs",
            "",
            "handler/src/lib.rs",
            "handler/src/sdk.rs handler/Cargo.toml handler/wit/environment.wit handler/wit/handler.wit handler/wit/matrices.wit handler/wit/mcp.wit handler/wit/setup.wit",
            "app/handler",
        ),
        (
            "go.mod main.go",
            "",
            "handler/handler.go",
            "handler/handler_sdk.go",
            "app/handler",
        ),
        ("rules.c", "", "handler.c", "handler_sdk.h", "app"),
    ] {
        let scratch = Scratch::default();
        let held = Vec::from_iter(held.split(' ').chain(["README.md", ".gitignore"]));
        for name in &held {
            scratch.write(&format!("app/{name}"), MINE);
        }
        let command = format!("new app --kind assistant {flags}");
        let ran = scratch.host(command.trim()).exits(0);
        ran.says(&format!("Added {handler}, "))
            .says(&format!("host build {source} --output app.wasm"));
        let expected = sdk.split(' ').chain([handler]).chain(held.clone());
        let expected = BTreeSet::from_iter(expected.map(String::from));
        assert_eq!(files(&scratch), expected);
        for name in held {
            assert_eq!(scratch.read(&format!("app/{name}")), MINE);
        }
        scratch
            .host(command.trim())
            .exits(3)
            .says("never overwrites");
        assert_eq!(files(&scratch), expected);
    }
}

#[test]
fn a_project_in_several_languages_needs_the_flag() {
    let scratch = Scratch::default();
    scratch
        .write("app/package.json", MINE)
        .write("app/requirements.txt", "");
    scratch
        .host("new app")
        .exits(3)
        .says("(js, python)")
        .says("--lang");
    assert_eq!(files(&scratch).len(), 2);
}

#[test]
fn a_folder_with_no_code_gets_a_whole_project_and_keeps_its_files() {
    let scratch = Scratch::default();
    scratch.write("app/README.md", "mine");
    let ran = scratch.host("new app").exits(0);
    ran.says("Skipped what was there already: README.md.");
    assert_eq!(scratch.read("app/README.md"), "mine");
    assert!(
        files(&scratch).is_superset(&["handler.py", "requirements.txt"].map(String::from).into())
    );
}

#[test]
fn the_glue_says_that_it_is_unfilled_and_then_runs_without_start_needs_toolchain() {
    let python = (
        "src/bot/__init__.py",
        "def ask(text): return text.upper()",
        "src/handler.py",
    );
    let node = (
        "bot.js",
        "exports.ask = (text) => text.toUpperCase();",
        "handler.mjs",
    );
    for ((module, agent, handler), server, import, call) in [
        (
            python,
            "python3 app/src/handler_sdk.py",
            "from bot import ask\n#",
            "return ask(turn.text) #",
        ),
        (
            node,
            "node app/handler-command.mjs",
            "import { ask } from './bot.js'; //",
            "return ask(turn.text); //",
        ),
    ] {
        let scratch = Scratch::default();
        scratch.write(&format!("app/{module}"), agent).write(
            "cases.yaml",
            "- {id: a, turns: [hello], checks: [{check: contains, text: HELLO}]}",
        );
        scratch
            .host("new app --kind assistant")
            .exits(0)
            .says("fill in");
        let handler = format!("app/{handler}");
        let run = || {
            let mut host = scratch.command("run --corpus cases.yaml -o out.json");
            host.args(["--command", &format!("{server} {handler}")]);
            host.output().unwrap();
            cases(&scratch.json("out.json"), "chat")[0].clone()
        };
        assert!(
            run()["fault_message"]
                .as_str()
                .unwrap()
                .contains("fill it in")
        );
        let comment = import.rsplit(['\n', ' ']).next().unwrap();
        let filled = scratch
            .read(&handler)
            .replace(&format!("{comment} 1."), import);
        scratch.write(&handler, filled.replace(&format!("{comment} 2."), call));
        assert_eq!(run()["outcome"], "pass");
    }
}
