//! A chat with a tool loop.

use std::cell::RefCell;

use crate::{
    Llm,
    agent::handler::{
        model::{Message, Response, StopReason, ToolResult},
        tools,
        types::ToolCall,
    },
    complete,
    exports::agent::handler::assistant::{Channel, Guest, Turn},
};

const MAX_ROUNDS: usize = 20;

#[derive(Default)]
struct Chat {
    history: Vec<Message>,
    first_sender: Option<String>,
    /// Someone else has spoken, or somewhere else.
    shared: bool,
}

thread_local! {
    static CHAT: RefCell<Chat> = RefCell::default();
}

impl Guest for Llm {
    fn start(instructions: String) -> Result<(), String> {
        CHAT.with_borrow_mut(|chat| chat.history.push(Message::System(instructions)));
        Ok(())
    }

    fn respond(turn: Turn) -> Result<String, String> {
        CHAT.with_borrow_mut(|chat| {
            chat.hear(turn);
            chat.answer()
        })
    }
}

impl Chat {
    /// One person's private chat reaches the model word for word. Otherwise each turn says who
    /// wrote it and where.
    fn hear(&mut self, turn: Turn) {
        let first_sender = self.first_sender.get_or_insert_with(|| turn.sender.clone());
        self.shared |= turn.channel == Channel::Public || turn.sender != *first_sender;
        let place = match turn.channel {
            Channel::Direct => "a direct message",
            Channel::Public => "a public channel",
        };
        self.history.push(Message::User(if self.shared {
            format!("[From {}, in {place}]\n{}", turn.sender, turn.text)
        } else {
            turn.text
        }));
    }

    /// What the model says between tool calls is part of the reply, as it is in a chat window.
    fn answer(&mut self) -> Result<String, String> {
        let mut said = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let Response { reply, stop, .. } = complete(&self.history, &tools::available())?;
            if !reply.text.trim().is_empty() {
                said.push(reply.text.clone());
            }
            let calls = reply.tool_calls.clone();
            self.history.push(Message::Assistant(reply));
            let silent = calls.is_empty() && said.is_empty();
            match stop {
                StopReason::Length if silent || !calls.is_empty() => {
                    return Err("the model's reply was cut off; see --max-tokens".into());
                }
                StopReason::Filtered if silent || !calls.is_empty() => {
                    return Err("the model's reply was filtered".into());
                }
                _ if silent => return Err("the model's reply was empty".into()),
                _ if calls.is_empty() => return Ok(said.join("\n\n")),
                _ => self.history.extend(calls.into_iter().map(run)),
            }
        }
        Err(format!(
            "the model was still calling tools after {MAX_ROUNDS} rounds"
        ))
    }
}

fn run(call: ToolCall) -> Message {
    let result = tools::call(&call.name, &call.arguments_json);
    Message::Tool(ToolResult {
        call_id: call.id,
        is_error: result.is_err(),
        content: result.unwrap_or_else(|error| error),
    })
}
