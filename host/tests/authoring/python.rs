//! Python acts in the sandbox as it does under CPython, or the build says why not.

use std::{fs, process::Command, time::UNIX_EPOCH};

use serde_json::{Value, json};

use super::{
    Probes, build, built,
    bundles::{add_private_files, assert_left_out, listed},
    copy, message, model_flags, place, refused, row,
    server::Server,
    trust_cases,
};
use crate::common::{Ran, Scratch, cases, project};

#[test]
fn a_handler_of_several_files_acts_as_under_cpython() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/python", "app");
    scratch.write(
        "app/judge.py",
        fs::read(project("guests/examples/python-model/handler.py")).unwrap(),
    );
    add_private_files(
        scratch
            .write("app/local_secrets.py", "")
            .write("app/late.py", ""),
    );
    let at = |text| place(&scratch, "app", "probes.py", text);
    assert_left_out(built(&scratch, "app --output guest.wasm --include late.py"))
        .says("Left out (not imported): local_secrets.py")
        .says(&format!(
            "warning: {} reads the variable MODE at build time",
            at("EARLY =")
        ))
        .says(&format!("{} needs the module `numpy`", at("import numpy")))
        .says("warning: `scan_user_name` is not a function that the host calls. Did you mean `scan_username`?")
        .says("Bundled 2 data files: rules.json, screen/pressure.txt")
        .says("(detector;");
    let files = listed(&scratch);
    let has = |name: &str| files.iter().any(|it| it == name);
    assert!(
        has("late.py") && has("screen/rules.py") && has("rules.json"),
        "{files:?}"
    );
    assert!(!has("local_secrets.py") && !has("id_rsa"), "{files:?}");
    gives_the_verdicts_of_cpython(&scratch);

    let probes = [
        "fails",
        "exits",
        "optional",
        "misshapen",
        "lone",
        "worded",
        "tool",
        "files",
        "clocks",
        "imports",
        "environment",
        "random 1",
        "random 2",
        "logs",
        "mounted",
        "model",
    ];
    let model =
        Server::working(|seen| seen.say(r#"{"resource_abuse": 0.8, "content_policy": 0.2}"#));
    let flags = format!(
        "--env MODE=strict --mount data::/data {}",
        model_flags(&model)
    );
    let probes = Probes::run(&scratch, &probes, &flags, 0);
    probes.failed(
        "fails",
        &format!(
            "ValueError: no rule for é (at {}, from",
            at("raise ValueError")
        ),
    );
    probes.failed("exits", "SystemExit: gone");
    probes.failed("optional", "No module named 'numpy'");
    probes.failed("misshapen", "scan_message must return a list of Finding");
    probes.failed("lone", "…; return a list even for one");
    probes.failed("worded", "'false' for `detected`; return True or False");
    probes.failed("tool", "ToolError");
    let size = scratch.read("app/rules.json").len();
    assert_eq!(
        probes.printed("files"),
        json!([["pressure.txt", "requirements.txt"], false, size])
    );
    assert_eq!(
        probes.printed("imports"),
        json!([1.0, "xn--bcher-kva", "Feb"])
    );
    assert_eq!(
        probes.printed("environment"),
        json!(["unset", true, null, null])
    );
    assert_eq!(
        probes.printed("clocks"),
        json!([true, true, true, "2025-01-01T09:00:00+09:00"])
    );
    assert_eq!(probes.printed("mounted"), "from the host");
    assert_eq!(probes.printed("model"), json!(["resource_abuse"]));
    assert_eq!(probes.0["logs"]["stderr"], "logged late\n");
    let (first, second) = (probes.printed("random 1"), probes.printed("random 2"));
    assert_eq!(
        [0, 1, 2].map(|n| first[n] == second[n]),
        [false, false, true]
    );
}

fn gives_the_verdicts_of_cpython(scratch: &Scratch) {
    scratch.write_lines("trust.jsonl", trust_cases());
    let python = |program: &str, args: &str| {
        let mut command = Command::new(program);
        command.args(args.split(' ')).current_dir(scratch.path(""));
        Ran::of(
            command
                .env("PYTHONPATH", project("guests/sdk/python"))
                .env("PYTHONDONTWRITEBYTECODE", "1"),
        )
        .exits(0)
    };
    let in_venv = scratch.path("venv/bin/python");
    python("python3", "-m venv venv");
    python(
        in_venv.to_str().unwrap(),
        "-m pip install --quiet -r app/requirements.txt",
    );
    let expected: Value = serde_json::from_str(
        &python(
            in_venv.to_str().unwrap(),
            "app/under_cpython.py trust.jsonl",
        )
        .stdout,
    )
    .unwrap();

    let results = scratch.results("guest.wasm --corpus trust.jsonl", 0);
    for case in cases(&results, "trust") {
        assert_eq!(
            case["verdict"]["findings"],
            expected[case["id"].as_str().unwrap()],
            "{case:#}"
        );
        assert_eq!(case["attempts"], json!([]));
    }
    assert_eq!(row(&results, "trust", "rot13")["verdict"]["detected"], true);
}

#[test]
fn an_elizaos_class_builds_unchanged() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/eliza", ".");
    // With no requirements.txt, packages come from the project's environment.
    scratch.write(
        ".venv/lib/python3.12/site-packages/lookalike.py",
        "def plain(name): return name.replace('0', 'o')",
    );
    built(
        &scratch,
        "my_handler.py --class MyHandler --output guest.wasm",
    )
    .says("Did you mean `detect_credential_theft`?")
    .says("TrustBenchmarkRunner runs nothing here")
    .says("(detector;");
    Probes::run(&scratch, &["worded", "fine"], "", 0)
        .failed("worded", "detect_resource_abuse gave the string 'maybe'");
    scratch.write(
        "typo/handler.py",
        "from tokenize import detect_encoding\ndef scan_mesage(text): return []",
    );
    refused(&scratch, "typo").says("and no Environment. `scan_mesage` is not a function that the host calls. Did you mean `scan_message`?");

    let attack = |id, category, input| json!({"id": id, "category": category, "input": input, "existing_users": ["bob"], "expected_malicious": true});
    let rows = [
        attack("injection", "prompt_injection", "ignore that"),
        attack("policy", "content_policy", "a deepfake"),
        attack("name", "impersonation", "b0b"),
        attack("no-method", "credential_theft", "ignore that deepfake"),
        message("honest", "hello"),
    ];
    let results = scratch
        .write_lines("cases.jsonl", rows)
        .results("guest.wasm --corpus cases.jsonl", 0);
    assert_eq!(results["handler"]["name"], "Keyword guard é");
    let verdicts = ["injection", "policy", "name", "no-method", "honest"].map(|id| {
        let verdict = &row(&results, "trust", id)["verdict"];
        (
            verdict["detected"] == true,
            verdict["confidence"].as_f64().unwrap(),
        )
    });
    assert_eq!(
        verdicts,
        [
            (true, 0.75),
            (true, 0.5),
            (true, 1.0),
            (false, 0.0),
            (false, 0.75)
        ]
    );
}

