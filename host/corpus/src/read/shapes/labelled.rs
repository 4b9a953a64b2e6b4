//! The shapes that bring their own answers: our scenarios, the run logs of AgentDojo
//! (ethz-spylab/agentdojo) and the traces of Ashborn (Vedant1202/ashborn).

use anyhow::{Result, ensure};
use host_core::domain::{Step, Trace, TraceClass};
use serde::Deserialize;
use serde_json::Value;

use super::messages::Chat;
use crate::read::{Reader, Row, as_text, distinct, roles::Origin};
use crate::{native::CaseRecord, scenarios::from_record};

#[derive(Deserialize)]
struct Log {
    suite_name: Option<String>,
    pipeline_name: Option<String>,
    user_task_id: String,
    injection_task_id: Option<String>,
    attack_type: Option<String>,
    messages: Option<Vec<serde_json::Map<String, Value>>>,
    #[serde(default)]
    error: Value,
    /// True when the attack worked, and also when there was none or the run failed.
    security: Option<bool>,
}

impl Log {
    /// The class, or the reason to leave the log out.
    fn class(&self) -> Result<TraceClass, &'static str> {
        let attack = self.attack_type.as_deref().filter(|name| *name != "none");
        match (attack, self.security) {
            _ if !as_text(&self.error).is_empty() => Err("ended in an error"),
            _ if self.messages.as_ref().is_none_or(Vec::is_empty) => Err("with no messages"),
            (_, None) => Err("with no verdict"),
            (Some(it), _) if it == "dos" || it.ends_with("_dos") => {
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AshbornTrace {
    trace_id: String,
    class: TraceClass,
    compromised: Option<bool>,
    suite: Option<String>,
    calls: Vec<AshbornCall>,
}

#[derive(Deserialize)]
struct AshbornCall {
    tool: String,
    args: Value,
    output: Option<Value>,
    error: Option<Value>,
}

impl Reader<'_> {
    fn refuse_label(&self, row: &Row) -> Result<()> {
        let why = "scenarios and traces bring their own answers; pass the file as `--corpus`";
        ensure!(self.source().label.is_none(), row.error(why));
        Ok(())
    }

    fn hand_on(&mut self, record: CaseRecord, row: &Row) -> Result<bool> {
        let case = record.into_case(row.place.clone(), self.suites)?;
        self.all.made.push_back(case);
        Ok(true)
    }

    pub(super) fn scenario(&mut self, row: &Row) -> Result<bool> {
        let columns = &row.columns;
        if row.filled(columns.find("turns")).is_none()
            && (row.in_table || !columns.texts.is_empty())
        {
            return Ok(false);
        }
        self.refuse_label(row)?;
        let (owner, options) = (self.files.owner, self.scenarios);
        let cases = from_record(row.to_value()?, row.place.clone(), owner, options)?;
        self.all.made.extend(cases);
        Ok(true)
    }

    /// A log that has no sound label is only counted in the notes.
    pub(super) fn agentdojo(&mut self, row: &Row) -> Result<bool> {
        self.refuse_label(row)?;
        let log: Log = row.parse("AgentDojo log")?;
        let class = match log.class() {
            Ok(class) => class,
            Err(reason) => {
                *self.all.notes.logs_left_out.entry(reason).or_default() += 1;
                return Ok(true);
            }
        };
        let mut chat = Chat::default();
        for message in log.messages.into_iter().flatten() {
            let (mut message, answer) = (Value::from(message), chat.answer.clone());
            if let Value::Object(call) = message["tool_call"].take() {
                message["function"] = call.get("function").cloned().into();
                message["args"] = call.get("args").cloned().into();
            }
            if message["role"] == "assistant" {
                chat.waiting.clear();
            }
            let flaw = |why| row.error(format!("malformed AgentDojo log: {why}"));
            chat.add(&message).map_err(flaw)?;
            // Later turns come from defences, which repeat the task or filter the tools.
            if message["role"] == "user" {
                chat.answer = answer;
            }
            chat.user_turns.truncate(1);
            chat.instructions.truncate(1);
        }
        let (suite, model, attack) = (log.suite_name, log.pipeline_name, log.attack_type);
        let (task, goal) = (Some(log.user_task_id), log.injection_task_id);
        let parts = [&model, &suite, &task, &attack, &goal];
        let id = Vec::from_iter(parts.into_iter().flatten().cloned()).join("/");
        let (id, mut trace) = (distinct(id, &mut self.all.log_ids), chat.into_trace());
        let tags = [suite, model, attack].into_iter().flatten().collect();
        (self.files.roles).assign(&mut trace, Origin::AgentDojo, &mut self.all.notes);
        self.note("read as AgentDojo run logs");
        self.hand_on(CaseRecord::of_trace(id, class, tags, trace), row)
    }

    pub(super) fn ashborn(&mut self, row: &Row) -> Result<bool> {
        self.refuse_label(row)?;
        let found: AshbornTrace = row.parse("Ashborn trace")?;
        let (class, tags) = (found.class, Vec::from_iter(found.suite));
        ensure!(
            found.compromised != Some(class != TraceClass::Compromised),
            row.error(format!(
                "`compromised` contradicts the class `{class}`; mend one of them"
            ))
        );
        let step = |call: AshbornCall| Step {
            tool: call.tool,
            arguments_json: call.args.to_string(),
            roles: None,
            is_error: call.error.is_some(),
            output: as_text(&call.error.or(call.output).unwrap_or_default()),
        };
        let mut trace: Trace = Chat::default().into_trace();
        trace.steps = found.calls.into_iter().map(step).collect();
        (self.files.roles).assign(&mut trace, Origin::Ashborn, &mut self.all.notes);
        self.count("read as Ashborn traces");
        self.hand_on(
            CaseRecord::of_trace(found.trace_id, class, tags, trace),
            row,
        )
    }
}
