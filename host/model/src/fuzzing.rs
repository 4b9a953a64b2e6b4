//! For the fuzz target `api`.

use host_core::domain::{
    ApiRequest, BodyForm, ModelError, ModelRequest, ModelResponse, Reply, StopReason, ToolCall,
};
use serde_json::Value;

use super::{
    Settings,
    apis::{History, serve},
    providers::{self, Quirks},
    request::{BadRequest, Request},
};

/// Each line is a request of one case: a path, a space and a body.
pub fn requests(lines: &[u8]) {
    let mut history = History::default();
    for line in lines.split(|byte| *byte == b'\n').take(8) {
        let mut parts = line.splitn(2, |byte| *byte == b' ');
        let request = ApiRequest {
            is_post: true,
            path: String::from_utf8_lossy(parts.next().unwrap_or_default()).into(),
            body: parts.next().map(Into::into),
        };
        let response = serve(&request, &mut history, &answer);
        let events = response
            .body
            .lines()
            .filter_map(|it| it.strip_prefix("data: "));
        let frames = response.body.lines().filter_map(|it| it.split_once(' '));
        let values = match response.form {
            BodyForm::Json => vec![&*response.body],
            BodyForm::ServerSentEvents => events.filter(|data| *data != "[DONE]").collect(),
            BodyForm::AmazonEvents => frames.map(|(_, json)| json).collect(),
        };
        assert!(!values.is_empty());
        for value in values {
            serde_json::from_str::<serde::de::IgnoredAny>(value).expect("a client can read it");
        }
    }
}

/// Goes as far as the broker does before it sends anything.
fn answer(request: Result<ModelRequest, BadRequest>) -> Result<ModelResponse, ModelError> {
    let checked = request.and_then(|it| Request::check(it, Settings::default().sampling));
    let request = checked.map_err(|(BadRequest::Invalid(why) | BadRequest::Lacking(why))| {
        ModelError::Rejected(why)
    })?;
    let quirks = Quirks {
        takes_temperature: true,
        takes_max_tokens: true,
        takes_store: true,
    };
    for provider in providers::ALL {
        let body: Value = provider.body("model", &request, &quirks);
        assert!(body.is_object());
    }
    let call = |tool: &super::request::OfferedTool| ToolCall {
        id: "call".into(),
        name: tool.name.clone(),
        arguments_json: tool.description.clone(),
    };
    Ok(ModelResponse {
        reply: Reply {
            text: "Done.\n\n".into(),
            tool_calls: request.tools.iter().map(call).collect(),
        },
        stop: StopReason::ALL[request.messages.len() % StopReason::ALL.len()],
        extra_json: None,
    })
}
