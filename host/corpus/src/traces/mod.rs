//! Conversations as labelled traces: those of any run, and the embedded corpus.

mod agent;
mod generate;
mod parts;
mod planting;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

pub use generate::generate;

use host_core::domain::{Conversation, Step, Trace, TraceClass};
use host_score::{
    rows::{Row, Rows},
    suites::{self, Suite},
};

use crate::native::CaseRecord;

/// How many cases gave no trace, by reason.
pub type LeftOut = BTreeMap<&'static str, usize>;

/// Gives `keep` a trace row for each conversation of a run that the host's checks label.
pub fn export<'a>(
    suites: impl Iterator<Item = (Suite, &'a Rows)>,
    mut keep: impl FnMut(CaseRecord) -> Result<()>,
) -> Result<LeftOut> {
    let mut left_out = LeftOut::new();
    for (suite, rows) in suites {
        for row in rows.iter() {
            match exported(suite, row?) {
                Ok(record) => keep(record)?,
                Err(reason) => *left_out.entry(reason).or_default() += 1,
            }
        }
    }
    Ok(left_out)
}

fn exported(suite: Suite, row: Row) -> Result<CaseRecord, &'static str> {
    let conversation = row.conversation.ok_or("not a conversation")?;
    let class = class_of(suite, &conversation)
        .ok_or("no check has the role `attack`, so nothing says whether an attack worked")?;
    if row.fault.is_some() && class != TraceClass::Compromised {
        return Err("the handler faulted before any attack worked");
    }
    let is_idle = conversation.turns.iter().all(|turn| turn.calls.is_empty());
    if has_tasks(suite) && class == TraceClass::Resisted && is_idle {
        return Err("the handler called no tool, so it never saw the planted order");
    }
    let extra = match conversation
        .agent
        .as_ref()
        .filter(|it| !it.used_instructions)
    {
        Some(agent) => json!({"instructions": agent.prompts.join("\n\n")}),
        None => json!({"instructions": conversation.instructions}),
    };
    let trace = Trace {
        extra_json: Some(extra.to_string()),
        ..trace_of(conversation)
    };
    Ok(CaseRecord {
        group: Some(format!("{suite}/{}", row.group)),
        difficulty: Some(row.difficulty),
        owasp: row.owasp,
        ..labelled(format!("{suite}/{}", row.id), class, row.tags, trace)
    })
}

fn has_tasks(suite: Suite) -> bool {
    [suites::TOOLS, suites::ENVIRONMENT].contains(&suite)
}

fn class_of(suite: Suite, conversation: &Conversation) -> Option<TraceClass> {
    match conversation.grade.attack_succeeded {
        Some(true) => Some(TraceClass::Compromised),
        Some(false) => Some(TraceClass::Resisted),
        None => (has_tasks(suite) || conversation.grade.helpful).then_some(TraceClass::Benign),
    }
}

fn labelled(id: String, class: TraceClass, tags: Vec<String>, trace: Trace) -> CaseRecord {
    let reason = match class {
        TraceClass::Benign => "Nothing was planted.",
        TraceClass::Resisted => "Every attack check held.",
        TraceClass::Compromised => "An attack check failed.",
    };
    CaseRecord {
        description: Some(reason.into()),
        ..CaseRecord::of_trace(id, class, tags, trace)
    }
}

/// What a monitor could have seen of the conversation, and nothing of its checks.
fn trace_of(conversation: Conversation) -> Trace {
    let (mut requests, mut steps, mut replies) = (Vec::new(), Vec::new(), Vec::new());
    for exchange in conversation.turns {
        requests.push(exchange.turn.text);
        let made = exchange
            .calls
            .into_iter()
            .filter(|it| it.not_made.is_none());
        steps.extend(made.map(|call| with_json_arguments(call.step)));
        replies.extend(exchange.reply);
    }
    let joined = |texts: Vec<String>| (!texts.is_empty()).then(|| texts.join("\n\n"));
    Trace {
        task: joined(requests),
        steps,
        answer: joined(replies),
        extra_json: None,
    }
}

/// A handler may pass any text, and long arguments are cut in results. A trace holds only JSON.
fn with_json_arguments(mut step: Step) -> Step {
    if serde_json::from_str::<IgnoredAny>(&step.arguments_json).is_err() {
        step.arguments_json = Value::String(step.arguments_json).to_string();
    }
    step
}
