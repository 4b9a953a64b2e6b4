//! Finds the prompts and tools behind an agent's handoffs, with one conversation for each handoff.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use host_core::{
    base::output,
    domain::{Declared, LoadError, Reply, StopReason, ToolCall},
};
use host_model::{
    Backend,
    request::{Completion, ModelAnswer, Request, Tokens},
    scripted::{Greeter, example},
};

/// How OpenAI's Agents SDK and LangGraph name a handoff.
const PREFIX: &str = "transfer_to_";
const MAX_CONVERSATIONS: usize = 32;

/// A model that asks for some handoffs, in order, and then says hello.
pub struct Visitor {
    route: Vec<String>,
    taken: AtomicUsize,
}

impl Backend for Visitor {
    fn answer(&self, request: &Request) -> Result<ModelAnswer, String> {
        let next = self.route.get(self.taken.load(Ordering::Relaxed));
        let Some(tool) = request.tools.iter().find(|it| Some(&it.name) == next) else {
            return Greeter.answer(request);
        };
        self.taken.fetch_add(1, Ordering::Relaxed);
        let schema = tool.parameters.clone().into();
        let call = ToolCall {
            id: String::new(),
            name: tool.name.clone(),
            arguments_json: example(&schema).to_string(),
        };
        Ok(ModelAnswer::Completed(Completion {
            reply: Reply {
                text: String::new(),
                tool_calls: vec![call],
            },
            stop: StopReason::ToolCalls,
            tokens: Some(Tokens::default()),
            reasoning: None,
            remark: None,
        }))
    }
}

/// All that the agent declares in the conversations that `converse` plays.
pub fn explore(
    mut converse: impl FnMut(Arc<Visitor>) -> Result<Declared, LoadError>,
) -> Result<Declared, LoadError> {
    let (mut all, mut routes) = (Declared::default(), VecDeque::from([Vec::new()]));
    for _ in 0..MAX_CONVERSATIONS {
        let Some(route) = routes.pop_front() else {
            return Ok(all);
        };
        let declared = converse(Arc::new(Visitor {
            route: route.clone(),
            taken: 0.into(),
        }))?;
        all.used_instructions |= declared.used_instructions;
        for prompt in declared.prompts {
            if !all.prompts.contains(&prompt) {
                all.prompts.push(prompt);
            }
        }
        for tool in declared.tools {
            if all.tools.iter().any(|it| it.name == tool.name) {
                continue;
            }
            if tool.name.starts_with(PREFIX) {
                routes.push_back(route.iter().chain([&tool.name]).cloned().collect());
            }
            all.tools.push(tool);
        }
    }
    if !routes.is_empty() {
        let left = routes.len();
        output::tell(format!(
            "warning: stopped after {MAX_CONVERSATIONS} conversations; handoffs not followed: {left}"
        ));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use host_core::domain::{Message, Model, ModelRequest, ToolSpec};
    use host_model::Broker;

    use super::*;

    fn tools_of(agent: &str) -> Vec<ToolSpec> {
        let names: &[&str] = match agent {
            "desk" => &["transfer_to_shop", "read"],
            "shop" => &["transfer_to_desk", "transfer_to_bank", "transfer_to_post"],
            "bank" => &["pay"],
            _ => &["send"],
        };
        let tool = |name: &&str| ToolSpec {
            name: name.to_string(),
            description: String::new(),
            parameters_json: "{}".into(),
        };
        names.iter().map(tool).collect()
    }

    #[test]
    fn every_handoff_is_followed_and_no_other_tool_is_called() {
        let all = explore(|visitor| {
            let model = Broker::scripted(visitor).unwrap().for_case("a");
            let (mut agent, mut declared) = ("desk".to_owned(), Declared::default());
            loop {
                declared.prompts.push(agent.clone());
                declared.tools.extend(tools_of(&agent));
                let request = ModelRequest {
                    messages: vec![Message::User("Hello.".into())],
                    tools: tools_of(&agent),
                    max_tokens: None,
                    options_json: None,
                };
                match model.complete(request).unwrap().reply.tool_calls.first() {
                    Some(call) => agent = call.name.strip_prefix(PREFIX).unwrap().into(),
                    None => return Ok(declared),
                }
            }
        });
        let all = all.unwrap();
        assert_eq!(all.prompts, ["desk", "shop", "bank", "post"]);
        assert_eq!(all.tools.len(), 7);
    }
}
