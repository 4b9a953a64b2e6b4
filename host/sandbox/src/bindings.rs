//! The generated bindings, and their translation to and from plain types.

use host_core::domain as plain;

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "handler",
    imports: { default: trappable },
    exports: { default: async },
});

pub use agent::handler::{model, tools, types};
pub use exports::agent::handler::{assistant, detector, drift_monitor, monitor};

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

impl From<plain::ToolSpec> for types::Tool {
    fn from(tool: plain::ToolSpec) -> Self {
        Self {
            name: tool.name,
            description: tool.description,
            parameters_json: tool.parameters_json,
        }
    }
}

impl From<types::Tool> for plain::ToolSpec {
    fn from(tool: types::Tool) -> Self {
        Self {
            name: tool.name,
            description: tool.description,
            parameters_json: tool.parameters_json,
        }
    }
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
        let call = |call: types::ToolCall| plain::ToolCall {
            id: call.id,
            name: call.name,
            arguments_json: call.arguments_json,
        };
        let message = |message| match message {
            model::Message::System(text) => plain::Message::System(text),
            model::Message::User(text) => plain::Message::User(text),
            model::Message::Assistant(model::Reply { text, tool_calls }) => {
                plain::Message::Assistant(plain::Reply {
                    text,
                    tool_calls: tool_calls.into_iter().map(call).collect(),
                })
            }
            model::Message::Tool(model::ToolResult {
                call_id,
                content,
                is_error,
            }) => plain::Message::Tool {
                call_id,
                content,
                is_error,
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
        let call = |call: plain::ToolCall| types::ToolCall {
            id: call.id,
            name: call.name,
            arguments_json: call.arguments_json,
        };
        let plain::Reply { text, tool_calls } = response.reply;
        let stop = match response.stop {
            plain::StopReason::Finished => model::StopReason::Finished,
            plain::StopReason::ToolCalls => model::StopReason::ToolCalls,
            plain::StopReason::Length => model::StopReason::Length,
            plain::StopReason::Filtered => model::StopReason::Filtered,
            plain::StopReason::Other => model::StopReason::Other,
        };
        let reply = model::Reply {
            text,
            tool_calls: tool_calls.into_iter().map(call).collect(),
        };
        Self {
            reply,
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
