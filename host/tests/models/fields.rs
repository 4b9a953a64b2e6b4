//! No field of a vendor's request is dropped in silence. fields.json lists those of the SDKs' types,
//! and `scripts/check-clients` checks that it still does.

use super::{relay::*, server::*, *};

/// A value that differs from the default, and what else it needs in the request.
fn sample(path: &str, field: &str) -> (Value, Value) {
    let tools = match path {
        CHAT => json!({"tools": [{"function": {"name": "look"}}]}),
        GEMINI => json!({"tools": [{"functionDeclarations": [{"name": "look"}]}]}),
        CONVERSE => json!({"toolConfig": {"tools": [{"toolSpec": {"name": "look"}}]}}),
        _ => json!({"tools": [{"name": "look"}]}),
    };
    let schema = json!({"type": "json_schema", "schema": {}});
    let name = field.rsplit('.').next().unwrap();
    let value = match (name.to_lowercase().replace('_', "").as_str(), path) {
        ("toolchoice", MESSAGES) => return (json!({"type": "any"}), tools),
        ("toolchoice", _) => return (json!("required"), tools),
        ("toolconfig", GEMINI) => {
            return (json!({"functionCallingConfig": {"mode": "ANY"}}), tools);
        }
        ("paralleltoolcalls", _) => return (json!(false), tools),
        ("toplogprobs", CHAT) => return (json!(2), json!({"logprobs": true})),
        ("logprobs", GEMINI) => {
            return (
                json!(2),
                json!({"generationConfig": {"responseLogprobs": true}}),
            );
        }
        ("streamoptions", _) => return (json!({"include_usage": true}), json!({"stream": true})),
        ("tools" | "toolconfig", _) => tools[name].clone(),
        ("messages", _) => json!([{"role": "user", "content": [{"text": "Other"}]}]),
        ("system", _) => json!([{"text": "Other"}]),
        ("contents" | "systeminstruction", _) => json!({"parts": [{"text": "Other"}]}),
        ("model" | "input" | "instructions" | "previousresponseid", _) => json!("other"),
        ("reasoningeffort" | "verbosity", _) => json!("low"),
        ("reasoning" | "outputconfig", _) => json!({"effort": "low"}),
        ("thinkingconfig", _) => json!({"thinkingLevel": "LOW"}),
        ("responseformat", _) => json!({"type": "json_object"}),
        ("responsemimetype", _) => json!("application/json"),
        ("text", _) => json!({"format": schema}),
        ("outputformat", _) => schema,
        ("include", _) => json!(["message.output_text.logprobs"]),
        ("functions", _) => json!([{"name": "look"}]),
        ("stop" | "stopsequences", _) => json!(["END"]),
        ("stream" | "store" | "logprobs" | "responselogprobs", _) => json!(true),
        ("temperature" | "topp" | "frequencypenalty" | "presencepenalty", _) => json!(0.5),
        ("n" | "seed" | "topk" | "toplogprobs" | "candidatecount", _) => json!(2),
        (limit, _) if limit.starts_with("max") => json!(20),
        _ => json!({"other": 1}),
    };
    (value, json!({}))
}

#[test]
fn every_field_of_each_vendors_request_is_forwarded_refused_or_named() {
    let listed: Value = include_str!("fields.json").parse().unwrap();
    for (api, path, vendor) in [
        ("chat", CHAT, "openai"),
        ("responses", RESPONSES, "openai-responses"),
        ("messages", MESSAGES, "anthropic"),
        ("gemini", GEMINI, "openai"),
        ("converse", CONVERSE, "openai"),
    ] {
        let fates = listed[api].as_object().unwrap();
        let pair = |field: &String| {
            let (value, rest) = sample(path, field);
            let (without, mut with) = (request(path, rest.clone()), request(path, rest));
            *field
                .split('.')
                .fold(&mut with.1, |inner, name| &mut inner[name]) = value;
            [without, with]
        };
        let server = Server::fine();
        let relay = Relay::new(&Vec::from_iter(fates.keys().flat_map(pair)));
        relay.run(vendor, &server, "--max-case-calls 200").exits(0);
        let (mut sent, notes) = (server.calls().into_iter(), relay.notes().to_string());
        for (index, (field, expected)) in fates.iter().enumerate() {
            let (without, with) = (relay.response(2 * index), relay.response(2 * index + 1));
            let sent_without = sent.next().unwrap().body;
            let is_named = |name: &str| {
                ["`", "."]
                    .iter()
                    .any(|end| notes.contains(&format!("`{name}{end}")))
            };
            // Only ids differ between two equal requests, and they hold digits.
            let shape = |it: &Value| it.to_string().replace(char::is_numeric, "");
            let fate = if with["status"] == 400 {
                "refused"
            } else if sent.next().unwrap().body != sent_without {
                "forwarded"
            } else if is_named(field) || (field.ends_with("topK") && is_named("top_k")) {
                "named"
            } else if shape(&with) != shape(&without) {
                "shapes the response"
            } else {
                "lost"
            };
            assert_eq!(fate, expected, "{api}: {field}");
        }
    }
}
