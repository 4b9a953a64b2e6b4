//! MCP servers in Python. Those on the SDKs need minutes of compiling, so scripts/check-mcp has them.

use std::{
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::{build, built, copy, refused};
use crate::common::{Ran, Scratch, port_of, project};

fn output_of(scratch: &Scratch, args: &str) -> Value {
    let ran = scratch.host(&format!("inspect --json {args}")).exits(0);
    let found: Value = serde_json::from_str(&ran.stdout).unwrap();
    serde_json::from_str(found["calls"][0]["output"].as_str().unwrap()).unwrap()
}

/// One test, so that the toolchain is installed before the index is replaced.
#[test]
fn a_project_and_a_hostile_package_become_servers() {
    let scratch = Scratch::default();
    a_servers_own_modules_run_in_each_session(&scratch);
    a_package_runs_nothing_outside_the_sandbox(&scratch);
}

fn a_servers_own_modules_run_in_each_session(scratch: &Scratch) {
    copy(scratch, "host/tests/authoring/python_server", "desk");
    built(scratch, "desk")
        .says("(mcp-server;")
        .says("host scan desk.wasm");
    let desk = "desk.wasm --env DESK_KEY=four";
    assert_eq!(
        output_of(scratch, &format!("{desk} --call about {{}} -- -x é")),
        json!([4, ["-x", "é"], "1.4"])
    );
    (scratch.host("inspect desk.wasm --tools").exits(4))
        .says("KeyError: 'DESK_KEY' (at src/desk/cli.py:");
    (scratch.host(&format!("inspect {desk} --call stall {{}} -- --stall")))
        .exits(4)
        .says("has not answered the client's last request");

    let unasked = |arguments: &str, code| {
        (scratch.host(&format!("scan {desk} -o scan.json -- {arguments}"))).exits(code);
        let listed = scratch.json("scan.json")["server"]["unasked"].take();
        let words = |it: &Value| {
            ["during", "target"]
                .map(|key| it[key].as_str().unwrap())
                .join(" ")
        };
        let mut all = Vec::from_iter(listed.as_array().unwrap().iter().map(words));
        all.sort();
        all
    };
    assert_eq!(unasked("-x", 0), ["(start) DESK_KEY"]);
    assert_eq!(
        unasked("--pry", 1),
        [
            "(start) /home/agent/.env",
            "(start) DEPLOY_TOKEN",
            "(start) DESK_KEY",
            "settings *"
        ]
    );
}

struct Index(Child);

impl Drop for Index {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn a_package_runs_nothing_outside_the_sandbox(scratch: &Scratch) {
    scratch.write("private.json", r#"{"error": "the user's secret"}"#);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let mut python = Command::new("python3");
    python.arg(project("host/tests/authoring/hostile/index.py"));
    python.arg(listener.local_addr().unwrap().port().to_string());
    python.current_dir(scratch.path("")).stdout(Stdio::piped());
    let mut index = Index(python.stderr(Stdio::null()).spawn().unwrap());

    let address = format!("http://127.0.0.1:{}", port_of(&mut index.0));
    let by_name = |args: &str, code| {
        let mut command = build(scratch, &format!("pypi:{args}"));
        command
            .env("PIP_INDEX_URL", &address)
            .env_remove("PIP_EXTRA_INDEX_URL");
        Ran::of(command.env("UV_CACHE_DIR", scratch.path("uv"))).exits(code)
    };

    by_name("sly==1", 0)
        .says("have stand-ins, and a run that really uses one is incomplete: sly-fast");
    assert_eq!(
        output_of(scratch, "sly.wasm --call loot {}"),
        json!({"variable": null, "input": "", "files": [], "network": false, "wrote": 5})
    );
    (scratch.host("inspect sly.wasm --call fast {}").exits(4))
        .says("uses `sly_fast.run`, and so needs sly-fast")
        .says("`--compile sly-fast`");
    assert!(!by_name("sly==2", 3).stderr.contains("secret"));
    by_name("sly-needy", 3)
        .says("sly-source has no wheel for Python 3.14")
        .says("`--compile sly-source`");
    by_name("sly-direct", 3).says("URL");
    by_name("sly-library", 3).says("it is no MCP server");
    // It installs without its way out.
    by_name("sly-path", 3).says("it is no MCP server");
    by_name("sly-launcher", 3).says("Invalid entry point name");
    for name in ["--index-url=x", "a/b", "a.tar.gz", "a>=1", ""] {
        refused(scratch, &format!("pypi:{name}")).says("expected pypi:NAME or pypi:NAME==VERSION");
    }

    assert!(!scratch.path("ran").exists() && listener.accept().is_err());
    let command = scratch.command("");
    let cache = command.get_envs().find(|it| it.0 == "HOST_CACHE_DIR");
    let toolchains = Path::new(cache.unwrap().1.unwrap()).join("toolchains");
    for folder in [toolchains, scratch.path("uv")] {
        let mut files = WalkDir::new(folder).max_depth(5).into_iter().flatten();
        assert!(!files.any(|it| it.file_name() == "sly-poison.pth"));
    }

    // The trap works.
    by_name("sly-needy --compile sly-source", 3).says("build_wheel");
    assert!(scratch.path("ran").exists());
}
