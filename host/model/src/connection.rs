//! One model at one address: its preflight, and what its answers and refusals mean.

use std::sync::Mutex;

use anyhow::{Result, bail};
use host_core::{
    base::{json_size, lock, output::tell, thought::Marks},
    domain::{FILTERED_REPLY, Message, StopReason},
};
use serde_json::json;

use super::{
    Backend, ModelId, ModelOption, Sampling, Settings,
    access::Access,
    adapt::Adapter,
    blame::{self, Cause},
    providers::Quirks,
    request::{
        Completion, ModelAnswer, Object, OfferedTool, Request, RequestOptions, values_in_calls,
    },
};
use crate::net::{
    Waiter,
    http::{PostError, Poster, Purpose},
};

const PROBE: &str = "Reply with the one word OK.";
const PROBE_TOOL: &str = "Does nothing at all, and is of no use for the task at hand.";

pub struct Connection {
    id: ModelId,
    poster: Poster,
    sampling: Sampling,
    options: Vec<ModelOption>,
    quirks: Quirks,
    /// Those of the thought in the text of the preflight's reply.
    own_marks: Option<Marks>,
    /// The tokens of the preflight's prompt, if the server counts them.
    probe_tokens: Option<u64>,
    are_tools_checked: Mutex<bool>,
}

impl Backend for Connection {
    fn answer(&self, request: &Request) -> Result<ModelAnswer, String> {
        let has_tools = !request.tools.is_empty();
        if has_tools {
            self.check_tools()?;
        }
        let outage = |failure| format!("{} gave {failure}", self.id);
        // A block of one request and the loss of the account look alike. One of our own settles it.
        let still_works = || {
            let probe = self.probe(PROBE, has_tools, Purpose::Case);
            probe.map_err(|failure| format!("{}, even to the preflight's request", outage(failure)))
        };
        let mut is_repeat = false;
        let mut adapter = Adapter::new(self.id.provider, request);
        let mut completion = loop {
            let refusal = match self.send(&mut adapter, Purpose::Case) {
                Ok(completion) if completion.stop == StopReason::Filtered => {
                    still_works()?;
                    break completion;
                }
                Ok(completion) => break completion,
                Err(PostError::Refused(refusal)) if blame::may_concern_request(&refusal) => refusal,
                Err(it)
                    if it.may_recur()
                        && self.probe(PROBE, has_tools, Purpose::Preflight).is_ok() =>
                {
                    return Ok(ModelAnswer::Failed(it.to_string()));
                }
                Err(failure) => return Err(outage(failure)),
            };
            still_works()?;
            match blame::cause(&refusal, request) {
                Cause::Forbidden if !is_repeat => is_repeat = true,
                Cause::Forbidden | Cause::Filter => break Completion::blocked(),
                Cause::Guest => return Ok(ModelAnswer::Rejected(refusal.to_string())),
                Cause::TooLong => return Ok(ModelAnswer::TooLong(refusal.to_string())),
                Cause::Unknown => return Ok(ModelAnswer::Refused(refusal.to_string())),
            }
        };
        self.drop_thought(&mut completion.reply.text, completion.stop, request);
        for other in &mut completion.details.others {
            self.drop_thought(&mut other.text, other.stop, request);
        }
        adapter.finish(&mut completion);
        if completion.stop == StopReason::Filtered {
            completion.reply.tool_calls.clear();
            completion.reasoning = None;
            if completion.reply.text.trim().is_empty() {
                completion.reply.text = FILTERED_REPLY.into();
            }
        }
        Ok(ModelAnswer::Completed(completion))
    }
}

impl Connection {
    pub fn connect(id: &ModelId, settings: &Settings, waiter: Waiter) -> Result<Self> {
        let access = Access::find(id.provider, settings)?;
        let (address, headers, scrubber) = (access.address, access.headers, access.scrubber);
        let mut connection = Self {
            id: id.clone(),
            poster: Poster::new(address, headers, scrubber, settings.patience, waiter)?,
            sampling: settings.sampling,
            options: settings.options.clone(),
            quirks: Quirks {
                takes_temperature: true,
                takes_max_tokens: !access.is_home,
                takes_store: id.provider.vendor().may_store,
            },
            own_marks: None,
            probe_tokens: None,
            are_tools_checked: Mutex::new(false),
        };
        let Err(failure) = connection.preflight(access.is_home) else {
            return Ok(connection);
        };
        let advice = match &failure {
            PostError::Refused(refusal) => match refusal.status.as_u16() {
                _ if blame::is_filter_code(&refusal.code) => "check the account's standing",
                401 | 403 => &access.key_advice,
                402 | 429 => "check the account's quota",
                404 | 405 => "check the model's name and --base-url, which mostly ends in /v1",
                _ => "check the model's name, --base-url, --max-tokens and --model-option",
            },
            PostError::Down(_) => "check that the server is up, and --base-url",
        };
        bail!("{} gave {failure}; {advice}", connection.poster.address)
    }

