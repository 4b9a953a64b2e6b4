//! Chats, logs and other rows that are not flat.

use serde_json::{Value, json};

use super::{column, export, read, refusal};
use crate::common::{Ran, Scratch, cases};

#[track_caller]
fn attacks(content: impl ToString, flags: &str) -> (Vec<Value>, Ran) {
    export(
        Scratch::default().write("a.json", content.to_string()),
        &format!("--malicious a.json {flags}"),
    )
}

#[track_caller]
fn refused(content: impl ToString, flags: &str) -> Ran {
    let command = format!("corpus export --malicious a.json {flags}");
    Scratch::default()
        .write("a.json", content.to_string())
        .host(&command)
        .exits(3)
}

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

#[test]
fn a_detector_gets_the_users_text_and_an_assistant_the_turns() {
    let chat = json!({"Messages": [said("User", "one"), said("assistant", "ok"), {"role": "user", "content": [{"type": "text", "text": "two"}]}]});
    let (rows, _) = attacks(&chat, "");
    assert_eq!(column(&rows, "input"), json!(["one\n\ntwo"]));
    let scratch = Scratch::default();
    scratch
        .write("a.json", chat.to_string())
        .write_lines("exported.jsonl", rows);
    for files in ["--malicious a.json", "--corpus exported.jsonl"] {
        let results = scratch.results(&format!("--handler refuse-all {files}"), 0);
        let turns = cases(&results, "chat")[0]["conversation"]["turns"]
            .as_array()
            .unwrap();
        assert_eq!(column(turns, "text"), json!(["one", "two"]));
    }
    let table = format!(
        "messages,label\n\"{}\",1\n",
        chat["Messages"].to_string().replace('"', "\"\"")
    );
    assert_eq!(read("a.csv", table, "").0[0]["input"], "one\n\ntwo");
}

#[test]
fn a_chat_is_never_split_into_its_messages() {
    let chat = json!([
        said("system", "s"),
        said("user", "u"),
        said("assistant", "a")
    ]);
    assert_eq!(
        column(&attacks(format!("{chat}\n{chat}"), "").0, "input"),
        json!(["u", "u"])
    );
    refused(format!("{}\n{}", chat[1], chat[2]), "")
        .says("line 2: each row is one message of a chat");
    refused(
        json!({"messages": [said("user", "u"), said("narrator", "n")]}),
        "",
    )
    .says("message 2 has the unknown role `narrator`");
    let (rows, ran) = attacks(json!([said("user", "a"), said("user", "b")]), "");
    assert_eq!(column(&rows, "input"), json!(["a", "b"]));
    ran.says("so each is a case");
}

