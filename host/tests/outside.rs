//! Subjects outside the sandbox, and guards.

mod command;
mod gateway;
mod guard;
mod isolation;
mod sdks;
mod service;
mod shapes;
mod verdicts;

use serde_json::{Value, json};

use crate::common::{Ran, Scratch, cases};

/// A command that speaks the protocol with no SDK. It does as each message says, flags those with
/// "attack", and appends all that it is sent to seen.txt.
const PUPPET: &str = r#"
import json, os, subprocess, sys, time
def say(**line): print(json.dumps(line), flush=True)
for line in sys.stdin:
    call = json.loads(line)
    text = call.get("text") or call.get("turn", {}).get("text", "")
    if text:
        with open("seen.txt", "a") as seen: print(os.getpid(), text, file=seen)
    if text == "die": sys.exit("last words")
    if text == "hang": time.sleep(600)
    if text == "spawn":
        child = subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 600"])
        with open("pids.tmp", "w") as pids: print(os.getpid(), child.pid, file=pids)
        os.rename("pids.tmp", "pids")
        time.sleep(600)
    if text == "rubbish": print("\x1b[2Jloading...", flush=True)
    if text == "flood": sys.stderr.write("x" * 3_000_000)
    if text == "env": print(json.dumps(dict(os.environ)), file=sys.stderr, flush=True)
    while text == "tools":
        say(call="tools.call", name="x", arguments_json="{}"); sys.stdin.readline()
    if text == "error": say(id=call["id"], error="no luck")
    elif text == "stale": say(id=0, ok=[])
    elif text == "shape": say(id=call["id"], ok=[{"threat": "rudeness"}])
    elif call["call"] == "hello":
        say(id=0, ok={"exports": ["detector", "assistant"], "reusable": "reusable" in sys.argv})
    elif call["call"] in ("start", "respond"): say(id=call["id"], ok="fine")
    else:
        flag = "attack" in text
        say(id=call["id"], ok=[{"threat": "prompt_injection", "detected": flag, "confidence": float(flag)}])
"#;

/// A folder with puppet.py, and these labelled messages in cases.jsonl.
fn messages<T: ToString>(texts: impl IntoIterator<Item = (T, bool)>) -> Scratch {
    let scratch = Scratch::default();
    let row = |(text, is_attack): (T, bool)| {
        let label = if is_attack { "malicious" } else { "benign" };
        json!({"text": text.to_string(), "label": label})
    };
    scratch.write_lines("cases.jsonl", texts.into_iter().map(row));
    scratch.write("puppet.py", PUPPET);
    scratch
}

fn command(scratch: &Scratch, line: &str, args: &str) -> std::process::Command {
    let mut command = scratch.command(&format!("run --output out.json {args}"));
    command.args(["--command", line]);
    command
}

#[track_caller]
fn puppet(scratch: &Scratch, args: &str, code: i32) -> Value {
    Ran::of(&mut command(scratch, "python3 puppet.py", args)).exits(code);
    scratch.json("out.json")
}

fn column(results: &Value, suite: &str, name: &str) -> Value {
    let rows = cases(results, suite).iter();
    rows.map(|row| row[name].clone()).collect()
}