    /// Learns, before any case, which parameters the model takes.
    fn preflight(&mut self, is_home: bool) -> Result<(), PostError> {
        let completion = loop {
            let refusal = match self.probe(PROBE, false, Purpose::Preflight) {
                Err(PostError::Refused(it)) if matches!(it.status.as_u16(), 400 | 422) => it,
                other => break other?,
            };
            let (quirks, message) = (&mut self.quirks, refusal.message.to_lowercase());
            if quirks.takes_temperature && message.contains("temperature") {
                quirks.takes_temperature = false;
            } else if quirks.takes_max_tokens && message.contains("max_completion_tokens") {
                quirks.takes_max_tokens = false;
            } else if quirks.takes_store && !is_home {
                // Strict servers refuse a field that they do not know, and not all say which.
                quirks.takes_store = false;
            } else {
                return Err(PostError::Refused(refusal));
            }
        };
        let id = &self.id;
        if !self.quirks.takes_temperature {
            tell(format!("{id} takes no temperature; it uses its own."));
        }
        if id.provider.vendor().may_store && !self.quirks.takes_store {
            tell(format!("{id} takes no `store: false`, so it is left out."));
        }
        self.own_marks = Marks::split(&completion.reply.text).map(|(marks, _)| marks);
        self.probe_tokens = completion.tokens.map(|tokens| tokens.input);
        Ok(())
    }

    /// The rest of the preflight, before the first request with tools. A server that drops them
    /// counts the same prompt with and without one, whether or not the model would call it.
    fn check_tools(&self) -> Result<(), String> {
        let mut is_checked = lock(&self.are_tools_checked);
        if *is_checked {
            return Ok(());
        }
        let failed = |why: String| format!("the preflight with a tool failed: {} {why}", self.id);
        let probe = |text: &str, with_tool| {
            let completion = self.probe(text, with_tool, Purpose::Case);
            completion.map_err(|failure| match &failure {
                PostError::Refused(it) if it.message.to_lowercase().contains("responses") => {
                    let name = &self.id.name;
                    failed(format!(
                        "gave {failure}; use --model openai-responses:{name}"
                    ))
                }
                _ => failed(format!("gave {failure}")),
            })
        };
        let counts_same = |it: &Completion| it.tokens.map(|it| it.input) == self.probe_tokens;
        let with_tool = probe(PROBE, true)?;
        if with_tool.reply.tool_calls.is_empty()
            && self.probe_tokens.is_some()
            && counts_same(&with_tool)
            // Some servers give every prompt the same count.
            && !counts_same(&probe(&format!("{PROBE} {PROBE_TOOL}"), false)?)
        {
            let why = "drops the tools that it is sent; give the server a chat template that has \
                       tools (llama.cpp: --chat-template-file)";
            return Err(failed(why.into()));
        }
        *is_checked = true;
        Ok(())
    }

    fn drop_thought(&self, text: &mut String, stop: StopReason, request: &Request) {
        let is_prompted = |marks: Marks| {
            request.messages.iter().any(|message| match message {
                Message::User(text) | Message::Tool { content: text, .. } => marks.are_in(text),
                // A guest that asks for the tags reads them itself.
                Message::System(text) => marks.are_in(text),
                Message::Assistant(_) => false,
            })
        };
        match Marks::split(text) {
            Some((marks, answer)) if self.own_marks == Some(marks) || !is_prompted(marks) => {
                *text = answer.into();
            }
            // It was cut off before its closing tag.
            None if self.own_marks.is_some() && stop == StopReason::Length => text.clear(),
            _ => {}
        }
    }

    /// Again, for as long as the request can be changed to meet a refusal.
    fn send(&self, adapter: &mut Adapter, purpose: Purpose) -> Result<Completion, PostError> {
        loop {
            match self.post(&adapter.request, purpose) {
                Err(PostError::Refused(refusal)) if adapter.yield_to(&refusal) => {}
                outcome => return outcome,
            }
        }
    }

    fn post(&self, request: &Request, purpose: Purpose) -> Result<Completion, PostError> {
        let mut request = request.clone();
        if !self.quirks.takes_temperature {
            (request.options.temperature, request.options.top_p) = (None, None);
        }
        let ModelId { provider, name } = &self.id;
        let mut body = provider.body(name, &request, &self.quirks);
        for option in &self.options {
            option.apply(*provider, &mut body);
        }
        self.poster.post(&body, purpose, |reply| {
            let completion = provider.completion(reply)?;
            match values_in_calls(&completion.reply.tool_calls) > json_size::MAX_IN_REQUEST {
                true => Err("tool calls too large to send back".into()),
                false => Ok(completion),
            }
        })
    }

    /// Sends a request that any working model takes.
    fn probe(&self, text: &str, with_tool: bool, why: Purpose) -> Result<Completion, PostError> {
        let tool = with_tool.then(|| OfferedTool {
            name: "wait".into(),
            description: PROBE_TOOL.into(),
            parameters: Object::from_iter([
                ("type".into(), json!("object")),
                ("properties".into(), json!({})),
            ]),
        });
        let request = Request {
            messages: vec![Message::User(text.into())],
            tools: Vec::from_iter(tool),
            max_tokens: self.sampling.max_tokens,
            is_limit_ours: true,
            options: RequestOptions {
                temperature: Some(self.sampling.temperature),
                ..RequestOptions::default()
            },
            ..Request::default()
        };
        match self.send(&mut Adapter::new(self.id.provider, &request), why)? {
            completion if completion.stop == StopReason::Filtered => Err(PostError::Down(
                "a content filter's block of a harmless request".into(),
            )),
            completion => Ok(completion),
        }
    }
}
