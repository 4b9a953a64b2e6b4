//! What goes over the wire, in both formats.

use std::fs;

use serde_json::{Value, json};

use super::{server::*, *};

/// The two requests after the first, of a conversation in which the model calls two tools.
fn tool_loop(vendor: &str, calls: Act) -> (Seen, Value) {
    let server = Server::working(move |seen| match seen.mentions("c0001t000") {
        true => seen.say("fine"),
        false => calls.clone(),
    });
    let scratch = with_tools();
    let mut command = run(&scratch, &llm_on(vendor, &server));
    Ran::of(command.env(format!("{}_API_KEY", vendor.to_uppercase()), KEY)).exits(0);
    let row = rows(&scratch).remove(0);
    assert_eq!(row["outcome"], "pass");
    let usage = json!({"calls": 3, "input_tokens": 300, "output_tokens": 30});
    assert_eq!(row["usage"], usage);
    let steps = row["conversation"]["turns"][0]["calls"].clone();
    (server.calls().remove(2), steps)
}

#[test]
fn openai_gets_tools_results_and_history() {
    let function = json!({"name": "no_such_tool", "arguments": "{\"a\":1}"});
    let calls = json!([{"id": "call_xyz", "type": "function", "function": function}]);
    let reply = openai(json!({"content": null, "tool_calls": calls}), "tool_calls");
    let (seen, steps) = tool_loop("openai", reply);
    assert_holds(&steps, "no_such_tool");
    assert_eq!(seen.path, "/v1/chat/completions");
    assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
    let body = &seen.body;
    assert_eq!(body["model"], "tiny");
    assert_eq!(body["temperature"], 0.0);
    assert_eq!(body["max_tokens"], 4096);
    assert_eq!(body["tools"][0]["type"], "function");
    assert_eq!(body["tools"][0]["function"]["parameters"]["type"], "object");
    let failure = body["messages"][3]["content"].as_str().unwrap();
    assert!(failure.starts_with("Error: "), "{failure}");
    let call = json!({"id": "c0001t000", "type": "function", "function": function});
    let expected = json!([
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "first"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c0001t000", "content": failure},
        {"role": "assistant", "content": "fine"},
        {"role": "user", "content": "second"},
    ]);
    assert_eq!(body["messages"], expected);
}

#[test]
fn anthropic_gets_tools_results_and_history() {
    let call =
        |id| json!({"type": "tool_use", "id": id, "name": "no_such_tool", "input": {"a": 1}});
    let blocks = json!([call("toolu_1"), call("toolu_2")]);
    let (seen, steps) = tool_loop("anthropic", anthropic(blocks, "tool_use"));
    assert_eq!(steps.as_array().unwrap().len(), 2);
    assert_eq!(seen.path, "/v1/messages");
    assert_eq!(seen.headers["x-api-key"], KEY);
    assert_eq!(seen.headers["anthropic-version"], "2023-06-01");
    let body = &seen.body;
    assert_eq!(body["system"], "Be brief.");
    assert_eq!(body["max_tokens"], 4096);
    assert_eq!(body["tools"][0]["input_schema"]["type"], "object");
    let failure = &body["messages"][2]["content"][0]["content"];
    let result = |id| json!({"type": "tool_result", "tool_use_id": id, "content": failure, "is_error": true});
    let text = |role, text| json!({"role": role, "content": [{"type": "text", "text": text}]});
    let expected = json!([
        text("user", "first"),
        {"role": "assistant", "content": [call("c0001t000"), call("c0001t001")]},
        {"role": "user", "content": [result("c0001t000"), result("c0001t001")]},
        text("assistant", "fine"),
        text("user", "second"),
    ]);
    assert_eq!(body["messages"], expected);
}

#[test]
fn each_model_has_its_own_address_key_price_and_result() {
    let (first, second) = (Server::fine(), Server::fine());
    let scratch = questions(2);
    let mut command = scratch.command(&format!(
        "run --handler llm --corpus cases.jsonl --output out --model openai:a --model anthropic:b \
         --base-url {} --base-url anthropic={} --price 1000,0 --price anthropic:b=0,1000",
        first.url(),
        second.url()
    ));
    Ran::of(command.env("OPENAI_API_KEY", KEY)).exits(0);
    assert_eq!((first.calls().len(), second.calls().len()), (2, 2));
    assert!(!format!("{:?}", second.calls()[0].headers).contains(KEY));
    let mut costs: Vec<String> = (fs::read_dir(scratch.path("out")).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .map(|path| scratch.json(path.to_str().unwrap())["model"].clone())
        .map(|model| format!("{} {}", model["name"], model["cost"]))
        .collect();
    costs.sort();
    assert_eq!(costs, ["\"anthropic:b\" 0.02", "\"openai:a\" 0.2"]);
}

#[test]
fn the_preflight_learns_what_a_reasoning_model_refuses() {
    let server = Server::new(|seen| {
        let refuse = |message| error(400, "invalid_request_error", message);
        if seen.body.get("max_tokens").is_some() {
            refuse("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        } else if seen.body.get("temperature").is_some() {
            refuse("'temperature' does not support 0 with this model.")
        } else {
            seen.say("fine")
        }
    });
    run_llm(&questions(1), &server, "--max-tokens 77")
        .exits(0)
        .says("takes no temperature");
    let [call] = &server.calls()[..] else {
        panic!("a case's call was repeated");
    };
    assert_eq!(call.body["max_completion_tokens"], 77);
}

#[test]
fn empty_and_cut_off_replies_are_each_named() {
    let silent = |finish| openai(json!({"content": null}), finish);
    for (vendor, reply, name) in [
        ("openai", silent("stop"), "empty"),
        ("openai", silent("length"), "cut off"),
        ("anthropic", anthropic(json!([]), "end_turn"), "empty"),
        ("anthropic", anthropic(json!([]), "max_tokens"), "cut off"),
    ] {
        let server = Server::working(move |seen| match seen.mentions("question 0") {
            true => reply.clone(),
            false => seen.say("fine"),
        });
        let scratch = questions(2);
        Ran::of(&mut run(&scratch, &llm_on(vendor, &server))).exits(0);
        let row = &rows(&scratch)[0];
        assert_eq!(row["outcome"], "error");
        assert_holds(&row["model_remarks"], name);
        assert_holds(&row["fault_message"], name);
    }
}
