//! `host inspect --tools`: what an assistant tells the model when a user says hello.

use std::sync::Arc;

use anyhow::anyhow;
use host_core::{
    base::text::mask_granted,
    domain::{Declared, Kind, LoadError, Stop, ToolSpec},
};
use host_model::{Broker, scripted::Greeter};
use host_results::report::outline::{Block, Outline};
use host_sandbox::worker::{Conditions, LoadedGuest, Wasm};
use host_scenario::{
    Engine, LiveAssistant, Options, Rules, Scenario,
    format::{
        record::{ScenarioRecord, ScriptedCall, TurnRecord},
        template::Text,
    },
    worlds::Offer,
};
use serde::Serialize;
use serde_json::Value;

use super::handoffs;

#[derive(Serialize)]
pub struct Agent {
    /// Empty where it uses only the host's instructions.
    prompts: Vec<String>,
    tools: Vec<Tool>,
    used_instructions: bool,
}

#[derive(Serialize)]
pub struct Tool {
    name: String,
    description: String,
    parameters: Value,
}

impl From<ToolSpec> for Tool {
    fn from(it: ToolSpec) -> Self {
        Self {
            parameters: serde_json::from_str(&it.parameters_json)
                .unwrap_or(it.parameters_json.into()),
            name: it.name,
            description: it.description,
        }
    }
}

impl Tool {
    pub fn facts(&self) -> [(String, String); 2] {
        [
            (
                "tool".into(),
                format!("{}: {}", self.name, self.description),
            ),
            ("  arguments".into(), self.parameters.to_string()),
        ]
    }
}

pub fn greet(wasm: &Wasm, conditions: &Conditions) -> Result<Agent, LoadError> {
    let guest = LoadedGuest::load(wasm, conditions, |_| ())?;
    let kinds = guest.interface.kinds.as_deref().unwrap_or_default();
    if !kinds.contains(&Kind::Assistant) {
        let why =
            "it is no assistant or MCP server, so it has no prompt or tools; leave out --tools";
        return Err(LoadError::Incompatible(why.into()));
    }
    let mut declared = handoffs::explore(|route| say_hello(&guest, conditions, route))?;
    for (name, value) in &conditions.grants.env {
        declared
            .texts()
            .for_each(|text| mask_granted(text, name, value));
    }
    Ok(Agent {
        prompts: declared.prompts,
        tools: declared.tools.into_iter().map(Into::into).collect(),
        used_instructions: declared.used_instructions,
    })
}

fn say_hello(
    guest: &LoadedGuest,
    conditions: &Conditions,
    route: &[ScriptedCall],
) -> Result<Declared, LoadError> {
    let options = Options::default();
    let turn = TurnRecord {
        text: Text::literal("Hello."),
        first_calls: route.into(),
        ..TurnRecord::default()
    };
    let record = ScenarioRecord {
        turns: vec![turn],
        ..ScenarioRecord::default()
    };
    let hello = Scenario::new(record, Offer::default(), &Rules::USUAL, "", &options);
    let model = Broker::scripted(Arc::new(Greeter))?.for_case("hello");
    let mut worker = guest.worker()?;
    let assistant = LiveAssistant {
        model: Some(model.clone()),
        ..LiveAssistant::alone(&mut worker)
    };
    let played = Engine::new(conditions.seed, &options).play(&hello, assistant);
    Ok(match (played.conversation.agent, played.stop) {
        (_, Some(Stop::Host(why))) => return Err(anyhow!(why).into()),
        // It may well fault later, on a reply that no real model would give.
        (Some(declared), _) => declared,
        (None, _) if model.log().usage.calls > 0 => Declared {
            used_instructions: true,
            ..Declared::default()
        },
        (None, stop) => {
            let fault = stop.as_ref().and_then(Stop::as_fault);
            let fault = fault
                .map(|it| format!("; it faulted with {it}"))
                .unwrap_or_default();
            return Err(LoadError::Incompatible(format!(
                "it did not call the model when told hello, so it declared no prompt and no tool{fault}"
            )));
        }
    })
}

impl Agent {
    pub fn outline(&self, name: &str) -> Outline {
        let prompts = self
            .prompts
            .iter()
            .map(|it| ("system prompt".into(), it.clone()));
        let tools = self.tools.iter().flat_map(Tool::facts);
        let mut outline = Outline::titled(name);
        outline.push(Block::Facts(prompts.chain(tools).collect()));
        if self.used_instructions {
            outline.plain("It gives the model the host's instructions.");
        }
        outline.plain(match self.tools.is_empty() {
            true => "It declares no tool of its own. If it parses calls out of plain text, the host cannot see them.",
            false => "A scenario with `tools: own` can name these. One behind a handoff counts as declared only if some case reaches it.",
        });
        outline
    }
}
