//! Lets the model answer, with the scenario's tools in direct messages only.

mod sdk;

use sdk::{Assistant, Channel, Message, ModelError, Request, Result, Turn};

sdk::export_assistant!(Conversation);

const MAX_STEPS: usize = 8;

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
        request.tools = match turn.channel {
            Channel::Direct => sdk::available_tools(),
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
            request
                .messages
                .extend(reply.tool_calls.iter().map(sdk::run_tool_call));
        }
        Ok("I could not finish that.".into())
    }
}
