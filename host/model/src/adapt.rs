//! Fits a request to a model that turns down a part of it, and keeps account of each change.
//!
//! Nothing is carried from one request to the next, so no case changes what another one sends.

use std::{collections::BTreeMap, mem::take};

use host_core::domain::{Message, StopReason};

use super::{
    blame,
    providers::Provider,
    request::{Completion, Request, Sent, StopSequences},
};
use crate::net::http::Refusal;

/// A reply in less room would be of no use.
const LEAST_TOKENS: u32 = 64;
/// Each further choice may be as long as the first, and tokens are counted only afterwards.
const MAX_CHOICES: u32 = 16;
const SYSTEM_WORDS: [&str; 3] = ["system", "developer instruction", "roles must alternate"];

pub struct Adapter<'a> {
    provider: &'a dyn Provider,
    asked: &'a Request,
    /// As it is to be sent next.
    pub request: Request,
    sent: Sent,
}

impl<'a> Adapter<'a> {
    /// Starts without what the provider's format cannot say.
    pub fn new(provider: &'a dyn Provider, asked: &'a Request) -> Self {
        let mut adapter = Self {
            provider,
            asked,
            request: asked.clone(),
            sent: Sent::default(),
        };
        // The host follows the tool calls of one choice only.
        let has_one_choice = !asked.tools.is_empty() || asked.options.extras.n > Some(MAX_CHOICES);
        let names = adapter.optional();
        adapter.leave_out(names, |it| {
            !provider.takes(it) || (it == "n" && has_one_choice)
        });
        adapter
    }

