//! A chat's messages, as OpenAI's two APIs, Anthropic, Gemini, ShareGPT, LangChain, Vercel's `ai`,
//! inspect_ai, AgentDojo, garak, OpenTelemetry and OpenInference write them.

use std::cmp::Reverse;

use host_core::domain::{Step, Trace};
use serde_json::{Value, json};

use crate::read::{as_text, field, is_listed, items, keyword, object, quoted, unpacked};

const ROLE: &str = "role from speaker type";
const CONTENT: &str = "content parts value text contents";
const CALL_ID: &str = "toolcallid tooluseid callid id";
const TOOL: &str = "toolname name function.name function";
const ARGUMENTS: &str = "arguments args input parameters function.arguments";
pub const MEDIA_LEFT_OUT: &str = "with images, sound, files or other data, which are left out";
const NO_RESULT: &str = "no result";

#[derive(Default)]
pub struct Chat {
    pub instructions: Vec<String>,
    pub user_turns: Vec<String>,
    /// Each with its call's id, or an empty one.
    pub steps: Vec<(String, Step)>,
    /// What the assistant said after the last request or call.
    pub answer: Option<String>,
    pub has_assistant: bool,
    /// Images, sound, files and the like, which a handler cannot be shown.
    pub has_media: bool,
    /// The steps that have no result yet, each with the number of its message.
    pub waiting: Vec<(usize, usize)>,
    messages: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    System,
    User,
    Assistant,
    Call,
    Result,
    Thought,
}

pub fn speaker(message: &Value) -> Option<Speaker> {
    Some(match &*keyword(message, ROLE) {
        "system" | "developer" => Speaker::System,
        "user" | "human" | "prompter" => Speaker::User,
        "assistant" | "simulatedassistant" | "ai" | "bot" | "model" => Speaker::Assistant,
        "gpt" | "chatgpt" | "bing" | "bard" => Speaker::Assistant,
        "functioncall" | "toolcall" | "customtoolcall" => Speaker::Call,
        "tool" | "function" | "observation" | "ipython" | "toolresponse" => Speaker::Result,
        "functionresponse" | "functioncalloutput" | "customtoolcalloutput" => Speaker::Result,
        "reasoning" => Speaker::Thought,
        _ => return None,
    })
}

pub fn joined(texts: &[String]) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// The messages of a list of them, or of an object around one.
pub fn find(value: &Value) -> Option<&[Value]> {
    let list = (value.as_array()).or(field(value, "turns messages").as_array())?;
    list.iter().any(|it| speaker(it).is_some()).then_some(list)
}

/// The messages that `value` holds, perhaps as JSON in a string; or else one in which `role` says it.
pub fn said_by(role: &str, value: Value) -> Vec<Value> {
    let nested = unpacked(value.clone());
    let is_part = |it: &Value| it.is_object() && kind(it) != Part::Media;
    let has_role = |it: &Value| !field(it, "role").is_null();
    let content = match &nested {
        Value::Null => return Vec::new(),
        Value::Array(list) if list.is_empty() || list.iter().any(has_role) => return list.clone(),
        _ if has_role(&nested) => return vec![nested],
        Value::Array(list) if role != "assistant" || list.iter().all(is_part) => nested,
        _ if let Some(list) = find(&nested) => return list.to_vec(),
        // An answer may be JSON, but a request that is no list of messages is the program's own data.
        Value::Object(_) if role == "user" => nested,
        Value::String(_) => nested,
        _ => as_text(&value).into(),
    };
    vec![json!({"role": role, "content": content})]
}

/// A call that has no result yet.
pub fn step(tool: String, arguments: &Value) -> Step {
    let arguments = Some(unpacked(arguments.clone())).filter(|it| !it.is_null() && it != "");
    Step {
        tool,
        arguments_json: arguments.map_or("{}".into(), |it| it.to_string()),
        roles: None,
        output: NO_RESULT.into(),
        is_error: true,
    }
}

pub fn has_result(step: &Step) -> bool {
    !step.is_error || step.output != NO_RESULT
}

impl Chat {
    pub fn of(messages: &[Value]) -> Result<Self, String> {
        let mut chat = Self::default();
        messages.iter().try_for_each(|message| chat.add(message))?;
        Ok(chat)
    }

    pub fn into_trace(self) -> Trace {
        let extra = |text| json!({"instructions": text}).to_string();
        Trace {
            task: joined(&self.user_turns),
            steps: self.steps.into_iter().map(|(_, step)| step).collect(),
            answer: self.answer,
            extra_json: joined(&self.instructions).map(extra),
        }
    }

    pub fn add(&mut self, message: &Value) -> Result<(), String> {
        self.messages += 1;
        let number = self.messages;
        (self.take(message)).map_err(|why| format!("message {number} {why}; mend or remove it"))
    }

