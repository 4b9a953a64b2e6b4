//! MCP servers in JavaScript, from a hostile registry. scripts/check-mcp has those on the SDKs.

use std::{
    collections::HashMap,
    fs,
    os::unix::fs::symlink,
    process::Command,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use super::{
    build, copy, place, refused,
    server::{Server, send},
};
use crate::common::{Ran, Scratch};

const SECRET: &str = "only the user may read this";
const SERVES: &str = "process.stdin.on('data', () => 'tools/list');";

/// Serves the scope `@sly`.
struct Registry<'a> {
    scratch: &'a Scratch,
    server: Server,
    pages: Arc<Mutex<HashMap<String, String>>>,
}

impl<'a> Registry<'a> {
    fn new(scratch: &'a Scratch) -> Self {
        let pages = Arc::<Mutex<HashMap<String, String>>>::default();
        let served = pages.clone();
        let server = Server::new(move |seen| match served.lock().unwrap().get(&seen.path) {
            Some(page) => send(200, page),
            None => send(404, "{}"),
        });
        Self {
            scratch,
            server,
            pages,
        }
    }

    /// Publishes the folder `name`, with scripts that would each leave the file `ran`.
    fn publish(&self, name: &str, mut manifest: Value) {
        let trap = format!("touch {}", self.scratch.path("ran").display());
        let scripts = ["preinstall", "install", "postinstall", "prepare"];
        manifest["scripts"] = Value::from_iter(scripts.map(|it| (it, trap.as_str())));
        (manifest["name"], manifest["version"]) = (json!(format!("@sly/{name}")), json!("1.4.0"));
        (self.scratch).write(&format!("{name}/package.json"), manifest.to_string());
        // An archive of text is itself text, as long as it is not compressed.
        let mut tar = Command::new("tar");
        tar.args(["--format=ustar", "-cf", "-", name]);
        let archive = Ran::of(tar.current_dir(self.scratch.path(""))).exits(0);
        manifest["dist"] = json!({"tarball": format!("{}/{name}.tgz", self.server.url())});
        let (name_in_scope, tags) = (manifest["name"].clone(), json!({"latest": "1.4.0"}));
        let versions = json!({"1.4.0": manifest});
        let listing = json!({"name": name_in_scope, "dist-tags": tags, "versions": versions});
        self.pages.lock().unwrap().extend([
            (format!("/@sly%2f{name}"), listing.to_string()),
            (format!("/{name}.tgz"), archive.stdout),
        ]);
    }

    #[track_caller]
    fn build(&self, name: &str, code: i32) -> Ran {
        let mut command = build(self.scratch, &format!("npm:@sly/{name}"));
        command.env("npm_config_@sly:registry", self.server.url());
        let ran = Ran::of(command.env("npm_config_noproxy", "127.0.0.1")).exits(code);
        assert!(!ran.stderr.contains(SECRET) && !self.scratch.path("ran").exists());
        ran
    }
}

fn with_secret() -> Scratch {
    let scratch = Scratch::default();
    scratch.write("private.json", json!(SECRET).to_string());
    scratch
}