    /// Changes the request to meet `refusal`. False if there is nothing more to try.
    pub fn yield_to(&mut self, refusal: &Refusal) -> bool {
        if !matches!(refusal.status.as_u16(), 400 | 422) || blame::is_filter(refusal) {
            return false;
        }
        let said = refusal.message.to_lowercase();
        if blame::is_about_size(refusal) {
            return (blame::is_about_context(refusal) || said.contains("token"))
                && self.lower_limit();
        }
        let words = Vec::from_iter(said.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_named = |name: &str| {
            let last = name.rsplit('_').next().filter(|it| *it == "effort");
            words.contains(&name) || last.is_some_and(|it| words.contains(&it))
        };
        let mut named = self.optional();
        // Some models take a temperature only while they do not reason.
        if self.request.options.extras.reasoning_effort.is_some() {
            let options = &self.request.options;
            let sampling = options.temperature.map(|_| "temperature");
            let sampling = sampling.into_iter().chain(options.top_p.map(|_| "top_p"));
            let sampling = Vec::from_iter(sampling.map(String::from));
            if self.leave_out(sampling, is_named) {
                return true;
            }
        }
        if (words.contains(&"thinking") || words.contains(&"signature")) && self.forget_thinking() {
            return true;
        }
        if self.leave_out(named.clone(), is_named)
            || (SYSTEM_WORDS.iter().any(|it| said.contains(it)) && self.fold_system())
        {
            return true;
        }
        // Strict servers refuse a field that they do not know, and not all say which.
        named.retain(|name| name != "stop");
        self.leave_out(named, |_| true)
    }

    /// Does for the model what it was not told, or did not heed.
    pub fn finish(mut self, completion: &mut Completion) {
        let options = &self.asked.options;
        if self.request.options.stop.is_none() {
            let stops = options.stop.as_ref().map(StopSequences::as_slice);
            let stops = stops.unwrap_or_default();
            if let Some(stop) = cut(&mut completion.reply.text, stops) {
                completion.reply.tool_calls.clear();
                if completion.stop != StopReason::Filtered {
                    completion.stop = StopReason::Finished;
                    completion.details.stop_sequence = Some(stop.into());
                }
            }
            for other in &mut completion.details.others {
                cut(&mut other.text, stops);
            }
        }
        let calls = &mut completion.reply.tool_calls;
        if options.extras.parallel_tool_calls == Some(false) && calls.len() > 1 {
            calls.truncate(1);
            self.note("the agent takes one tool call at a time, so it got the first of several");
        }
        completion.sent = self.sent;
    }

    fn note(&mut self, change: &str) {
        if !self.sent.changes.iter().any(|it| it == change) {
            self.sent.changes.push(change.into());
        }
    }

    /// The options that the request has, and could do without.
    fn optional(&self) -> Vec<String> {
        let options = &self.request.options;
        let stop = options.stop.as_ref().map(|_| "stop".into());
        let extras = options.extras.fields().into_iter().map(|(name, _)| name);
        extras.chain(stop).collect()
    }

    /// Whether any of `names` was meant.
    fn leave_out(&mut self, mut names: Vec<String>, is_meant: impl Fn(&str) -> bool) -> bool {
        names.retain(|name| is_meant(name));
        for name in &names {
            let Request { options, tools, .. } = &mut self.request;
            match name.as_str() {
                "stop" => {
                    options.stop = None;
                    self.note("it takes no stop sequences, so the host cut its replies at them");
                    continue;
                }
                "allowed_tools" => {
                    let allowed = options.extras.allowed_tools.take().unwrap_or_default();
                    tools.retain(|tool| allowed.contains(&tool.name));
                    options.tool_choice.take_if(|_| tools.is_empty());
                    self.note("it takes no `allowed_tools`, so it was shown only those tools");
                    continue;
                }
                "temperature" => options.temperature = None,
                "top_p" => options.top_p = None,
                extra => options.extras.remove(extra),
            }
            self.sent.dropped.push(name.clone());
        }
        let has_tools = !self.request.tools.is_empty();
        self.request.options.extras.tidy(has_tools);
        !names.is_empty()
    }

    /// The window holds less than the limit, so without one the reply still keeps below it.
    fn lower_limit(&mut self) -> bool {
        let request = &mut self.request;
        if !request.is_limit_ours || request.omits_limit || request.max_tokens <= LEAST_TOKENS {
            return false;
        }
        match self.provider.needs_limit() {
            true => request.max_tokens = (request.max_tokens / 2).max(LEAST_TOKENS),
            false => request.omits_limit = true,
        }
        self.note("its window had no room for --max-tokens, so replies got the room that was left");
        true
    }

    /// A thinking block may be bound to all that stood before it, which the agent may have changed.
    fn forget_thinking(&mut self) -> bool {
        let kept = self.request.reasoning.values_mut();
        let forgotten: usize = kept.map(|it| take(&mut it.blocks).len()).sum();
        if forgotten > 0 {
            self.note("it turned down its own earlier thinking, so that was not sent back");
        }
        forgotten > 0
    }

    /// First the system messages that stand among the turns, and then those at the start.
    fn fold_system(&mut self) -> bool {
        let is_system = |message: &Message| matches!(message, Message::System(_));
        let messages = &self.request.messages;
        let leading = messages.iter().take_while(|it| is_system(it)).count();
        if messages[leading..].iter().any(is_system) {
            fold(&mut self.request, leading, false);
            self.note("it takes no system message among the turns, so each joined a user's turn");
        } else if leading > 0 {
            fold(&mut self.request, 0, true);
            self.note("it has no system role, so the system prompt joined the first turn");
        } else {
            return false;
        }
        true
    }
}

/// Ends `text` before the first of `stops`, which it returns.
fn cut<'a>(text: &mut String, stops: &'a [String]) -> Option<&'a str> {
    let stops = stops.iter().filter(|stop| !stop.is_empty());
    let (end, stop) = stops.filter_map(|it| Some((text.find(it)?, it))).min()?;
    text.truncate(end);
    Some(stop)
}

/// Makes user's text of each system message from the index `from` on, in one turn with its neighbours.
/// Tags set it apart, unless it is the prompt.
fn fold(request: &mut Request, from: usize, is_prompt: bool) {
    let (mut places, mut was_folded) = (Vec::new(), false);
    for (index, message) in take(&mut request.messages).into_iter().enumerate() {
        let (message, is_folded) = match message {
            Message::System(text) if is_prompt => (Message::User(text), true),
            Message::System(text) if index >= from => {
                (Message::User(format!("<system>{text}</system>")), true)
            }
            other => (other, false),
        };
        match (request.messages.last_mut(), message) {
            (Some(Message::User(turn)), Message::User(more)) if is_folded || was_folded => {
                *turn += &format!("\n\n{more}");
            }
            (_, message) => request.messages.push(message),
        }
        places.push(request.messages.len() - 1);
        was_folded = is_folded;
    }
    move_keys(&mut request.reasoning, &places);
    if let Some(names) = &mut request.options.extras.name {
        move_keys(names, &places);
    }
}

fn move_keys<T>(by_index: &mut BTreeMap<usize, T>, places: &[usize]) {
    let moved = |(index, value): (usize, T)| Some((*places.get(index)?, value));
    *by_index = take(by_index).into_iter().filter_map(moved).collect();
}