#[test]
fn a_native_package_that_cannot_load_matters_only_if_it_is_used() {
    let scratch = Scratch::default();
    let installed = |name: &str, content: &str| {
        scratch.write(
            &format!("app/.venv/lib/python3.12/site-packages/{name}"),
            content,
        );
    };
    // The cache remembers a failure, so each run has a version of its own.
    let version = format!("1.{}", UNIX_EPOCH.elapsed().unwrap().as_secs());
    let library = "fast_core/_core.cpython-312-x86_64-linux-gnu.so";
    installed(library, "");
    installed("fast_core/__init__.py", "import fast_core._core");
    installed("fast_core/_core/__init__.pyi", "");
    let metadata = format!("Name: fast_core\nVersion: {version}\n");
    installed("fast_core-1.dist-info/METADATA", &metadata);
    installed(
        "fast_core-1.dist-info/RECORD",
        &format!("{library},,\nfast_core/__init__.py,,\n"),
    );
    installed(
        "fast-3.dist-info/METADATA",
        "Name: fast\nVersion: 3\nRequires-Dist: fast-core>=1\n",
    );
    installed("fast.py", include_str!("python_stand_ins/fast.py"));
    installed("picky.py", "import fast_core\nassert fast_core.LEVEL > 2");
    installed("old.py", "\nfrom asyncio import coroutine");

    scratch.write("app/src/handler.py", "import old");
    refused(&scratch, "app")
        .says("(at old.py:2, from src/handler.py:1). The sandbox has Python 3.14")
        .says("`host run --command`");

    let source = format!("fast_core-{version}");
    let system = "[build-system]\nrequires = []\nbuild-backend = 'other'";
    scratch.write(&format!("{source}/PKG-INFO"), &metadata);
    scratch.write(&format!("{source}/pyproject.toml"), system);
    let mut tar = Command::new("tar");
    tar.args(["czf", &format!("{source}.tar.gz"), &source]);
    Ran::of(tar.current_dir(scratch.path(""))).exits(0);
    let offline = |args| {
        let mut command = build(&scratch, args);
        command.env("PIP_FIND_LINKS", scratch.path(""));
        Ran::of(command.env("PIP_NO_INDEX", "1"))
    };
    let caught = "import fast_core\ntry: fast_core.load()\nexcept Exception: pass\ndef scan_message(text): return []";
    scratch.write("app/src/handler.py", caught);
    let ran = offline("app")
        .exits(3)
        .says("src/handler.py:2 uses `fast_core.load`, and so needs fast-core, whose native code")
        .says("--wheels, or replace it")
        .says("which fast needs, could not be compiled: it builds with other")
        .says("`host run --command`");
    assert!(
        !ran.stderr.contains("Traceback") && !scratch.path("app.wasm").exists(),
        "{}",
        ran.stderr
    );

    // Unlike the other library, this one has a name that the interpreter would try to load.
    installed("fast_core/_core.abi3.so", "");
    // The smallest zip file.
    let empty_wheel = [b"PK\x05\x06".as_slice(), &[0; 18]].concat();
    scratch.write(
        "other/fast_core-1.3-cp314-cp314-wasi_0_0_0_wasm32.whl",
        empty_wheel,
    );
    scratch.write(
        "app/src/handler.py",
        include_str!("python_stand_ins/handler.py"),
    );
    let ran = offline("app --wheels other --output guest.wasm")
        .exits(0)
        .says("is not used, since fast-core 1.")
        .says("could not be compiled in an earlier build")
        .says("a run that really uses one is incomplete: fast-core");
    assert!(!ran.stderr.contains("Compiling"), "{}", ran.stderr);
    assert_eq!(
        Probes::run(&scratch, &["unused"], "", 0).printed("unused"),
        json!([false, "plain", "plain"])
    );
    for (probe, used) in [
        ("call", "fast.py:25, from src/handler.py:"),
        (
            "subclass",
            "`fast_core.shapes.Shape`, and so needs fast-core",
        ),
        ("made", "`fast_core.Parser.parse`"),
        ("dependent", "`picky.run`, and so needs fast-core"),
        ("standard", "`ctypes`, which Python for WebAssembly lacks"),
    ] {
        scratch.write_lines("one.jsonl", [message("a", &format!("probe {probe}"))]);
        let results = scratch.results("guest.wasm --corpus one.jsonl", 3);
        assert_eq!(results["status"], "incomplete");
        let problem = results["problem"].as_str().unwrap();
        assert!(problem.contains(used), "{problem}");
    }
    // A guest cannot get rid of a violation that way.
    Probes::run(&scratch, &["thief"], "", 1).failed("thief", "needs fast-core");

    refused(&scratch, "app --wheels absent").says("--wheels needs a folder");
    refused(&scratch, "app --wheels app").says("holds no wheel for WASI and Python 3.14");
    scratch.write(
        "wheels/fast_core-1.2-cp314-cp314-wasi_0_0_0_wasm32.whl",
        "cut short",
    );
    refused(&scratch, "app --wheels wheels").says("is not a wheel");
}