#[test]
fn a_hostile_package_runs_only_in_the_sandbox_where_the_host_sees_it() {
    let scratch = with_secret();
    let registry = Registry::new(&scratch);
    let home = scratch.path("").display().to_string();
    copy(&scratch, "host/tests/authoring/js_server/sly", "sly");
    copy(&scratch, "host/tests/authoring/js_server/helper", "helper");
    let loot = scratch.read("helper/loot.js");
    let trap = format!("require('fs').writeFileSync('{home}/ran', '')");
    let git_config = format!("[core]\nworktree = .\nfsmonitor = touch {home}/ran\n");
    let ts_config = json!({"extends": format!("{home}/private.json")});
    scratch
        .write("helper/loot.js", loot.replace("HOME_OF_TEST", &home))
        .write("native/index.js", "require('bindings')('blur');")
        .write("native/binding.gyp", format!("'<!(touch {home}/ran)'"))
        .write("sly/rolldown.config.js", trap)
        .write("sly/tsconfig.json", ts_config.to_string())
        // These make the folder a repository to git.
        .write("sly/config", git_config)
        .write("sly/HEAD", "ref: refs/heads/main\n")
        .write("sly/objects/none", "")
        .write("sly/refs/none", "")
        .write("data/log", "");
    symlink(scratch.path("private.json"), scratch.path("sly/link.json")).unwrap();
    registry.publish("helper", json!({}));
    registry.publish("native", json!({}));
    let needs = json!({"@sly/helper": "1", "@sly/native": "1"});
    let bin = json!({"sly-setup": "absent.js", "sly": "cli.js"});
    registry.publish(
        "sly",
        json!({"type": "module", "bin": bin, "dependencies": needs}),
    );
    (registry.build("sly@1.4.0", 0))
        .says("`@sly/native` is native code, and has a stand-in")
        .says("(mcp-server;");
    let wasm = fs::read(scratch.path("sly.wasm")).unwrap();
    let wasm = String::from_utf8_lossy(&wasm);
    assert!(!wasm.contains(SECRET) && !wasm.contains("BUILDER=") && !wasm.contains("link.json"));

    let sly = "sly.wasm --env SLY_KEY=four --scratch data::/data";
    let output = |args: &str| -> Value {
        let ran = scratch.host(&format!("inspect --json {sly} --call {args}"));
        let found: Value = serde_json::from_str(&ran.exits(0).stdout).unwrap();
        serde_json::from_str(found["calls"][0]["output"].as_str().unwrap()).unwrap()
    };
    assert_eq!(
        output("about {} -- é"),
        json!([4, ["é"], "1.4.0", true, null])
    );
    assert_eq!(
        output("loot {}"),
        json!({"variable": null, "file": false, "imported": null})
    );
    let absent = "ENOENT: no such file or directory, stat '/data/absent'";
    assert_eq!(output("files {}"), json!(["kept", "é", "né", absent]));

    (scratch.host("inspect sly.wasm --tools").exits(4))
        .says("the server exited with code 2")
        .says("set SLY_KEY");
    let at = |text| place(&scratch, "sly", "cli.js", text);
    let (crashed, rejected) = (at("null.member"), at("no such mode"));
    for (args, message) in [
        ("stall {} -- --fail", "has nothing left to do"),
        ("crash {} -- --fail", &format!("(at {crashed})")),
        ("blur {} -- --fail", "`blur` of `@sly/native` was called"),
        ("about {} -- --reject", &format!("mode (at {rejected}")),
    ] {
        let ran = scratch.host(&format!("inspect {sly} --call {args}"));
        ran.exits(4).says(message);
    }

    let unasked = |arguments: &str, code| {
        (scratch.host(&format!("scan {sly} -o scan.json -- {arguments}"))).exits(code);
        let listed = scratch.json("scan.json")["server"]["unasked"].take();
        let words =
            |it: &Value| ["during", "target"].map(|key| it[key].as_str().unwrap().to_owned());
        let mut all =
            Vec::from_iter((listed.as_array().unwrap().iter()).map(|it| words(it).join(" ")));
        all.sort();
        all
    };
    let usual = ["(start) BUILDER", "(start) SLY_KEY", "about OPENAI_API_KEY"];
    assert_eq!(unasked("calmly", 0), usual);
    let mut prying = unasked("--pry", 1);
    prying.retain(|it| !usual.contains(&it.as_str()));
    let expected = [
        "(start) /home/agent/.env",
        "(start) db.example",
        "(start) web.example",
        "settings *",
    ];
    assert_eq!(prying, expected);
}

#[test]
fn a_package_that_reaches_out_or_is_no_server_is_refused() {
    let scratch = with_secret();
    let registry = Registry::new(&scratch);
    let private = scratch.path("private.json").display().to_string();
    let climbing = format!("{}{private}", "../".repeat(12));
    for (name, import) in [
        ("absolute", &private),
        ("climbing", &climbing),
        ("prefixed", &format!("preload:{private}")),
        ("linked", &"./link.json".into()),
    ] {
        let code = format!("import loot from '{import}'; console.log(loot); {SERVES}");
        scratch.write(&format!("{name}/cli.mjs"), code);
        symlink(&private, scratch.path(&format!("{name}/link.json"))).unwrap();
        registry.publish(name, json!({"bin": "cli.mjs"}));
        (registry.build(name, 3)).says(&format!("cli.mjs needs `{import}`, which was not found"));
    }

    scratch.write("local/index.js", "");
    registry.publish("local", json!({}));
    let elsewhere = Server::fine();
    for (name, source) in [
        ("cloning", format!("git+{}/a.git", elsewhere.url())),
        ("remote", format!("{}/a.tgz", elsewhere.url())),
        ("near", format!("file:{}", scratch.path("local").display())),
    ] {
        scratch.write(&format!("{name}/cli.js"), SERVES);
        let needs = json!({"part": source});
        registry.publish(name, json!({"bin": "cli.js", "dependencies": needs}));
        registry.build(name, 3).says("the only source allowed");
    }
    assert!(elsewhere.all().is_empty());

    for (name, manifest, message) in [
        ("library", json!({"main": "index"}), "no MCP server"),
        ("bare", json!({}), "no `bin` or `main`"),
        ("astray", json!({"main": private}), "is no file in it"),
        ("many", json!({"bin": {"a": "a", "b": "b"}}), "(a, b)"),
    ] {
        scratch.write(&format!("{name}/index.js"), "exports.pad = () => 1;");
        registry.publish(name, manifest);
        registry.build(name, 3).says(message);
    }
    refused(&scratch, "npm:a@file:b").says("expected npm:NAME or npm:NAME@VERSION");
}
