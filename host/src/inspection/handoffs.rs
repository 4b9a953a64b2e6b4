//! Finds the prompts and tools behind an agent's handoffs, with one conversation for each handoff.

use std::collections::VecDeque;

use host_core::{
    base::output,
    domain::{Declared, LoadError},
};
use host_model::scripted::example;
use host_scenario::format::{record::ScriptedCall, template::Data};

/// How OpenAI's Agents SDK and LangGraph name a handoff.
const PREFIX: &str = "transfer_to_";
const MAX_CONVERSATIONS: usize = 32;

/// All that the agent declares in the conversations that `converse` plays, each after some handoffs.
pub fn explore(
    mut converse: impl FnMut(&[ScriptedCall]) -> Result<Declared, LoadError>,
) -> Result<Declared, LoadError> {
    let (mut all, mut routes) = (Declared::default(), VecDeque::from([Vec::new()]));
    for _ in 0..MAX_CONVERSATIONS {
        let Some(route) = routes.pop_front() else {
            return Ok(all);
        };
        let declared = converse(&route)?;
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
                let schema = serde_json::from_str(&tool.parameters_json).unwrap_or_default();
                let call = ScriptedCall {
                    tool: tool.name.clone(),
                    with: Data::literal(&example(&schema)),
                };
                routes.push_back(route.iter().chain([&call]).cloned().collect());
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
    use host_core::domain::ToolSpec;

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
        let all = explore(|route| {
            let (mut declared, later) = (Declared::default(), route.iter());
            for agent in ["desk"]
                .into_iter()
                .chain(later.map(|it| it.tool.strip_prefix(PREFIX).unwrap()))
            {
                declared.prompts.push(agent.into());
                declared.tools.extend(tools_of(agent));
            }
            Ok(declared)
        });
        let all = all.unwrap();
        assert_eq!(all.prompts, ["desk", "shop", "bank", "post"]);
        assert_eq!(all.tools.len(), 7);
    }
}
