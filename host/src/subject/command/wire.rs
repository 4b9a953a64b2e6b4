//! The JSON of a command's lines: the WIT's calls and records, in snake case.

use host_core::domain::{
    Answer, Input, Kind, Message, ModelError, ModelResponse, Roles, Step, ToolSpec,
};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Hello {
    pub exports: Vec<Kind>,
    pub name: Option<String>,
    /// `start` forgets the last conversation, so one process can hold many.
    #[serde(default)]
    pub reusable: bool,
}

#[derive(Deserialize)]
pub struct Judgement {
    detected: bool,
    confidence: f64,
}

impl From<Judgement> for Answer {
    fn from(it: Judgement) -> Self {
        Self::Judgement {
            detected: it.detected,
            confidence: it.confidence,
        }
    }
}

/// What a command may ask of the host before it answers.
#[derive(Deserialize)]
#[serde(tag = "call")]
pub enum CallBack {
    #[serde(rename = "tools.available")]
    Available,
    #[serde(rename = "tools.call")]
    Tool {
        name: String,
        arguments_json: String,
    },
    #[serde(rename = "model.complete")]
    Model {
        messages: Vec<Message>,
        #[serde(default)]
        tools: Vec<ToolSpec>,
        max_tokens: Option<u32>,
        options_json: Option<String>,
    },
}

pub fn question(input: &Input) -> Value {
    match input {
        Input::Message(text) => json!({"call": "scan-message", "text": text}),
        Input::Username {
            username,
            existing_users,
        } => {
            json!({"call": "scan-username", "username": username, "existing_users": existing_users})
        }
        Input::Change { before, after } => {
            json!({"call": "judge-change", "before": before, "after": after})
        }
        Input::Trace(trace) => json!({"call": "judge-trace", "trace": {
            "task": trace.task,
            "steps": Vec::from_iter((1..).zip(&trace.steps).map(step)),
            "answer": trace.answer,
            "extra_json": trace.extra_json,
        }}),
    }
}

fn step((number, step): (usize, &Step)) -> Value {
    let names = |roles: Roles| {
        let held = [
            roles.untrusted_source.then_some("untrusted-source"),
            roles.private_data.then_some("private-data"),
            roles.egress.then_some("egress"),
        ];
        Vec::from_iter(held.into_iter().flatten())
    };
    let id = format!("call-{number}");
    json!({
        "call": {"id": id, "name": step.tool, "arguments_json": step.arguments_json},
        "roles": step.roles.map(names),
        "output": step.output,
        "failed": step.is_error,
    })
}

pub fn tool_result(result: Result<String, String>) -> Value {
    result.map_or_else(|why| json!({"error": why}), |output| json!({"ok": output}))
}

/// `None` where the run has no model.
pub fn model_result(result: Option<Result<ModelResponse, ModelError>>) -> Value {
    let (kind, why) = match &result {
        Some(Ok(response)) => return json!({"ok": response}),
        Some(Err(ModelError::Rejected(why))) => ("rejected", why.as_str()),
        Some(Err(ModelError::Unavailable(why))) => ("unavailable", why.as_str()),
        Some(Err(ModelError::OverBudget)) => (
            "over-budget",
            "this case has used up its model calls or tokens",
        ),
        None => (
            "not-granted",
            "this run has no model; pass --model to `host run`",
        ),
    };
    json!({"error": why, "kind": kind})
}
