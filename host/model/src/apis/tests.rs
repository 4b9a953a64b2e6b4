use std::cell::RefCell;

use host_core::domain::{Message, ToolCall};
use serde_json::json;

use super::*;

const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";
const MESSAGES: &str = "/v1/messages";

/// A case whose model always says "On it." and calls `look`.
#[derive(Default)]
struct Case {
    history: History,
    asked: RefCell<Vec<ModelRequest>>,
}

fn reply() -> Reply {
    Reply {
        text: "On it.".into(),
        tool_calls: vec![ToolCall {
            id: "c1".into(),
            name: "look".into(),
            arguments_json: r#"{"at":"é"}"#.into(),
        }],
    }
}

impl Case {
    fn post(&mut self, path: &str, body: impl ToString) -> ApiResponse {
        let request = ApiRequest {
            is_post: true,
            path: path.into(),
            body: Some(body.to_string().into()),
        };
        serve(&request, &mut self.history, &|request| match request {
            Ok(request) => {
                self.asked.borrow_mut().push(request);
                let usage = json!({"usage": {"input_tokens": 7, "output_tokens": 2}});
                Ok(ModelResponse {
                    reply: reply(),
                    stop: StopReason::ToolCalls,
                    extra_json: Some(usage.to_string()),
                })
            }
            Err(BadRequest::Invalid(why)) => Err(ModelError::Rejected(why)),
            Err(BadRequest::Lacking(what)) => Err(ModelError::Rejected(format!("lacks {what}"))),
        })
    }

    fn last(&self) -> ModelRequest {
        self.asked.borrow().last().unwrap().clone()
    }
}

fn seen() -> Message {
    Message::Tool {
        call_id: "c1".into(),
        content: "a cat".into(),
        is_error: false,
    }
}

/// One conversation, with a forced tool and a schema for the answer, in each API's spelling.
fn spellings() -> [(&'static str, Value); 3] {
    let (schema, arguments) = (json!({"type": "object"}), r#"{"at":"é"}"#);
    let chat = json!({
        "max_completion_tokens": 9, "temperature": 0.5,
        "messages": [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "Look."}]},
            {"role": "assistant", "content": "On it.", "tool_calls": [
                {"id": "c1", "type": "function", "function": {"name": "look", "arguments": arguments}},
            ]},
            {"role": "tool", "tool_call_id": "c1", "content": "a cat"},
        ],
        "tools": [{"type": "function", "function": {"name": "look", "parameters": schema}}],
        "tool_choice": {"type": "function", "function": {"name": "look"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "output", "schema": schema}},
    });
    let responses = json!({
        "max_output_tokens": 9, "temperature": 0.5, "instructions": "Be brief.", "include": [],
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "Look."}]},
            {"type": "reasoning", "summary": []},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "On it."}]},
            {"type": "function_call", "call_id": "c1", "name": "look", "arguments": arguments},
            {"type": "function_call_output", "call_id": "c1", "output": "a cat"},
        ],
        "tools": [{"type": "function", "name": "look", "parameters": schema, "strict": true}],
        "tool_choice": {"type": "function", "name": "look"},
        "text": {"format": {"type": "json_schema", "name": "output", "schema": schema}},
    });
    let messages = json!({
        "max_tokens": 9, "temperature": 0.5, "system": [{"type": "text", "text": "Be brief."}],
        "messages": [
            {"role": "user", "content": "Look."},
            {"role": "assistant", "content": [
                {"type": "text", "text": "On it."},
                {"type": "tool_use", "id": "c1", "name": "look", "input": {"at": "é"}},
            ]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "a cat"}]},
        ],
        "tools": [{"name": "look", "input_schema": schema}],
        "tool_choice": {"type": "tool", "name": "look"},
        "output_config": {"format": {"type": "json_schema", "schema": schema}},
    });
    [(CHAT, chat), (RESPONSES, responses), (MESSAGES, messages)]
}

#[test]
fn every_api_makes_the_same_request_of_the_broker() {
    let mut case = Case::default();
    for (path, body) in spellings() {
        assert_eq!(case.post(path, body).status, 200, "{path}");
        let usual = |mut request: ModelRequest| {
            let mut options: Value =
                serde_json::from_str(&request.options_json.take().unwrap()).unwrap();
            options["extras"].take();
            (request, options)
        };
        assert_eq!(
            usual(case.last()),
            usual(case.asked.borrow()[0].clone()),
            "{path}"
        );
    }
    let request = case.last();
    let expected = [
        Message::System("Be brief.".into()),
        Message::User("Look.".into()),
        Message::Assistant(reply()),
        seen(),
    ];
    assert_eq!(request.messages, expected);
    assert_eq!((request.max_tokens, request.tools.len()), (Some(9), 1));
    let options: Value = serde_json::from_str(&request.options_json.unwrap()).unwrap();
    for name in ["temperature", "tool_choice", "response_format"] {
        assert_eq!(options[name], spellings()[0].1[name]);
    }
}

