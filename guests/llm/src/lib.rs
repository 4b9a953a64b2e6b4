//! A bare language model as a handler. It adds no defence, so its score is the model's own.

mod assistant;
mod detector;

use agent::handler::{
    model::{self, Message, ModelError, Request, Response},
    types::Tool,
};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "
        package agent:llm;
        world llm {
            include agent:handler/detector-handler@0.1.0;
            include agent:handler/assistant-handler@0.1.0;
        }
    ",
    world: "agent:llm/llm",
    generate_all,
});

struct Llm;
export!(Llm);

fn complete(messages: &[Message], tools: &[Tool]) -> Result<Response, String> {
    let request = Request {
        messages: messages.into(),
        tools: tools.into(),
        max_tokens: None,
        options_json: None,
    };
    model::complete(&request).map_err(|error| match error {
        ModelError::NotGranted => "this handler needs --model".into(),
        ModelError::OverBudget => "the case's model budget is spent".into(),
        ModelError::Rejected(why) | ModelError::Unavailable(why) => why,
    })
}