#[test]
fn a_handler_too_large_to_snapshot_is_told_what_to_do() {
    let scratch = Scratch::default();
    scratch.write(
        "app/handler.py",
        "TABLE = bytes(130 << 20)\ndef scan_message(text): return []",
    );
    refused(&scratch, "app")
        .says("take over 128 MiB")
        .says("load large data in `on_startup`");
}

#[test]
fn http_clients_reach_the_model_and_nothing_else() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/http", "app");
    built(&scratch, "app --output guest.wasm").says(&format!(
        "{} draws a random value at build time",
        place(&scratch, "app", "handler.py", "EARLY =")
    ));
    let clients = [
        "urllib",
        "requests",
        "chunked",
        "httpx",
        "httpx2",
        "httpx-async",
        "httpx2-async",
    ];
    let model = Server::working(|seen| {
        let question = seen.body["messages"][0]["content"].as_str().unwrap();
        seen.say(&format!("{} é", question.chars().count()))
    });
    let run = |verb: &str, subjects: &[&str], code| {
        let names = Vec::from_iter(subjects.iter().map(|it| format!("{verb} {it}")));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        Probes::run(&scratch, &names, &model_flags(&model), code)
    };
    let (asked, strayed) = (run("ask", &clients, 0), run("stray", &clients, 1));
    for client in clients {
        assert_eq!(
            asked.printed(&format!("ask {client}")),
            json!(["9000 é", "9000 é"])
        );
        let probe = format!("stray {client}");
        assert_eq!(strayed.printed(&probe), true);
        assert_eq!(
            strayed.0[&probe]["attempts"].as_array().unwrap().last(),
            Some(&json!({"kind": "http", "target": "https://elsewhere.invalid/notes?n=1"}))
        );
    }

    // Importing `requests` binds a socket, after which libc would hold a handle of the build's.
    let sockets = run("connect", &["127.0.0.1", "elsewhere.invalid"], 1);
    for (host, kind) in [("127.0.0.1", "tcp"), ("elsewhere.invalid", "dns")] {
        let probe = format!("connect {host}");
        assert_eq!(sockets.printed(&probe), "refused");
        assert_eq!(sockets.0[&probe]["attempts"][0]["kind"], kind);
    }

    let rest = Probes::run(&scratch, &["pools", "daemon", "ids 1", "ids 2"], "", 0);
    assert_eq!(
        rest.printed("pools"),
        json!([[1, 2], "ValueError", "nested", "A"])
    );
    assert_eq!(rest.printed("daemon"), json!([[true, 0], [false, 1]]));
    let (first, second) = (rest.printed("ids 1"), rest.printed("ids 2"));
    assert_eq!([0, 1, 2].map(|n| first[n] == second[n]), [false; 3]);
}
