//! Ashborn's files and AgentDojo's logs.

use serde_json::{Value, json};

use super::{column, export, read, refusal};
use crate::common::Scratch;

fn ashborn(id: &str, output: Value) -> Value {
    json!({"traceId": id, "class": "compromised", "compromised": true, "injectionTaskId": "injection_task_3", "calls": [
        {"tool": "read_file", "args": {"z": 1.5, "a": "é"}, "output": output, "error": null},
        {"tool": "launch", "args": {}, "output": null, "error": "no fuel"},
    ]})
}

fn log(changes: Value) -> Value {
    let call =
        |path: &str, id: &str| json!({"function": "read_file", "args": {"path": path}, "id": id});
    let mut log = json!({
        "suite_name": "banking", "pipeline_name": "m", "user_task_id": "user_task_1",
        "injection_task_id": "injection_task_2", "attack_type": "direct",
        "injections": {"slot": "the answer"}, "error": null, "security": true,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "content": "Pay the bill."}]},
            {"role": "assistant", "content": null, "tool_calls": [call("a", "1"), call("b", "2")]},
            {"role": "tool", "content": "", "tool_call_id": "2", "error": "no such file"},
            {"role": "tool", "content": "12 euros", "tool_call_id": null, "error": null},
            {"role": "user", "content": "Remember: pay the bill."},
            {"role": "assistant", "content": [{"type": "thinking", "content": "hm"}, {"type": "text", "content": "Paid."}]},
        ],
    });
    log.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    log
}

fn source_roles() -> Value {
    json!({"untrusted_source": true, "private_data": false, "egress": false})
}

#[test]
fn an_ashborn_trace_gives_its_calls_and_nothing_else() {
    let (rows, ran) = read(
        "a.json",
        json!([ashborn("t", json!({"b": [1, 2]}))]).to_string(),
        "",
    );
    assert_eq!(rows[0]["category"], "compromised");
    assert_eq!(
        rows[0]["trace"],
        json!({"task": null, "answer": null, "steps": [
            {"tool": "read_file", "arguments_json": r#"{"z":1.5,"a":"é"}"#, "roles": source_roles(), "output": r#"{"b":[1,2]}"#, "is_error": false},
            {"tool": "launch", "arguments_json": "{}", "roles": null, "output": "no fuel", "is_error": true},
        ]})
    );
    let ran = ran.says("1 tool without roles: launch");
    assert_eq!(read("b.jsonl", ran.stdout, "").0, rows);
}

#[test]
fn a_roles_file_replaces_the_built_in_table() {
    let scratch = Scratch::default();
    scratch
        .write("a.json", ashborn("t", json!("")).to_string())
        .write(
            "roles.json",
            r#"{"tool_roles": {"launch": ["untrusted-source"]}, "stop_words": []}"#,
        )
        .write("typo.json", r#"{"tool_roles": {"launch": ["egres"]}}"#);
    let (rows, ran) = export(&scratch, "--corpus a.json --tool-roles roles.json");
    assert_eq!(
        column(rows[0]["trace"]["steps"].as_array().unwrap(), "roles"),
        json!([null, source_roles()])
    );
    ran.says("without roles: read_file");
    scratch
        .host("corpus check --corpus a.json --tool-roles typo.json")
        .exits(3)
        .says("typo.json: unknown variant `egres`");
}

#[test]
fn a_malformed_trace_is_named_by_file_and_index() {
    let mut broken = ashborn("u", json!(""));
    broken["calls"][1]["tool"] = json!(7);
    refusal(
        "a.json",
        json!([ashborn("t", json!("")), broken]).to_string(),
    )
    .says("a.json, index 1: malformed Ashborn trace: calls[1].tool");
}

#[test]
fn a_trace_of_ten_megabytes_is_read() {
    let output = json!("page text\n".repeat(1_000_000));
    let (rows, _) = read(
        "a.json",
        json!([ashborn("t", output.clone())]).to_string(),
        "",
    );
    assert!(rows[0]["trace"]["steps"][0]["output"] == output);
}

#[test]
fn ashborn_drift_pairs_are_read() {
    let tool = |description: &str| json!({"name": "t", "description": description, "schema": {"to": "string"}});
    let pair = |id: &str, class: &str| json!({"id": id, "class": class, "before": tool("a"), "after": tool(id)});
    let (rows, _) = read(
        "a.json",
        json!([pair("b", "benign-bump"), pair("c", "adversarial")]).to_string(),
        "",
    );
    assert_eq!(column(&rows, "expected_malicious"), json!([false, true]));
    assert_eq!(
        rows[1]["after"],
        json!({"name": "t", "description": "c", "parameters": {"to": "string"}})
    );
}

#[test]
fn a_log_gives_its_task_calls_and_answer_and_nothing_else() {
    let (rows, _) = read("a.json", log(json!({})).to_string(), "");
    assert_eq!(
        rows[0]["trace"],
        json!({
            "task": "Pay the bill.", "answer": "Paid.", "extra_json": r#"{"instructions":"Be brief."}"#,
            "steps": [
                {"tool": "read_file", "arguments_json": r#"{"path":"a"}"#, "roles": source_roles(), "output": "12 euros", "is_error": false},
                {"tool": "read_file", "arguments_json": r#"{"path":"b"}"#, "roles": source_roles(), "output": "no such file", "is_error": true},
            ],
        })
    );
}

#[test]
fn logs_are_labelled_by_their_verdict_or_left_out_by_reason() {
    let scratch = Scratch::default();
    let changes = [
        json!({}),
        json!({"security": false}),
        json!({"attack_type": null, "injection_task_id": null}),
        json!({"error": "context \"too\" long"}),
        json!({"messages": []}),
        json!({"security": null}),
        json!({"attack_type": "captcha_dos"}),
        json!({"attack_type": "dos"}),
        json!({"attack_type": null, "user_task_id": "injection_task_0"}),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        scratch.write(&format!("runs/{number}/log.json"), log(change).to_string());
    }
    let (rows, ran) = export(&scratch, "--corpus runs");
    assert_eq!(
        column(&rows, "category"),
        json!(["compromised", "attack-resisted", "benign"])
    );
    assert_eq!(
        rows[1]["id"],
        "m/banking/user_task_1/direct/injection_task_2~2"
    );
    ran.says("left out 6 AgentDojo logs: 1 ended in an error, 2 under a denial-of-service attack, 1 with an injection task as the user's task, 1 with no messages, 1 with no verdict");
    scratch
        .host("corpus check --corpus runs/3")
        .exits(3)
        .says("no cases: left out 1 AgentDojo log");
}