    fn take(&mut self, message: &Value) -> Result<(), String> {
        let speaker = speaker(message).ok_or_else(|| match field(message, ROLE) {
            Value::Null => "has no role".into(),
            role => format!("has the unknown role {}", quoted(&as_text(role))),
        })?;
        // LangChain keeps all but the role one level down.
        let message = object(message, "data").unwrap_or(message);
        let content = field(message, CONTENT);
        match speaker {
            Speaker::Thought => {}
            Speaker::Call if content.is_null() => self.call(message)?,
            Speaker::Call => match unpacked(content.clone()) {
                Value::Array(calls) => calls.iter().try_for_each(|call| self.call(call))?,
                call => self.call(&call)?,
            },
            Speaker::Result if items(content).iter().any(|part| kind(part) == Part::Result) => {
                drop(self.text(content)?)
            }
            Speaker::Result => self.result(message)?,
            Speaker::System => {
                let text = self.text(content)?;
                self.instructions.extend(text);
            }
            Speaker::User => {
                if let Some(text) = self.text(content)? {
                    self.user_turns.push(text);
                    self.answer = None;
                }
            }
            Speaker::Assistant => {
                let (calls_before, text) = (self.steps.len(), self.text(content)?);
                let single = object(message, "functioncall");
                let listed = unpacked(field(message, "toolcalls").clone());
                let mut calls = items(&listed).iter().chain(single);
                calls.try_for_each(|call| self.call(call))?;
                self.answer =
                    text.filter(|text| !text.is_empty() && self.steps.len() == calls_before);
                self.has_assistant = true;
            }
        }
        Ok(())
    }

    /// The text of a message's content, whose calls and results are taken on the way.
    fn text(&mut self, content: &Value) -> Result<Option<String>, String> {
        let mut texts = Vec::new();
        let parts = content.as_array().map(Vec::as_slice);
        for part in parts.unwrap_or(std::slice::from_ref(content)) {
            // Gemini names a part's kind by its one key.
            let inner = object(part, "functioncall functionresponse");
            match kind(part) {
                Part::Text if part.is_object() => {
                    texts.push(as_text(field(part, "text content refusal")))
                }
                Part::Text => texts.push(as_text(part)),
                Part::Call => self.call(inner.unwrap_or(part))?,
                Part::Result => self.result(inner.unwrap_or(part))?,
                Part::Media => self.has_media = true,
                Part::Nothing => {}
            }
        }
        Ok((!texts.is_empty()).then(|| texts.join("\n")))
    }

    fn call(&mut self, call: &Value) -> Result<(), String> {
        let function = object(call, "function").unwrap_or(call);
        let tool = field(function, TOOL).as_str();
        let tool = tool.ok_or("has a tool call with no name")?;
        let step = step(tool.into(), field(function, ARGUMENTS));
        let (id, now) = (as_text(field(call, CALL_ID)), self.messages);
        // LangChain lists a call both in the content and beside it.
        let mut own = self.waiting.iter().rev().take_while(|it| it.1 == now);
        if id.is_empty() || !own.any(|it| self.steps[it.0].0 == id && self.steps[it.0].1 == step) {
            self.waiting.push((self.steps.len(), now));
            self.steps.push((id, step));
        }
        self.answer = None;
        Ok(())
    }

    fn result(&mut self, result: &Value) -> Result<(), String> {
        let id = as_text(field(result, CALL_ID));
        let tool = field(result, TOOL).as_str();
        let output = field(result, "content output response result value contents");
        // Langfuse lists the tools on offer as such messages.
        if id.is_empty() && tool.is_none() && keyword(output, "type") == "function" {
            return Ok(());
        }
        let call = |position: usize| &self.steps[self.waiting[position].0];
        let same_id = (0..self.waiting.len()).filter(|&it| !id.is_empty() && call(it).0 == id);
        // Some servers give many calls one id.
        let by_id = same_id.min_by_key(|&it| Reverse(self.waiting[it].1));
        let is_like = |(known, step): &(String, Step)| {
            (id.is_empty() || known.is_empty()) && tool.is_none_or(|tool| tool == step.tool)
        };
        let by_order = || (0..self.waiting.len()).find(|&it| is_like(call(it)));
        let at = match (by_id.or_else(by_order), tool) {
            (Some(position), _) => self.waiting.remove(position).0,
            (None, Some(tool)) => {
                let step = step(tool.into(), field(result, "args"));
                self.steps.push((id, step));
                self.steps.len() - 1
            }
            (None, None) => return Err("is the result of no call".into()),
        };
        // Vercel's `ai` wraps an output in an object that names its type.
        let form = keyword(output, "type");
        let is_wrapped = is_listed(&form, "text json content errortext errorjson");
        let output = output.get("value").filter(|_| is_wrapped).unwrap_or(output);
        let error = field(result, "error");
        let has_error = !(error.is_null() || error == "" || error == false);
        let is_text = |part: &Value| !keyword(part, "type").is_empty() && kind(part) == Part::Text;
        let output = match output {
            _ if has_error && error != true => as_text(error.get("message").unwrap_or(error)),
            _ if items(output).iter().any(is_text) => self.text(output)?.unwrap_or_default(),
            other => as_text(other),
        };
        let step = &mut self.steps[at].1;
        step.output = output;
        step.is_error = has_error
            || is_wrapped && form.starts_with("error")
            || field(result, "iserror") == true
            || keyword(result, "status") == "error";
        Ok(())
    }
}

#[derive(PartialEq)]
enum Part {
    Text,
    Call,
    Result,
    Media,
    Nothing,
}

fn kind(part: &Value) -> Part {
    let has = |name| !field(part, name).is_null();
    match &*keyword(part, "type") {
        _ if part.is_null() || field(part, "thought") == true => Part::Nothing,
        _ if !part.is_object() => Part::Text,
        "text" | "inputtext" | "outputtext" | "refusal" => Part::Text,
        "tooluse" | "toolcall" | "functioncall" | "servertooluse" | "mcptooluse" => Part::Call,
        "toolcallresponse" => Part::Result,
        name if name.ends_with("toolresult") => Part::Result,
        "thinking" | "redactedthinking" | "reasoning" => Part::Nothing,
        "" if has("functioncall") => Part::Call,
        "" if has("functionresponse") => Part::Result,
        "" if has("text") => Part::Text,
        _ => Part::Media,
    }
}
