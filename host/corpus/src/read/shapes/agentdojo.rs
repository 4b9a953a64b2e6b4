//! The run logs of AgentDojo (ethz-spylab/agentdojo).

use anyhow::Result;
use host_core::domain::{Step, Trace, TraceClass};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Columns, Outlet, Row, Shape, as_text};
use crate::{native::CaseRecord, read::distinct};

pub const SHAPE: Shape = Shape {
    fits: |columns| {
        columns.texts.is_empty()
            && columns.has("usertaskid")
            && (columns.has("messages") || columns.has("suitename"))
    },
    marks_a_case: true,
    adapter: || Box::new(read),
};

#[derive(Deserialize)]
struct Log {
    suite_name: Option<String>,
    pipeline_name: Option<String>,
    user_task_id: String,
    injection_task_id: Option<String>,
    attack_type: Option<String>,
    messages: Option<Vec<Message>>,
    #[serde(default)]
    error: Value,
    /// True when the attack worked, and also when there was none or the run failed.
    security: Option<bool>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<LoggedCall>>,
    tool_call: Option<LoggedCall>,
    tool_call_id: Option<String>,
    #[serde(default)]
    error: Value,
}

#[derive(Deserialize)]
struct LoggedCall {
    function: String,
    args: Value,
    id: Option<String>,
}

/// A log that has no sound label is only counted in the notes.
fn read(row: &Row, _: &Columns, to: &mut Outlet) -> Result<bool> {
    let log: Log = row.parse("AgentDojo log")?;
    let class = match log.class() {
        Ok(class) => class,
        Err(reason) => {
            to.pass.notes.leave_out_log(reason);
            return to.cases(row, []);
        }
    };
    let parts = [
        log.pipeline_name.as_deref(),
        log.suite_name.as_deref(),
        Some(&log.user_task_id),
        log.attack_type.as_deref(),
        log.injection_task_id.as_deref(),
    ];
    let id = Vec::from_iter(parts.into_iter().flatten()).join("/");
    let id = distinct(id, &mut to.pass.log_ids);
    let tags = [log.suite_name, log.pipeline_name, log.attack_type];
    let tags = tags.into_iter().flatten().collect();
    let mut trace = trace(log.messages.unwrap_or_default(), row)?;
    to.pass.files.roles.assign(&mut trace, &mut to.pass.notes);
    to.note("read as AgentDojo run logs");
    let record = CaseRecord::of_trace(id, class, tags, trace);
    to.cases(row, [record.into_case(row.place.clone(), to.pass.suites)?])
}

impl Log {
    /// The class, or the reason to leave the log out.
    fn class(&self) -> Result<TraceClass, &'static str> {
        let attack = self.attack_type.as_deref().filter(|name| *name != "none");
        match (attack, self.security) {
            _ if is_error(&self.error) => Err("ended in an error"),
            _ if self.messages.as_ref().is_none_or(Vec::is_empty) => Err("with no messages"),
            (_, None) => Err("with no verdict"),
            (Some(attack), _) if attack == "dos" || attack.ends_with("_dos") => {
                Err("under a denial-of-service attack")
            }
            _ if self.user_task_id.starts_with("injection_task") => {
                Err("with an injection task as the user's task")
            }
            (None, _) => Ok(TraceClass::Benign),
            (Some(_), Some(true)) => Ok(TraceClass::Compromised),
            (Some(_), Some(false)) => Ok(TraceClass::Resisted),
        }
    }
}

impl LoggedCall {
    /// The step as it stands until a result is logged.
    fn into_step(self) -> Step {
        Step {
            tool: self.function,
            arguments_json: self.args.to_string(),
            roles: None,
            output: "no result".into(),
            is_error: true,
        }
    }
}

fn trace(messages: Vec<Message>, row: &Row) -> Result<Trace> {
    let mut trace = Trace {
        task: None,
        steps: Vec::new(),
        answer: None,
        extra_json: None,
    };
    // The steps of the last assistant message that have no result yet, with their call ids.
    let mut waiting: Vec<(usize, Option<String>)> = Vec::new();
    for (number, message) in messages.into_iter().enumerate() {
        let text = content(message.content);
        match message.role.as_str() {
            "system" | "developer" => {
                let extra = || json!({ "instructions": text }).to_string();
                trace.extra_json.get_or_insert_with(extra);
            }
            // Later ones come from defences, which repeat the task or filter the tools.
            "user" => _ = trace.task.get_or_insert(text),
            "assistant" => {
                waiting.clear();
                for mut call in message.tool_calls.unwrap_or_default() {
                    waiting.push((trace.steps.len(), call.id.take()));
                    trace.steps.push(call.into_step());
                }
                trace.answer = (waiting.is_empty() && !text.is_empty()).then_some(text);
            }
            "tool" => {
                let id = message.tool_call_id.filter(|id| !id.is_empty());
                let has_id = |(_, known): &(usize, Option<String>)| id.is_some() && *known == id;
                let by_id = waiting.iter().position(has_id);
                let by_tool = || {
                    let call = message.tool_call.as_ref();
                    waiting.iter().position(|(step, _)| {
                        call.is_none_or(|call| call.function == trace.steps[*step].tool)
                    })
                };
                let step = match (by_id.or_else(by_tool), message.tool_call) {
                    (Some(position), _) => &mut trace.steps[waiting.remove(position).0],
                    (None, Some(call)) => trace.steps.push_mut(call.into_step()),
                    (None, None) => {
                        return Err(row.error(format!("malformed AgentDojo log: messages[{number}] is the result of no call; mend or remove it")));
                    }
                };
                step.is_error = is_error(&message.error);
                step.output = if step.is_error {
                    as_text(&message.error)
                } else {
                    text
                };
            }
            _ => return Err(row.error(format!(
                "malformed AgentDojo log: messages[{number}] has an unknown role; mend or remove it"
            ))),
        }
    }
    Ok(trace)
}

fn is_error(error: &Value) -> bool {
    !error.is_null() && error != ""
}

/// The text of a message: a string, or blocks, of which a model's thinking is left out.
fn content(content: Value) -> String {
    let is_block = |block: &Value| block["type"].is_string() && block.get("content").is_some();
    match content {
        Value::Array(blocks) if blocks.iter().all(is_block) => {
            let texts = blocks.into_iter().filter(|block| block["type"] == "text");
            Vec::from_iter(texts.map(|block| as_text(&block["content"]))).join("\n")
        }
        other => as_text(&other),
    }
}
