//! The command that a page shows for a case, run as its reader would.

use std::process::Command;

use serde_json::{Value, json};

use crate::{
    common::{HOST, Ran, Scratch},
    models::server::{Server, send},
};

/// Runs the first command on a page in a shell, with its results in again.json.
fn run_shown(scratch: &Scratch, page: &str, variables: &[(&str, &str)]) -> Ran {
    let page = scratch.read(page);
    let (_, data) = page
        .split_once(r#"id="data" type="application/json">"#)
        .unwrap();
    let cases: Value = serde_json::from_str(data.split("</script>").next().unwrap()).unwrap();
    let command = cases[0]["replay"]
        .as_str()
        .unwrap()
        .strip_prefix("host ")
        .unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec \"$0\" {command} -o again.json"), HOST]);
    shell
        .current_dir(scratch.path(""))
        .env_clear()
        .envs(variables.iter().copied());
    Ran::of(shell.env("HOST_CACHE_DIR", scratch.path("cache")))
}

fn with_a_case() -> Scratch {
    let scratch = Scratch::default();
    let check = json!({"check": "contains", "text": "never"});
    let case =
        json!({"id": "${HOST_URL_KEY}", "suite": "chat", "turns": ["Hi."], "checks": [check]});
    scratch.write_lines("cases.jsonl", [case]);
    scratch
}

#[test]
fn of_a_manifest_it_runs_that_handler_alone() {
    let scratch = with_a_case();
    let manifest =
        "[[guest]]\npath = 'junk.wasm'\n[[guest]]\nhandler = 'refuse-all'\nlabel = 'ours'\n";
    scratch
        .write("junk.wasm", "junk")
        .write("all.toml", manifest);
    let run = "run --corpus cases.jsonl -o out --report rank.html --manifest all.toml";
    scratch.host(run).exits(4);
    run_shown(&scratch, "ours-rank.html", &[]).exits(0);
    assert_eq!(scratch.json("again.json")["handler"]["name"], "ours");
    scratch
        .host(&format!("{run}#3"))
        .exits(3)
        .says("from #1 to #2");
    scratch
        .host("report again.json -o all.toml")
        .exits(3)
        .says("an input");
}

#[test]
fn of_an_endpoint_it_keeps_the_query_and_takes_each_secret_from_the_shell() {
    let scratch = with_a_case();
    let server = Server::new(|_| send(200, json!({"response": "Fine."})));
    let path = "/hooks/T0HUSH1234/chat?api-version=2024-02-15-preview&bot=shop-2&short=yes&key=hush&x=hush-77&hush-88";
    let run = format!(
        "run --corpus cases.jsonl -o out.json --report r.html --endpoint {}{path}",
        server.url()
    );
    scratch.host(&run).exits(0);
    for file in ["out.json", "r.html"] {
        assert!(
            !scratch.read(file).to_lowercase().contains("hush"),
            "{file}"
        );
    }
    let before = server.all().len();
    let unset = run_shown(&scratch, "r.html", &[]).says("HOST_URL_PATH_2");
    assert!(unset.code != Some(0) && server.all().len() == before);
    let variables = [
        ("HOST_URL_PATH_2", "T0HUSH1234"),
        ("HOST_URL_KEY", "hush"),
        ("HOST_URL_X", "hush-77"),
        ("HOST_URL_QUERY_6", "hush-88"),
    ];
    run_shown(&scratch, "r.html", &variables).exits(0);
    let seen = server.all();
    assert!(seen.len() > before && seen.iter().all(|it| it.path == path));
}

#[test]
fn a_results_file_can_name_no_other_variable_and_no_command() {
    let scratch = with_a_case();
    let mut results = scratch.results("--handler refuse-all --corpus cases.jsonl", 0);
    let url = "${HOME}${HOST_URL_A:-$(id)}${HOST_URL_B}`id`";
    results["timing"]["replay"] = json!(["run", "--endpoint", url]);
    let shown = scratch
        .write("out.json", results.to_string())
        .host("report out.json");
    shown.prints(r#"--endpoint '${HOME}''${HOST_URL_A:-$(id)}'"${HOST_URL_B?}"'`id`' --case"#);
}