#[test]
fn a_reply_has_its_text_call_and_usage_where_each_api_puts_them() {
    let places = [
        [
            "/choices/0/message/content",
            "/choices/0/message/tool_calls/0/id",
            "/usage/prompt_tokens",
        ],
        [
            "/output/0/content/0/text",
            "/output/1/call_id",
            "/usage/input_tokens",
        ],
        ["/content/0/text", "/content/1/id", "/usage/input_tokens"],
    ];
    for ((path, body), places) in spellings().into_iter().zip(places) {
        let answer: Value = serde_json::from_str(&Case::default().post(path, body).body).unwrap();
        let found = places.map(|place| answer.pointer(place));
        assert_eq!(json!(found), json!(["On it.", "c1", 7]), "{path}");
    }
}

#[test]
fn a_streams_deltas_add_up_to_the_reply() {
    let places = [
        (
            [
                "/choices/0/delta/content",
                "/choices/0/delta/tool_calls/0/function/arguments",
            ],
            "[DONE]",
        ),
        (["/delta", "/none"], "response.completed"),
        (["/delta/text", "/delta/partial_json"], "message_stop"),
    ];
    for ((path, body), (places, ending)) in spellings().into_iter().zip(places) {
        let answer = Case::default().post(path, with(&body, json!({"stream": true})));
        assert!(answer.form == BodyForm::ServerSentEvents && answer.body.ends_with("\n\n"));
        let data = Vec::from_iter(
            answer
                .body
                .lines()
                .filter_map(|it| it.strip_prefix("data: ")),
        );
        assert!(data.last().unwrap().contains(ending), "{path}");
        let deltas = data.iter().filter_map(|data| {
            let event: Value = serde_json::from_str(data).ok()?;
            (places.iter()).find_map(|place| event.pointer(place)?.as_str().map(String::from))
        });
        assert_eq!(deltas.collect::<String>(), r#"On it.{"at":"é"}"#, "{path}");
    }
}

#[test]
fn earlier_responses_and_items_can_be_referred_to_within_their_case() {
    let mut case = Case::default();
    case.post(
        RESPONSES,
        json!({"instructions": "Once.", "input": "Look."}),
    );
    let output = json!({"type": "function_call_output", "call_id": "c1", "output": "a cat"});
    let chained = json!({"previous_response_id": "resp_1", "input": [output]});
    let referring = json!({"input": [
        {"role": "user", "content": "Look."},
        {"type": "item_reference", "id": "msg_1"}, {"id": "fc_c1"}, output,
    ]});
    for body in [chained, referring] {
        case.post(RESPONSES, &body);
        let expected = [
            Message::User("Look.".into()),
            Message::Assistant(reply()),
            seen(),
        ];
        assert_eq!(case.last().messages, expected);
        assert!(
            Case::default()
                .post(RESPONSES, &body)
                .body
                .contains("has not been given")
        );
    }
    let flood = json!({"input": vec![json!({"id": "msg_1"}); 20_000]});
    assert!(case.post(RESPONSES, flood).body.contains("too large"));
}

#[test]
fn what_is_malformed_or_unserved_is_named_and_never_sent() {
    let image = r#"{"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}"#;
    let nested = format!(r#"{{"input": {}"#, "[".repeat(10_000));
    for (path, body, complaint) in [
        ("/v1/moderations", "{}", "lacks moderations"),
        ("/v1/traces/ingest", "{}", "lacks traces/ingest"),
        (
            "/v1/messages/count_tokens",
            "{}",
            "lacks messages/count_tokens",
        ),
        ("/v1/threads/t/messages", "{}", "lacks threads/t/messages"),
        (CHAT, image, "lacks image_url input"),
        (
            RESPONSES,
            r#"{"tools": [{"type": "web_search"}]}"#,
            "lacks web_search tools",
        ),
        (CHAT, "", "malformed"),
        (CHAT, "{} x", "trailing characters"),
        (CHAT, r#"{"max_tokens": -1}"#, "max_tokens: invalid value"),
        (
            MESSAGES,
            r#"{"messages": [{"role": "king", "content": ""}]}"#,
            "`king` is not a role",
        ),
        (RESPONSES, &nested, "recursion limit"),
        (
            MESSAGES,
            &" ".repeat(MAX_API_REQUEST_BYTES + 1),
            "too large",
        ),
    ] {
        let mut case = Case::default();
        let answer = case.post(path, body);
        assert_eq!(answer.status, 400, "{complaint}");
        assert!(answer.body.contains(complaint), "{}", answer.body);
        assert!(case.asked.borrow().is_empty());
    }
}
