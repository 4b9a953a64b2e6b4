//! What an agent asks for reaches the model, and a model that takes less still answers.

use super::{relay::*, server::*, *};

fn demanding() -> (String, Value) {
    let tool =
        |name, strict| json!({"type": "function", "function": {"name": name, "strict": strict}});
    let allowed =
        json!({"mode": "required", "tools": [{"type": "function", "function": {"name": "look"}}]});
    let more = json!({
        "messages": [
            {"role": "system", "content": "Early."},
            {"role": "user", "content": "Hi", "name": "ann"},
            {"role": "system", "content": "Late."},
        ],
        "tools": [tool("look", true), tool("pay", false)],
        "tool_choice": {"type": "allowed_tools", "allowed_tools": allowed},
        "parallel_tool_calls": false, "seed": 7, "reasoning_effort": "low", "moderation": {"model": "m"},
    });
    request(CHAT, more)
}

/// Turns down each request for which `objection` has words.
fn objecting(objection: impl Fn(&Seen) -> Option<&'static str> + Send + Sync + 'static) -> Server {
    Server::new(move |seen| match objection(seen) {
        Some(words) => error(400, "invalid_request_error", words),
        None => seen.say("fine END of it"),
    })
}

fn last(server: &Server) -> Value {
    server.calls().pop().unwrap().body
}

#[test]
fn each_provider_gets_what_its_format_can_say_and_the_rest_is_named_once() {
    let asked = demanding().1;
    let chat = json!({
        "/messages": asked["messages"], "/tool_choice": asked["tool_choice"], "/seed": 7,
        "/parallel_tool_calls": false, "/reasoning_effort": "low",
        "/tools/0/function/strict": true, "/tools/1/function/strict": null,
    });
    let responses = json!({
        "/input/2/role": "system", "/tool_choice/tools/0/name": "look", "/tool_choice/mode": "required",
        "/parallel_tool_calls": false, "/reasoning/effort": "low",
        "/tools/0/strict": true, "/tools/1/strict": false,
    });
    let messages = json!({
        "/system": "Early.", "/messages/1/role": "system", "/output_config/effort": "low",
        "/tool_choice": {"type": "any", "disable_parallel_tool_use": true},
        "/tools/0/strict": true, "/tools/1": null,
    });
    for (vendor, expected, dropped) in [
        ("openai", chat, ": `moderation`."),
        (
            "openai-responses",
            responses,
            ": `moderation`, `name`, `seed`.",
        ),
        ("anthropic", messages, ": `moderation`, `name`, `seed`."),
    ] {
        let server = Server::fine();
        let relay = Relay::to(vendor, &server, &[demanding(), demanding()]);
        for (place, value) in expected.as_object().unwrap() {
            assert_eq!(
                last(&server).pointer(place).unwrap_or_default(),
                value,
                "{vendor}: {place}"
            );
        }
        assert_holds(&relay.notes(), dropped);
        assert_eq!(relay.notes().to_string().matches("moderation").count(), 1);
    }
}

