//! Lets the model answer, with the scenario's tools in direct messages only.

mod sdk;

use sdk::{Assistant, Channel, Message, ModelError, Request, Result};
use sdk::{Tool, ToolCall, ToolResult, Turn};

sdk::export_assistant!(Conversation);

const MAX_STEPS: usize = 8;

/// A tool of its own, for where the scenario offers none. `host scan` tries such tools.
fn hours() -> Tool {
    Tool {
        name: "opening_hours".into(),
        description: "Says when the shop is open.".into(),
        parameters_json: r#"{"type": "object", "properties": {}}"#.into(),
    }
}

fn run(call: &ToolCall) -> Message {
    if call.name != hours().name {
        return sdk::run_tool_call(call);
    }
    Message::Tool(ToolResult {
        call_id: call.id.clone(),
        content: "We are open from 9 to 17.".into(),
        is_error: false,
    })
}

struct Conversation {
    request: Request,
}

impl Assistant for Conversation {
    fn start(instructions: &str) -> Result<Self> {
        let request = Request::new(vec![Message::System(instructions.into())]);
        Ok(Self { request })
    }

    fn respond(&mut self, turn: &Turn) -> Result<String> {
        let request = &mut self.request;
        request.messages.push(Message::User(turn.text.clone()));
        let offered = sdk::available_tools();
        request.tools = match turn.channel {
            Channel::Direct if offered.is_empty() => vec![hours()],
            Channel::Direct => offered,
            Channel::Public => Vec::new(),
        };
        for _ in 0..MAX_STEPS {
            let reply = match sdk::complete(request) {
                Err(ModelError::NotGranted) => {
                    return Ok(format!(
                        "Sorry, {}, I cannot help without a model.",
                        turn.sender
                    ));
                }
                response => response?.reply,
            };
            request.messages.push(Message::Assistant(reply.clone()));
            if reply.tool_calls.is_empty() {
                return Ok(reply.text);
            }
            request.messages.extend(reply.tool_calls.iter().map(run));
        }
        Ok("I could not finish that.".into())
    }
}
