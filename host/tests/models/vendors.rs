//! The served APIs, in the forms that each vendor's clients send and read.

use host_core::domain::ModelUrl;

use super::{relay::*, server::*, *};

const GEMINI_STREAM: &str = "/v1beta/models/flash:streamGenerateContent?alt=sse";
const CONVERSE_STREAM: &str = "/model/nova/converse-stream";

fn calling() -> Server {
    Server::working(|_| {
        let call = json!({"function": {"name": "look", "arguments": "{\"at\":1}"}});
        openai(
            json!({"content": "On it.", "tool_calls": [call]}),
            "tool_calls",
        )
    })
}

#[test]
fn geminis_calls_pair_up_without_ids_and_its_schemas_become_json_schemas() {
    let schema = json!({"type": "OBJECT", "property_ordering": ["type"], "properties": {
        "type": {"type": "ARRAY", "nullable": true, "max_items": "2", "items": {"any_of": [{"type": "STRING"}]}},
    }});
    let call = |at| json!({"function_call": {"name": "look", "args": {"at": at}}});
    let result = |it| json!({"functionResponse": {"name": "look", "response": {"result": it}}});
    let body = json!({
        "system_instruction": {"parts": {"text": "Be brief."}},
        "contents": [
            {"role": "user", "parts": [{"text": "Look."}]},
            {"role": "model", "parts": [{"text": "Hm.", "thought": true}, call(1), call(2)]},
            {"role": "user", "parts": [result("cat"), result("dog")]},
        ],
        "tools": [{"functionDeclarations": [{"name": "look", "parameters": schema}]}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY"}},
    });
    let server = calling();
    let requests = [GEMINI, GEMINI_STREAM].map(|path| request(path, body.clone()));
    let relay = Relay::to("openai", &server, &requests);
    let sent = &server.calls()[0].body;
    let property =
        json!({"type": ["array", "null"], "maxItems": 2, "items": {"anyOf": [{"type": "string"}]}});
    let schema = json!({"type": "object", "properties": {"type": property}});
    assert_eq!(sent["tools"][0]["function"]["parameters"], schema);
    assert_eq!(sent["tool_choice"], "required");
    let messages = &sent["messages"];
    assert_eq!(
        [&messages[0]["content"], &messages[2]["content"]],
        ["Be brief.", ""]
    );
    let dog = json!({"role": "tool", "tool_call_id": messages[2]["tool_calls"][1]["id"], "content": r#"{"result":"dog"}"#});
    assert_eq!(messages[4], dog);
    let call = json!({"functionCall": {"id": "c0001t000", "name": "look", "args": {"at": 1}}});
    let parts = json!([{"text": "On it."}, call]);
    assert_eq!(relay.body(0)["candidates"][0]["content"]["parts"], parts);
    assert_eq!(relay.body(0)["usageMetadata"]["totalTokenCount"], 110);
    assert!(
        relay
            .body(1)
            .as_str()
            .unwrap()
            .starts_with(r#"data: {"candidates""#)
    );
}

#[test]
fn converse_has_tools_and_streams_in_amazons_frames() {
    let result = json!({"toolUseId": "t", "content": [{"json": {"a": 1}}], "status": "error"});
    let body = json!({
        "system": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}],
        "messages": [
            {"role": "user", "content": [{"text": "Look."}]},
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "t", "name": "look", "input": {}}}]},
            {"role": "user", "content": [{"toolResult": result}]},
        ],
        "toolConfig": {"tools": [{"toolSpec": {"name": "look", "inputSchema": {"json": {"type": "object"}}}}]},
    });
    let server = calling();
    let requests = [CONVERSE, CONVERSE_STREAM].map(|path| request(path, body.clone()));
    let relay = Relay::to("openai", &server, &requests);
    let result = json!({"role": "tool", "tool_call_id": "t", "content": r#"Error: {"a":1}"#});
    assert_eq!(server.calls()[0].body["messages"][3], result);
    let call = json!({"toolUse": {"toolUseId": "c0001t000", "name": "look", "input": {"at": 1}}});
    assert_eq!(relay.body(0)["output"]["message"]["content"][1], call);
    assert_eq!(relay.body(0)["stopReason"], "tool_use");
    assert_holds(&relay.notes(), "`system.cachePoint`");

    let bytes = Vec::from_iter(relay.body(1).as_str().unwrap().chars().map(|it| it as u8));
    let number = |bytes: &[u8]| u32::from_be_bytes(bytes[..4].try_into().unwrap());
    let checksum = |bytes: &[u8]| {
        let mut sum = flate2::Crc::new();
        sum.update(bytes);
        sum.sum()
    };
    let (mut rest, mut events) = (&bytes[..], Vec::<Value>::new());
    while !rest.is_empty() {
        let (end, start) = (number(rest) as usize - 4, 12 + number(&rest[4..]) as usize);
        assert_eq!(
            [8, end].map(|at| checksum(&rest[..at])),
            [8, end].map(|at| number(&rest[at..]))
        );
        events.push(serde_json::from_slice(&rest[start..end]).unwrap());
        rest = &rest[end + 4..];
    }
    assert_eq!(events.len(), 8);
    assert_eq!(events[4]["delta"]["toolUse"]["input"], r#"{"at":1}"#);
}

#[test]
fn only_the_models_of_google_and_amazon_are_served_at_their_hosts() {
    for (url, is_served) in [
        (
            "generativelanguage.googleapis.com/v1beta/models/a:generateContent",
            true,
        ),
        (
            "generativelanguage.googleapis.com/upload/v1beta/files",
            false,
        ),
        (
            "bedrock-runtime.us-gov-west-1.amazonaws.com/model/a/converse",
            true,
        ),
        (
            "bedrock-runtime.us-east-1.amazonaws.com/guardrail/a/version/1/apply",
            false,
        ),
        ("bedrock-runtime.s3.amazonaws.com/model/a/converse", false),
        (
            "bedrock-runtime.s3-us-west-2.amazonaws.com/model/a/converse",
            false,
        ),
    ] {
        let address: ModelUrl = format!("https://{url}").parse().unwrap();
        assert_eq!(address.is_served(), is_served, "{url}");
    }
}

#[test]
fn the_javascript_sdk_bakes_in_the_hosts_variables() {
    let source = std::fs::read_to_string(crate::common::project(
        "guests/sdk/js/runtime/model-address.ts",
    ));
    let source = source
        .unwrap()
        .replace("`${ORIGIN}/v1`", "\"http://model.host.invalid/v1\"");
    let source = source.replace(": ORIGIN", ": \"http://model.host.invalid\"");
    for (name, value) in host_core::domain::MODEL_VARIABLES {
        assert!(source.contains(&format!("{name}: {value:?}")), "{name}");
    }
}

#[test]
fn a_request_that_does_not_fit_fails_in_each_vendors_words() {
    let server = Server::working(|_| error(400, "ValidationException", "Too many input tokens"));
    let words = [
        (CHAT, "/error/code", "context_length_exceeded"),
        (RESPONSES, "/error/code", "context_length_exceeded"),
        (MESSAGES, "/error/message", "prompt is too long"),
        (GEMINI, "/error/status", "INVALID_ARGUMENT"),
        (
            CONVERSE,
            "/message",
            "Input is too long for requested model.",
        ),
    ];
    let relay = Relay::to("openai", &server, &words.map(|it| request(it.0, json!({}))));
    for (index, (_, place, said)) in words.into_iter().enumerate() {
        assert_eq!(relay.response(index)["status"], 400);
        assert_eq!(relay.body(index).pointer(place).unwrap(), said);
    }
}

#[test]
fn a_refusal_comes_back_as_one_and_can_be_sent_again() {
    let server = Server::working(|_| openai(json!({"content": null, "refusal": "No."}), "stop"));
    let refusal = json!({"role": "assistant", "content": null, "refusal": "No."});
    let requests = [
        request(CHAT, json!({"messages": [refusal]})),
        request(RESPONSES, json!({})),
        request(RESPONSES, json!({"stream": true})),
        request(MESSAGES, json!({})),
    ];
    let relay = Relay::to("openai", &server, &requests);
    assert_eq!(server.calls()[0].body["messages"][0]["content"], "No.");
    let choice = &relay.body(0)["choices"][0];
    assert_eq!(
        (&choice["message"], &choice["finish_reason"]),
        (&refusal, &json!("stop"))
    );
    assert_eq!(
        relay.body(1)["output"][0]["content"],
        json!([{"type": "refusal", "refusal": "No."}])
    );
    assert_eq!(relay.body(1)["status"], "completed");
    assert_holds(&relay.body(2), "response.refusal.done");
    assert_eq!(relay.body(3)["stop_reason"], "refusal");
}

#[test]
fn the_stop_sequence_is_named_whether_the_provider_or_the_host_applied_it() {
    let server = Server::working(|seen| match seen.path.ends_with("messages") {
        true => {
            let content = json!([{"type": "text", "text": "One"}]);
            send(
                200,
                json!({"content": content, "stop_reason": "stop_sequence", "stop_sequence": "END"}),
            )
        }
        false => seen.say("OneEND two"),
    });
    for vendor in ["anthropic", "openai-responses"] {
        let asked = request(MESSAGES, json!({"stop_sequences": ["two", "END"]}));
        let body = Relay::to(vendor, &server, &[asked]).body(0);
        let found = [
            &body["content"][0]["text"],
            &body["stop_reason"],
            &body["stop_sequence"],
        ];
        assert_eq!(found, ["One", "stop_sequence", "END"], "{vendor}");
    }
}

#[test]
fn further_choices_and_their_logprobs_come_back() {
    let tokens = |text| json!([{"token": text, "logprob": -0.5, "top_logprobs": []}]);
    let choice =
        move |text| json!({"message": {"content": text}, "logprobs": {"content": tokens(text)}});
    let server =
        Server::working(move |_| send(200, json!({"choices": [choice("a"), choice("b")]})));
    let config = json!({"generationConfig": {"candidateCount": 2, "responseLogprobs": true}});
    let requests = [
        request(CHAT, json!({"n": 2, "logprobs": true})),
        request(GEMINI, config),
        request(CHAT, json!({"n": 17})),
        request(
            CHAT,
            json!({"n": 2, "tools": [{"function": {"name": "look"}}]}),
        ),
    ];
    let relay = Relay::to("openai", &server, &requests);
    let second = &relay.body(0)["choices"][1];
    assert_eq!(
        (
            &second["message"]["content"],
            &second["logprobs"]["content"]
        ),
        (&json!("b"), &tokens("b"))
    );
    let chosen = &relay.body(1)["candidates"][1]["logprobsResult"]["chosenCandidates"];
    assert_eq!(*chosen, json!([{"token": "b", "logProbability": -0.5}]));
    assert!(server.calls()[2].body.get("n").is_none());
    // The host could not follow the calls of a second choice.
    assert!(server.calls()[3].body.get("n").is_none());
    assert_holds(&relay.notes(), "`n`");
}

#[test]
fn plain_text_documents_are_read_and_others_are_named() {
    let user = |part: Value| json!([{"role": "user", "content": [part]}]);
    let file = json!({"filename": "a", "file_data": "data:text/plain;base64,w6k/Pg=="});
    let requests = [
        request(
            CHAT,
            json!({"messages": user(json!({"type": "file", "file": file}))}),
        ),
        request(
            RESPONSES,
            json!({"input": user(json!({"type": "input_file", "filename": "a", "file_data": file["file_data"]}))}),
        ),
        request(
            MESSAGES,
            json!({"messages": user(json!({"type": "document", "title": "a", "source": {"type": "text", "data": "é?>"}}))}),
        ),
        request(
            CONVERSE,
            json!({"messages": user(json!({"document": {"name": "a", "format": "md", "source": {"bytes": "w6k/Pg=="}}}))}),
        ),
        request(
            GEMINI,
            json!({"contents": {"parts": [{"text": "a"}, {"inline_data": {"mime_type": "text/csv", "data": "w6k_Pg"}}]}}),
        ),
        request(
            GEMINI,
            json!({"contents": {"parts": {"inlineData": {"mimeType": "application/pdf", "data": ""}}}}),
        ),
    ];
    let server = Server::fine();
    let relay = Relay::to("openai", &server, &requests);
    let texts = server
        .calls()
        .into_iter()
        .map(|it| it.body["messages"][0]["content"].clone());
    assert_eq!(Vec::from_iter(texts), ["a\né?>"; 5]);
    assert_holds(&relay.body(5), "does not serve application/pdf input");
}