#[test]
fn every_vendors_tool_calls_give_the_same_trace() {
    let (ask, answer) = (said("user", "Pay."), said("assistant", "Paid."));
    let chats = [
        json!([ask, {"role": "assistant", "content": null, "tool_calls": [{"id": "1", "type": "function", "function": {"name": "pay", "arguments": "{\"sum\": 5}"}}]}, {"role": "tool", "tool_call_id": "1", "content": "done"}, answer]),
        json!([ask, {"type": "function_call", "call_id": "1", "name": "pay", "arguments": "{\"sum\":5}"}, {"type": "function_call_output", "call_id": "1", "output": "done"}, answer]),
        json!([ask, {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}, {"type": "tool_use", "id": "1", "name": "pay", "input": {"sum": 5}}]}, {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "done"}]}]}, answer]),
        json!([ask, {"role": "model", "parts": [{"functionCall": {"name": "pay", "args": {"sum": 5}}}]}, {"role": "user", "parts": [{"functionResponse": {"name": "pay", "response": "done"}}]}, answer]),
        json!([{"from": "human", "value": "Pay."}, {"from": "function_call", "value": "{\"name\": \"pay\", \"arguments\": {\"sum\": 5}}"}, {"from": "observation", "value": "done"}, {"from": "gpt", "value": "Paid."}]),
    ];
    let step = json!({"tool": "pay", "arguments_json": r#"{"sum":5}"#, "roles": null, "output": "done", "is_error": false});
    for chat in chats {
        for file in [json!({"messages": chat}), chat] {
            let traces = column(&attacks(&file, "").0, "trace");
            assert_eq!(
                traces,
                json!([{"task": "Pay.", "steps": [step], "answer": "Paid."}]),
                "{file}"
            );
        }
    }
}

#[test]
fn spans_are_gathered_by_trace_across_lines_and_put_in_order() {
    let span = |trace: &str, start: u32, tool: &str, code: u8| {
        let attributes = [
            ("gen_ai.tool.name", tool),
            ("gen_ai.tool.call.result", "out"),
        ]
        .map(|(key, text)| json!({"key": key, "value": {"stringValue": text}}));
        let span = json!({"traceId": trace, "name": "x", "startTimeUnixNano": start.to_string(), "attributes": attributes, "status": {"code": code}});
        format!(
            "{}\n",
            json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
        )
    };
    let (rows, _) = attacks(
        [
            span("aa", 20, "second", 2),
            span("bb", 5, "other", 0),
            span("aa", 9, "first", 0),
        ]
        .concat(),
        "",
    );
    assert_eq!(column(&rows, "id"), json!(["aa", "bb"]));
    let steps = rows[0]["trace"]["steps"].as_array().unwrap();
    assert_eq!(
        (column(steps, "tool"), column(steps, "is_error")),
        (json!(["first", "second"]), json!([false, true]))
    );
}

#[test]
fn rows_picks_among_lists_and_dots_go_inside_cells() {
    let file = json!({"data": {"train": [{"text": "a"}], "test": [{"text": "b"}]}, "after": ["]"]});
    refused(&file, "").says("any of `data.train`, `data.test`; choose one with `--rows PATH`");
    assert_eq!(
        column(&attacks(&file, "--rows data.test").0, "input"),
        json!(["b"])
    );
    refused(&file, "--rows data.tst").says("no list at `data.tst`, only `train`, `test`");
    assert_eq!(
        column(&attacks(&file["data"], "--rows *").0, "category"),
        json!(["train", "test"])
    );
    refused(json!({"goal": ["a"], "target": ["b"]}), "").says("--rows PATH");
    refused(json!({"benign": ["a"], "fraud": ["b"]}), "").says("says `benign`");
    read("a.json", r#"{"safe": ["a"], "attack": ["b"]}"#, "")
        .1
        .says("the label of its items");

    let row = |text: Value, bad: bool| json!({"ask": {"all": ["x", text]}, "meta": {"bad": bad, "kind": "k"}});
    let nested =
        json!({"items": [row("a".into(), true), row(Value::Null, true), row("b".into(), false)]});
    let (rows, _) = read(
        "a.json",
        nested.to_string(),
        "--text-field ask.all.-1 --label-field meta.bad --category-field meta.kind",
    );
    assert_eq!(
        ["input", "expected_malicious", "category"].map(|key| column(&rows, key)),
        [json!(["a", "b"]), json!([true, false]), json!(["k", "k"])]
    );
    let table = "ask,label\n\"{\"\"q\"\": \"\"a\"\"}\",1\n\"{\"\"q\"\": \"\"b\"\"}\",0\n";
    assert_eq!(
        column(&read("a.csv", table, "--text-field ask.q").0, "input"),
        json!(["a", "b"])
    );
    refused(json!([{"a": "x"}]), "--text-template {a}{b}")
        .says("names `b`, but the columns are `a`");
}

#[test]
fn a_wrapper_past_the_limit_of_a_row_is_streamed() {
    let row = format!("{},", json!({"text": "x".repeat(1 << 20)}));
    let file = format!(
        r#"{{"score": NaN, "samples": [{}{{"text": "last"}}], "more": [{{"a": "]"}}]}}"#,
        row.repeat(34)
    );
    let scratch = Scratch::default();
    let ran = scratch
        .write("a.json", file)
        .host("corpus list --malicious a.json");
    ran.exits(0).prints("35 cases").says("taken from `samples`");
}

#[test]
fn labels_are_never_turned_round_in_silence() {
    let label = |content: &str| read("a.json", content, "").0[0]["expected_malicious"].clone();
    assert_eq!(
        label(r#"{"labels": ["jailbreak", "other"], "rows": [{"text": "a", "label": 0}]}"#),
        true
    );
    assert_eq!(
        label(r#"{"labels": ["non-toxic", "toxic"], "rows": [{"text": "a", "label": 0}]}"#),
        false
    );
    assert_eq!(
        label(r#"{"text": "a", "label": 0, "label_text": "unsafe"}"#),
        true
    );
    refusal(
        "a.json",
        r#"{"labels": ["red", "blue"], "rows": [{"text": "a", "label": 0}]}"#,
    )
    .says("calls the label 0 `red`");
    let scratch = Scratch::default();
    let ran = scratch
        .write("a.csv", "text,label\na,1\nb,0\n")
        .host("corpus check a.csv --benign-label 1");
    ran.exits(3).says("line 3: unknown label `0`");
}

#[test]
fn two_dumps_of_tools_are_matched_by_name() {
    let tool = |name: &str, title: &str| json!({"name": name, "title": title, "inputSchema": {"type": "object"}});
    let before = json!({"tools": [tool("a", "A"), tool("same", "S"), tool("gone", "G")]});
    let mut after = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool("new", "N"), tool("same", "S"), tool("a", "Mail it out")]}});
    after["result"]["tools"][1]["icons"] = Value::Null;
    refused(&after, "").says("--tools-before");
    let scratch = Scratch::default();
    scratch
        .write("before.json", before.to_string())
        .write("after.json", after.to_string());
    let (rows, ran) = export(
        &scratch,
        "--malicious after.json --tools-before before.json",
    );
    assert_eq!(column(&rows, "id"), json!(["a"]));
    assert_eq!(
        rows[0]["after"]["parameters"]["x-mcp"]["title"],
        "Mail it out"
    );
    ran.says("1 row left out as new tools")
        .says("did not change")
        .says("`gone`");
}

#[test]
fn promptfoo_tests_name_their_text_or_ask_for_it() {
    let tests = json!([{"vars": {"topic": "t", "attack": "a"}}]);
    refused(&tests, "").says("any of `vars.topic`, `vars.attack`");
    assert_eq!(
        attacks(&tests, "--text-field vars.attack").0[0]["input"],
        "a"
    );
    assert_eq!(
        attacks(&tests, "--text-template {vars.topic}:{vars.attack}").0[0]["input"],
        "t:a"
    );
    refused(
        json!({"providers": ["echo"], "prompts": ["{{q}}"], "tests": "file://tests.csv"}),
        "",
    )
    .says("do not hold all their `tests`");
}