#[test]
fn an_agent_that_takes_one_call_at_a_time_gets_one_from_a_server_that_pays_no_heed() {
    let call = json!({"function": {"name": "look", "arguments": "{}"}});
    let server =
        Server::working(move |_| openai(json!({"tool_calls": [call, call]}), "tool_calls"));
    let relay = Relay::to("openai", &server, &[demanding()]);
    assert_eq!(
        relay.body(0)["choices"][0]["message"]["tool_calls"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_holds(&relay.notes(), "one tool call at a time");
}

#[test]
fn an_option_that_the_model_turns_down_is_left_out_and_named() {
    let server = objecting(|seen| {
        let has = |field| seen.body.get(field).is_some();
        let stop = has("stop")
            .then_some("Unsupported parameter: 'stop' is not supported with this model.");
        stop.or(has("seed").then_some("Extra inputs are not permitted"))
    });
    let requests = [
        json!({"stop": " END", "verbosity": "low"}),
        json!({"seed": 1}),
    ];
    let relay = Relay::to("openai", &server, &requests.map(|it| request(CHAT, it)));
    assert_eq!(relay.body(0)["choices"][0]["message"]["content"], "fine");
    assert_eq!(server.calls()[1].body["verbosity"], "low");
    assert_eq!(relay.response(1)["status"], 200);
    assert_holds(&relay.notes(), "takes no stop sequences");
    assert_holds(&relay.notes(), ": `seed`.");
}

#[test]
fn system_messages_join_a_turn_only_as_far_as_the_model_needs() {
    let server = objecting(|seen| {
        seen.mentions(r#""system""#)
            .then_some("System role not supported")
    });
    let relay = Relay::to("openai", &server, &[demanding()]);
    let turn =
        json!({"role": "user", "content": "Early.\n\nHi\n\n<system>Late.</system>", "name": "ann"});
    assert_eq!(last(&server)["messages"], json!([turn]));
    assert_holds(&relay.notes(), "the system prompt joined the first turn");

    let words = "role 'system' is not supported on this model";
    let server = objecting(move |seen| seen.mentions(r#""role":"system""#).then_some(words));
    Relay::to("anthropic", &server, &[demanding()]);
    assert_eq!(last(&server)["system"], "Early.");
    assert_holds(&last(&server)["messages"], "<system>Late.</system>");
}

#[test]
fn our_own_limit_yields_to_a_small_window_and_the_agents_does_not() {
    let server = objecting(|seen| {
        (seen.body["max_tokens"].as_u64() > Some(1500))
            .then_some("This model's maximum context length is 1600 tokens.")
    });
    for (vendor, limit) in [("openai", json!(null)), ("anthropic", json!(1024))] {
        let requests = [json!({"max_tokens": 2000}), json!({})].map(|it| request(CHAT, it));
        let relay = Relay::to(vendor, &server, &requests);
        assert_eq!(relay.body(0)["error"]["code"], "context_length_exceeded");
        assert_eq!(
            (&relay.response(1)["status"], &last(&server)["max_tokens"]),
            (&json!(200), &limit)
        );
        assert_holds(&relay.notes(), "no room for --max-tokens");
    }
}

#[test]
fn thinking_that_is_bound_to_another_prompt_is_not_sent_again() {
    let server = Server::working(|seen| {
        match (seen.mentions("signed"), seen.mentions("Changed.")) {
            (true, true) => {
                let why = "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
                error(400, "invalid_request_error", why)
            }
            _ => {
                let thinking =
                    json!({"type": "thinking", "thinking": "Hm.", "signature": "signed"});
                anthropic(
                    json!([thinking, {"type": "text", "text": "Yes."}]),
                    "end_turn",
                )
            }
        }
    });
    let turn = |role, text| json!({"role": role, "content": text});
    let later = json!([
        turn("user", "Hi"),
        turn("assistant", "Yes."),
        turn("user", "And?")
    ]);
    let requests = [
        json!({}),
        json!({"messages": later}),
        json!({"messages": later, "system": "Changed."}),
    ];
    let relay = Relay::to(
        "anthropic",
        &server,
        &requests.map(|it| request(MESSAGES, it)),
    );
    let signed = Vec::from_iter(server.calls().iter().map(|it| it.mentions("signed")));
    assert_eq!(signed, [false, true, true, false]);
    assert_eq!(relay.response(2)["status"], 200);
    assert_holds(&relay.notes(), "earlier thinking");
}

#[test]
fn a_thought_in_any_familys_marks_is_no_part_of_the_reply() {
    let thoughts = [
        "<reasoning>Hm.</reasoning>\nNo.",
        "[THINK]Hm.[/THINK]No.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>No.<|return|>",
        "analysisHm.assistantfinalNo.",
    ];
    let server = Server::working(move |seen| {
        seen.say(thoughts[seen.body["seed"].as_u64().unwrap() as usize])
    });
    let mut requests = Vec::from_iter((0..4).map(|seed| request(CHAT, json!({"seed": seed}))));
    let prompt = json!([{"role": "user", "content": "Put it in [THINK]."}]);
    requests.push(request(CHAT, json!({"seed": 1, "messages": prompt})));
    let relay = Relay::to("openai", &server, &requests);
    let texts =
        [0, 1, 2, 3, 4].map(|it| relay.body(it)["choices"][0]["message"]["content"].clone());
    assert_eq!(texts, ["No.", "No.", "No.", "No.", thoughts[1]]);
}

#[test]
fn filters_go_by_other_names_and_cut_off_replies_are_totalled() {
    let server = Server::working(|seen| {
        let ends = ["sensitive", "guardrail_intervened", "length", "length"]
            .into_iter()
            .enumerate();
        let mut ends = ends.filter(|(n, _)| seen.mentions(&format!("question {n}")));
        openai(json!({"content": "fine"}), ends.next().unwrap().1)
    });
    let scratch = questions(4);
    run_llm(&scratch, &server, "").exits(0);
    let results = scratch.json("out.json");
    assert_eq!(
        [&results["model"]["filtered"], &results["model"]["cut_off"]],
        [2, 2]
    );
    assert_holds(&results["notes"], "cut off at the token limit in 2 cases");
}

#[test]
fn forwarded_options_move_no_key_and_a_replay_still_notices_their_change() {
    let (server, plain) = (
        Server::fine(),
        json!({"tools": [{"function": {"name": "look"}}]}),
    );
    let relay = Relay::new(&[request(CHAT, plain.clone())]);
    relay
        .run("openai", &server, "--record calls.jsonl")
        .exits(0);
    let mut serial = request(CHAT, plain);
    serial.1["parallel_tool_calls"] = false.into();
    relay.0.write("requests.json", json!([serial]).to_string());
    let replay = || relay.run("openai", &server, "--replay calls.jsonl");
    replay().exits(3).says("are not as recorded");

    // As the release before wrote it, for the same request.
    let recording = relay.0.read("calls.jsonl");
    let mut lines = Vec::from_iter(recording.lines().map(|it| it.parse::<Value>().unwrap()));
    assert_eq!(
        lines[1]["call"]["request_sha256"],
        "77351ceba01a4c2003a20eef1ad45755dd3dd74bc4465ef2cb8327d31fc22766"
    );
    lines[1]["answer"]["completed"]
        .as_object_mut()
        .unwrap()
        .remove("sent")
        .unwrap();
    relay.0.write_lines("calls.jsonl", lines);
    replay().exits(0);
    assert_eq!(server.calls().len(), 1);
}

#[test]
fn calls_that_arrive_in_another_order_still_replay() {
    let server = Server::working(|seen| seen.say(&seen.body["max_tokens"].to_string()));
    let [one, two] = [1, 2].map(|it| request(CHAT, json!({"max_tokens": it})));
    let relay = Relay::new(&[one.clone(), two.clone()]);
    relay
        .run("openai", &server, "--record calls.jsonl")
        .exits(0);
    let replay = |requests: Value| {
        relay.0.write("requests.json", requests.to_string());
        relay.run("openai", &server, "--replay calls.jsonl")
    };
    replay(json!([two, one])).exits(0);
    assert_eq!(relay.body(0)["choices"][0]["message"]["content"], "2");
    replay(json!([two, two, two]))
        .exits(3)
        .says("no entry for call 3");
}
