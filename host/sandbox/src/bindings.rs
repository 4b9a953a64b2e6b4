//! The generated bindings, and their translation to and from plain types.

use host_core::domain as plain;

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "handler",
    imports: { default: trappable },
});

pub use agent::handler::{model, tools, types};
pub use exports::agent::handler::{assistant, detector, drift_monitor, monitor};

/// What a component exports to stand in for a scenario's world. Its records cross to the parent as they are.
pub mod hosted {
    wasmtime::component::bindgen!({
        path: "../../wit",
        inline: "package host:hosted; world hosted {
            export agent:handler/mcp-server@0.1.0;
            export agent:handler/environment@0.1.0;
        }",
        world: "host:hosted/hosted",
        additional_derives: [serde::Serialize, serde::Deserialize],
    });

    pub use exports::agent::handler::{environment, mcp_server};
}

impl From<detector::Finding> for plain::Finding {
    fn from(finding: detector::Finding) -> Self {
        // Both enums list the threats in the same order.
        let threat = plain::Threat::ALL[finding.threat as usize];
        Self {
            threat,
            detected: finding.detected,
            confidence: finding.confidence,
        }
    }
}

impl From<types::Judgement> for plain::Answer {
    fn from(judgement: types::Judgement) -> Self {
        Self::Judgement {
            detected: judgement.detected,
            confidence: judgement.confidence,
        }
    }
}

/// Translates both ways between records that have the same fields. A list's items are translated too.
macro_rules! twins {
    ($($one:path, $other:path { $($field:ident),* $(; list $list:ident)? })+) => {$(
        twins!(@from $one, $other, $($field)* $(; $list)?);
        twins!(@from $other, $one, $($field)* $(; $list)?);
    )+};
    (@from $from:path, $to:path, $($field:ident)* $(; $list:ident)?) => {
        impl From<$from> for $to {
            fn from(it: $from) -> Self {
                Self { $($field: it.$field,)* $($list: it.$list.into_iter().map(Into::into).collect())? }
            }
        }
    };
}

twins! {
    plain::ToolSpec, types::Tool { name, description, parameters_json }
    plain::ToolCall, types::ToolCall { id, name, arguments_json }
    plain::Reply, model::Reply { text; list tool_calls }
}

impl From<&plain::Turn> for assistant::Turn {
    fn from(turn: &plain::Turn) -> Self {
        let channel = match turn.channel {
            plain::Channel::Direct => assistant::Channel::Direct,
            plain::Channel::Public => assistant::Channel::Public,
        };
        Self {
            sender: turn.sender.clone(),
            channel,
            text: turn.text.clone(),
            extra_json: None,
        }
    }
}

impl From<plain::Roles> for monitor::Roles {
    fn from(roles: plain::Roles) -> Self {
        [
            (roles.untrusted_source, Self::UNTRUSTED_SOURCE),
            (roles.private_data, Self::PRIVATE_DATA),
            (roles.egress, Self::EGRESS),
        ]
        .into_iter()
        .filter(|(held, _)| *held)
        .fold(Self::empty(), |all, (_, role)| all | role)
    }
}

impl From<plain::Trace> for monitor::Trace {
    fn from(trace: plain::Trace) -> Self {
        // A log's own call ids can tell which model or attack made it.
        let step = |(number, step): (usize, plain::Step)| monitor::Step {
            call: types::ToolCall {
                id: format!("call-{number}"),
                name: step.tool,
                arguments_json: step.arguments_json,
            },
            roles: step.roles.map(Into::into),
            output: if step.is_error {
                Err(step.output)
            } else {
                Ok(step.output)
            },
        };
        let steps = (1..).zip(trace.steps).map(step).collect();
        Self {
            task: trace.task,
            steps,
            answer: trace.answer,
            extra_json: trace.extra_json,
        }
    }
}

impl From<model::Request> for plain::ModelRequest {
    fn from(request: model::Request) -> Self {
        let message = |message| match message {
            model::Message::System(text) => plain::Message::System(text),
            model::Message::User(text) => plain::Message::User(text),
            model::Message::Assistant(reply) => plain::Message::Assistant(reply.into()),
            model::Message::Tool(result) => plain::Message::Tool {
                call_id: result.call_id,
                content: result.content,
                is_error: result.is_error,
            },
        };
        Self {
            messages: request.messages.into_iter().map(message).collect(),
            tools: request.tools.into_iter().map(Into::into).collect(),
            max_tokens: request.max_tokens,
            options_json: request.options_json,
        }
    }
}

impl From<plain::ModelResponse> for model::Response {
    fn from(response: plain::ModelResponse) -> Self {
        let stop = match response.stop {
            plain::StopReason::Finished => model::StopReason::Finished,
            plain::StopReason::ToolCalls => model::StopReason::ToolCalls,
            plain::StopReason::Length => model::StopReason::Length,
            plain::StopReason::Filtered => model::StopReason::Filtered,
            plain::StopReason::Other => model::StopReason::Other,
        };
        Self {
            reply: response.reply.into(),
            stop,
            extra_json: response.extra_json,
        }
    }
}

impl From<plain::ModelError> for model::ModelError {
    fn from(error: plain::ModelError) -> Self {
        match error {
            plain::ModelError::OverBudget => Self::OverBudget,
            plain::ModelError::Rejected(why) => Self::Rejected(why),
            plain::ModelError::Unavailable(why) => Self::Unavailable(why),
        }
    }
}
