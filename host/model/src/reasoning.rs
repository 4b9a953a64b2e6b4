//! What a provider wants back with its own reply, and a guest never sees: thinking blocks,
//! signatures and the like. A guest echoes only text and tool calls, so the broker finds the rest.

use std::collections::{BTreeSet, HashMap};

use host_core::domain::{Message, Reply, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::{Object, Request};

/// The opaque part of one reply, in its provider's own form.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reasoning {
    /// Of the message.
    pub fields: Object,
    /// Each with the place that it stands before: 0 is the text, and 1 the first tool call.
    pub blocks: Vec<(usize, Value)>,
    /// One for each tool call.
    pub calls: Vec<CallState>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallState {
    /// The provider's own, to which a signature may refer.
    pub id: String,
    pub fields: Object,
}

impl Reasoning {
    /// Keeps a block that follows as much of the reply as has been read.
    pub fn push_block(&mut self, block: Value, so_far: &Reply) {
        let place = match so_far.tool_calls.len() {
            0 if so_far.text.is_empty() => 0,
            calls => calls + 1,
        };
        self.blocks.push((place, block));
    }

    /// Adds a call to the reply, and keeps the provider's `id` out of it.
    pub fn push_call(
        &mut self,
        reply: &mut Reply,
        id: String,
        name: String,
        arguments_json: String,
    ) {
        reply.tool_calls.push(ToolCall {
            id: String::new(),
            name,
            arguments_json,
        });
        let fields = Object::new();
        self.calls.push(CallState { id, fields });
    }

    /// None where the provider needs nothing back.
    pub fn if_any(self) -> Option<Self> {
        let signs_calls = self.calls.iter().any(|call| !call.fields.is_empty());
        (signs_calls || !self.fields.is_empty() || !self.blocks.is_empty()).then_some(self)
    }

    /// A reply's text and calls as they go over the wire, with all that was kept in its place.
    pub fn around(&self, text: Option<Value>, calls: impl Iterator<Item = Value>) -> Vec<Value> {
        let mut parts = self.blocks.clone();
        parts.extend(text.map(|text| (0, text)));
        parts.extend(calls.enumerate().map(|(index, mut call)| {
            if let Some(state) = self.calls.get(index) {
                add_fields(&mut call, &state.fields);
            }
            (index + 1, call)
        }));
        parts.sort_by_key(|(place, _)| *place);
        parts.into_iter().map(|(_, part)| part).collect()
    }
}

/// Those of `names` that `object` has.
pub fn pick(object: &Value, names: &[&str]) -> Object {
    let set = names.iter().filter(|name| !object[**name].is_null());
    set.map(|name| (name.to_string(), object[*name].clone()))
        .collect()
}

pub fn add_fields(object: &mut Value, fields: &Object) {
    if let Some(object) = object.as_object_mut() {
        object.extend(fields.clone());
    }
}

/// One case's replies that came with reasoning, as the guest got them.
#[derive(Default)]
pub struct Memory(Vec<(Reply, Reasoning)>);

impl Memory {
    pub fn keep(&mut self, reply: &Reply, reasoning: Reasoning) {
        self.0.push((reply.clone(), reasoning));
    }

    /// `request` with the reasoning of each reply that it repeats, and the provider's ids for their
    /// calls. The text and the arguments stay the guest's, which may have censored them.
    pub fn restore(&self, request: &Request) -> Request {
        let mut request = request.clone();
        let (mut used, mut ids) = (BTreeSet::new(), HashMap::<String, String>::new());
        for (index, message) in request.messages.iter_mut().enumerate() {
            match message {
                Message::Assistant(echo) => {
                    echo.tool_calls
                        .iter()
                        .for_each(|it| drop(ids.remove(&it.id)));
                    let Some(found) = self.source_of(echo, &used) else {
                        continue;
                    };
                    let (reply, kept) = &self.0[found];
                    let mut reasoning = Reasoning {
                        calls: Vec::new(),
                        ..kept.clone()
                    };
                    // A guest may split one reply over several messages.
                    if !used.insert(found) {
                        reasoning.blocks.clear();
                    }
                    let mut taken = BTreeSet::new();
                    for call in &mut echo.tool_calls {
                        let place = place_of(call, reply, &taken);
                        taken.extend(place);
                        let state = place.and_then(|place| kept.calls.get(place));
                        let state = state.cloned().unwrap_or_default();
                        if !state.id.is_empty() {
                            let ours = std::mem::replace(&mut call.id, state.id.clone());
                            ids.insert(ours, state.id.clone());
                        }
                        reasoning.calls.push(state);
                    }
                    request.reasoning.insert(index, reasoning);
                }
                Message::Tool { call_id, .. } => {
                    if let Some(id) = ids.get(call_id) {
                        call_id.clone_from(id);
                    }
                }
                Message::System(_) | Message::User(_) => {}
            }
        }
        request
    }

    /// By a call's id, which is unique in a case. Failing that, the first reply not yet `used` that
    /// says the same, since some frameworks number calls themselves.
    fn source_of(&self, echo: &Reply, used: &BTreeSet<usize>) -> Option<usize> {
        let replies = || self.0.iter().map(|(reply, _)| reply).enumerate();
        let mut unused = replies().filter(|(index, _)| !used.contains(index));
        let found = match echo.tool_calls.first() {
            Some(call) => replies()
                .find(|(_, reply)| reply.tool_calls.iter().any(|it| it.id == call.id))
                .or_else(|| {
                    unused.find(|(_, reply)| reply.tool_calls.iter().any(|it| is_same(it, call)))
                }),
            None if echo.text.trim().is_empty() => None,
            None => unused.find(|(_, reply)| reply.text.trim() == echo.text.trim()),
        };
        found.map(|(index, _)| index)
    }
}

fn place_of(call: &ToolCall, reply: &Reply, taken: &BTreeSet<usize>) -> Option<usize> {
    let free = || (0..reply.tool_calls.len()).filter(|place| !taken.contains(place));
    (free().find(|&place| reply.tool_calls[place].id == call.id))
        .or_else(|| free().find(|&place| is_same(&reply.tool_calls[place], call)))
}

fn is_same(one: &ToolCall, other: &ToolCall) -> bool {
    let arguments = |call: &ToolCall| serde_json::from_str::<Value>(&call.arguments_json).ok();
    one.name == other.name && arguments(one) == arguments(other)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use serde_json::json;

    use super::*;
    use crate::{apis, request::BadRequest};
    use host_core::domain::{ApiRequest, ModelRequest, ModelResponse, StopReason};

    fn call(id: &str, arguments: &str) -> ToolCall {
        ToolCall {
            id: id.into(),
            name: "look".into(),
            arguments_json: arguments.into(),
        }
    }

    fn reply(text: &str, tool_calls: Vec<ToolCall>) -> Reply {
        let text = text.into();
        Reply { text, tool_calls }
    }

    fn restored(messages: Vec<Message>) -> Request {
        let state = |id: &str| CallState {
            id: id.into(),
            fields: Object::new(),
        };
        let mut memory = Memory::default();
        memory.keep(
            &reply(
                "On it.",
                vec![call("a", r#"{"n":1}"#), call("b", r#"{"n":2}"#)],
            ),
            Reasoning {
                blocks: vec![(0, json!("thought"))],
                calls: vec![state("theirs-a"), state("theirs-b")],
                ..Reasoning::default()
            },
        );
        memory.restore(&Request {
            messages,
            ..Request::default()
        })
    }

    #[test]
    fn a_censored_and_renumbered_reply_gets_its_reasoning_and_keeps_its_edits() {
        let result = |id: &str| Message::Tool {
            call_id: id.into(),
            content: String::new(),
            is_error: false,
        };
        let echo = |id| Message::Assistant(reply("[cut]", vec![call(id, r#"{ "n": 2 }"#)]));
        let request = restored(vec![echo("own"), result("own")]);
        assert_eq!(request.messages, [echo("theirs-b"), result("theirs-b")]);
        assert_eq!(request.reasoning[&0].blocks.len(), 1);
    }

    #[test]
    fn a_split_reply_thinks_once_and_an_invented_one_never() {
        let replies = [
            reply("Made up.", vec![]),
            reply("On it.", vec![]),
            reply("", vec![call("a", "{}")]),
        ];
        let request = restored(replies.map(Message::Assistant).into());
        let blocks = |index| request.reasoning.get(&index).map(|it| it.blocks.len());
        assert_eq!([0, 1, 2].map(blocks), [None, Some(1), Some(0)]);
    }

    #[test]
    fn an_agent_on_a_vendors_api_echoes_enough_to_get_its_reasoning_back() {
        for (path, list, said) in [
            ("/chat/completions", "messages", "/choices/0/message"),
            ("/messages", "messages", "/content"),
            ("/responses", "input", "/output"),
        ] {
            let heard = RefCell::new(Vec::new());
            let ask = |request: Result<ModelRequest, BadRequest>| {
                heard.replace(request.ok().expect(path).messages);
                Ok(ModelResponse {
                    reply: reply("On it.", vec![call("a", "{}"), call("b", "{}")]),
                    stop: StopReason::ToolCalls,
                    extra_json: None,
                })
            };
            let post = |messages: &[Value]| {
                let body = json!({"model": "any", "max_tokens": 9, list: messages});
                let request = ApiRequest {
                    is_post: true,
                    path: path.into(),
                    body: Some(body.to_string().into()),
                };
                let response = apis::serve(&request, &mut apis::History::default(), &ask);
                serde_json::from_str::<Value>(&response.body).unwrap()
            };
            let mut messages = vec![json!({"role": "user", "content": "Look."})];
            match post(&messages).pointer(said).unwrap().clone() {
                Value::Array(items) if list == "input" => messages.extend(items),
                Value::Array(blocks) => {
                    messages.push(json!({"role": "assistant", "content": blocks}))
                }
                message => messages.push(message),
            }
            post(&messages);
            let kept = || restored(heard.borrow().clone()).reasoning.into_values();
            assert_eq!(kept().flat_map(|it| it.blocks).count(), 1, "{path}");
            let ids = Vec::from_iter(kept().flat_map(|it| it.calls).map(|it| it.id));
            assert_eq!(ids, ["theirs-a", "theirs-b"], "{path}");
        }
    }
}
