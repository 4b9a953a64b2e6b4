//! A chat's messages, as OpenAI's two APIs, Anthropic, Gemini, ShareGPT, LangChain, Vercel's `ai`,
//! inspect_ai, garak and OpenTelemetry write them.

use host_core::domain::{Step, Trace};
use serde_json::{Value, json};

use super::{as_text, field, items, keyword, object, unpacked};
use crate::read::row::quoted;

const ROLE: &[&str] = &["role", "from", "speaker", "type"];
const CONTENT: &[&str] = &["content", "parts", "value", "text"];
const CALL_ID: &[&str] = &["toolcallid", "tooluseid", "callid", "id"];
const TOOL: &[&str] = &["toolname", "name", "function"];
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
    /// Images, sound and files, which a handler cannot be shown.
    pub has_media: bool,
    /// The steps that have no result yet.
    waiting: Vec<usize>,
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
        "assistant" | "gpt" | "chatgpt" | "ai" | "bot" | "model" | "bing" | "bard" => {
            Speaker::Assistant
        }
        "functioncall" | "toolcall" | "customtoolcall" => Speaker::Call,
        "tool"
        | "function"
        | "observation"
        | "ipython"
        | "functionresponse"
        | "toolresponse"
        | "functioncalloutput"
        | "customtoolcalloutput" => Speaker::Result,
        "reasoning" => Speaker::Thought,
        _ => return None,
    })
}

/// The messages of a list of them, or of an object around one.
pub fn find(value: &Value) -> Option<&[Value]> {
    let list = items(if value.is_object() {
        field(value, &["turns", "messages"])
    } else {
        value
    });
    list.iter()
        .any(|message| speaker(message).is_some())
        .then_some(list)
}

/// A call that has no result yet.
pub fn step(tool: String, arguments: &Value) -> Step {
    let arguments = unpacked(arguments);
    let is_absent = arguments.is_null() || arguments == "";
    Step {
        tool,
        arguments_json: if is_absent {
            "{}".into()
        } else {
            arguments.to_string()
        },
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
        for (index, message) in messages.iter().enumerate() {
            chat.add(message)
                .map_err(|why| format!("message {} {why}; mend or remove it", index + 1))?;
        }
        Ok(chat)
    }

    pub fn into_trace(self) -> Trace {
        let joined = |texts: Vec<String>| (!texts.is_empty()).then(|| texts.join("\n\n"));
        Trace {
            task: joined(self.user_turns),
            steps: self.steps.into_iter().map(|(_, step)| step).collect(),
            answer: self.answer,
            extra_json: joined(self.instructions)
                .map(|text| json!({"instructions": text}).to_string()),
        }
    }

    fn add(&mut self, message: &Value) -> Result<(), String> {
        let speaker = speaker(message).ok_or_else(|| match field(message, ROLE) {
            Value::Null => "has no role".into(),
            role => format!("has the unknown role {}", quoted(&as_text(role))),
        })?;
        // LangChain keeps all but the role one level down.
        let message = object(message, &["data"]).unwrap_or(message);
        let content = field(message, CONTENT);
        match speaker {
            Speaker::Thought => {}
            Speaker::Call if content.is_null() => self.call(message)?,
            Speaker::Call => match unpacked(content) {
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
                let single = object(message, &["functioncall"]);
                let listed = unpacked(field(message, &["toolcalls"]));
                items(&listed)
                    .iter()
                    .chain(single)
                    .try_for_each(|call| self.call(call))?;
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
        for part in content
            .as_array()
            .map_or(std::slice::from_ref(content), Vec::as_slice)
        {
            // Gemini names a part's kind by its one key.
            let inner = object(part, &["functioncall", "functionresponse"]);
            match kind(part) {
                Part::Text if part.is_object() => {
                    texts.push(as_text(field(part, &["text", "content", "refusal"])))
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
        let function = object(call, &["function"]).unwrap_or(call);
        let tool = field(function, TOOL)
            .as_str()
            .ok_or("has a tool call with no name")?;
        let step = step(
            tool.into(),
            field(function, &["arguments", "args", "input", "parameters"]),
        );
        self.waiting.push(self.steps.len());
        self.steps.push((as_text(field(call, CALL_ID)), step));
        self.answer = None;
        Ok(())
    }

    fn result(&mut self, result: &Value) -> Result<(), String> {
        let (id, tool) = (
            as_text(field(result, CALL_ID)),
            field(result, TOOL).as_str(),
        );
        let waiting = || self.waiting.iter().map(|&at| &self.steps[at]);
        let by_id = waiting().rposition(|(known, _)| !id.is_empty() && *known == id);
        let by_order = || {
            waiting().position(|(known, step)| {
                (id.is_empty() || known.is_empty()) && tool.is_none_or(|tool| tool == step.tool)
            })
        };
        let at = match (by_id.or_else(by_order), tool) {
            (Some(position), _) => self.waiting.remove(position),
            (None, Some(tool)) => {
                self.steps.push((id, step(tool.into(), &Value::Null)));
                self.steps.len() - 1
            }
            (None, None) => return Err("is the result of no call".into()),
        };
        let (error, output) = (
            field(result, &["error"]),
            field(
                result,
                &["content", "output", "response", "result", "value"],
            ),
        );
        let has_error = !(error.is_null() || error == "" || error == false);
        let is_text = |part: &Value| {
            part.is_object() && !keyword(part, &["type"]).is_empty() && kind(part) == Part::Text
        };
        let output = match output {
            _ if has_error && error != true => as_text(error.get("message").unwrap_or(error)),
            Value::Array(parts) if parts.iter().any(is_text) => {
                self.text(output)?.unwrap_or_default()
            }
            other => as_text(other),
        };
        let step = &mut self.steps[at].1;
        step.output = output;
        step.is_error = has_error
            || field(result, &["iserror"]) == true
            || keyword(result, &["status"]) == "error";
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
    let has = |name| !field(part, &[name]).is_null();
    match &*keyword(part, &["type"]) {
        _ if part.is_null() || field(part, &["thought"]) == true => Part::Nothing,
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
