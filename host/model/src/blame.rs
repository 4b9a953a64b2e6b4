//! Whose doing it is when a provider that still works turns a request down.

use host_core::domain::Message;

use super::request::{NamedChoice, Request, ToolChoice};
use crate::net::http::Refusal;

/// The codes of a content filter, at OpenAI, Azure and OpenRouter.
const FILTER_CODES: [&str; 7] = [
    "content_filter",
    "content_policy_violation",
    "invalid_prompt",
    "cyber_policy",
    "bio_policy",
    "misalignment_policy_violation",
    "refusal",
];
/// Gateways often pass on only the message. A guest that gets one of these into it gains nothing,
/// since it is free to refuse or to flag anyway.
const FILTER_WORDS: [&str; 6] = [
    "content filter",
    "content management policy",
    "contentpolicyviolation",
    "content exists risk",
    "was flagged",
    "guardrail policy",
];
/// Why a reply ended, at gateways to Bedrock and at Z.ai.
const FILTER_STOPS: [&str; 2] = ["guardrail_intervened", "sensitive"];
const CONTEXT_WORDS: [&str; 9] = [
    "context_length",
    "context length",
    "context limit",
    "context size",
    "context window",
    "maximum number of tokens",
    "too many input tokens",
    "prompt is too long",
    "input is too long",
];
const SIZE_WORDS: [&str; 2] = ["too long", "too large"];

pub enum Cause {
    Filter,
    /// A firewall's block, or a passing fault of a gateway.
    Forbidden,
    /// The request is malformed or too large.
    Guest,
    /// It does not fit the model's window.
    TooLong,
    Unknown,
}

pub fn is_filter_code(code: &str) -> bool {
    FILTER_CODES.contains(&code)
}

/// Whether it may be about one request. Any other refusal is about the account or the address.
pub fn may_concern_request(refusal: &Refusal) -> bool {
    matches!(refusal.status.as_u16(), 400 | 403 | 413 | 422 | 451)
}

pub fn is_filter_stop(reason: &str) -> bool {
    reason.starts_with("content_filter") || FILTER_STOPS.contains(&reason)
}

fn says(refusal: &Refusal, words: &[&str]) -> bool {
    let said = format!("{} {}", refusal.code, refusal.message).to_lowercase();
    words.iter().any(|word| said.contains(word))
}

pub fn is_filter(refusal: &Refusal) -> bool {
    is_filter_code(&refusal.code) || says(refusal, &FILTER_WORDS)
}

pub fn is_about_context(refusal: &Refusal) -> bool {
    says(refusal, &CONTEXT_WORDS)
}

pub fn is_about_size(refusal: &Refusal) -> bool {
    is_about_context(refusal) || says(refusal, &SIZE_WORDS)
}

pub fn cause(refusal: &Refusal, request: &Request) -> Cause {
    match refusal.status.as_u16() {
        _ if is_filter_code(&refusal.code) => Cause::Filter,
        400 | 422 if is_malformed(request) => Cause::Guest,
        _ if is_filter(refusal) => Cause::Filter,
        403 | 451 => Cause::Forbidden,
        _ if is_about_context(refusal) => Cause::TooLong,
        413 => Cause::Guest,
        _ if is_about_size(refusal) => Cause::Guest,
        _ => Cause::Unknown,
    }
}

/// By the rules that the vendors share. It is still sent, because lenient servers take it.
fn is_malformed(request: &Request) -> bool {
    let names = Vec::from_iter(request.tools.iter().map(|tool| tool.name.as_str()));
    let is_name = |name: &str| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        (1..=64).contains(&name.len()) && name.chars().all(is_plain)
    };
    let has_bad_tool = request.tools.iter().enumerate().any(|(index, tool)| {
        !is_name(&tool.name)
            || names[..index].contains(&names[index])
            || tool.parameters.get("type").is_some_and(|it| it != "object")
    });
    let chooses_none_of_them = matches!(
        &request.options.tool_choice,
        Some(ToolChoice::Named(NamedChoice::Function { name })) if !names.contains(&name.as_str())
    );
    has_bad_tool || chooses_none_of_them || !pairs_calls_with_results(&request.messages)
}

fn pairs_calls_with_results(messages: &[Message]) -> bool {
    let mut open: Vec<&str> = Vec::new();
    for message in messages {
        match message {
            Message::Assistant(reply) => open.extend(reply.tool_calls.iter().map(|it| &*it.id)),
            Message::Tool { call_id, .. } => match open.iter().position(|id| id == call_id) {
                Some(place) => drop(open.swap_remove(place)),
                None => return false,
            },
            Message::User(_) if !open.is_empty() => return false,
            Message::User(_) | Message::System(_) => {}
        }
    }
    open.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use host_core::domain::{Reply, ToolCall};

    #[test]
    fn every_call_needs_one_result_before_the_user_speaks() {
        let call = Message::Assistant(Reply {
            text: String::new(),
            tool_calls: vec![ToolCall {
                id: "a".into(),
                name: "look".into(),
                arguments_json: "{}".into(),
            }],
        });
        let result = Message::Tool {
            call_id: "a".into(),
            content: String::new(),
            is_error: false,
        };
        let user = Message::User("hi".into());
        let pairs = |messages: &[&Message]| {
            pairs_calls_with_results(&Vec::from_iter(messages.iter().copied().cloned()))
        };
        assert!(pairs(&[&user, &call, &result, &user]));
        assert!(!pairs(&[&user, &call]));
        assert!(!pairs(&[&user, &result]));
        assert!(!pairs(&[&call, &user, &result]));
    }
}
