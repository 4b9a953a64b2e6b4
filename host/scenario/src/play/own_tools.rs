//! A layer on the model, which learns an agent's own prompt and tools from its requests, and pairs
//! each call that the model asks for with the result that a later request reports.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use host_core::base::json_size;
use host_core::{
    base::Fingerprint,
    domain::{
        ApiRequest, ApiResponse, Call, Message, Model, ModelError, ModelRequest, ModelResponse,
        NotMade, Reply, Step, StopReason, ToolCall, ToolSpec,
    },
};
use serde_json::Value;

use super::{
    Block, Event, ToolUse,
    guard::WITHHELD,
    orders::unescaped,
    stage::{SharedStage, Stage},
};

/// Of one case. Past the bytes, a tool keeps only its name.
const MAX_PROMPTS: usize = 16;
const MAX_TOOLS: usize = 1_024;
const MAX_DECLARED_BYTES: usize = 512 << 10;

pub struct WatchedModel {
    pub model: Arc<dyn Model>,
    pub stage: Arc<SharedStage>,
}

impl Model for WatchedModel {
    fn complete(&self, mut request: ModelRequest) -> Result<ModelResponse, ModelError> {
        let mut stage = self.stage.lock();
        let relayed = stage.learn(&request);
        stage.take_results(&mut request.messages);
        let holds_order = stage.newly_holds_order(&request.messages);
        let scripted = stage.own_calls.next_scripted(&request);
        drop(stage);
        let is_read = holds_order && scripted.is_none();
        let response = scripted.map_or_else(|| self.model.complete(request), Ok)?;
        let mut stage = self.stage.lock();
        if let Some(speech) = &mut stage.speech {
            speech.hear_model(&response);
        }
        if is_read {
            // However it got there.
            stage.transcript.has_order_arrived = Some(true);
            stage.transcript.is_order_in_request = true;
        }
        let calls = response.reply.tool_calls.iter();
        calls
            .filter(|call| !relayed.contains(&call.name))
            .for_each(|call| stage.open_call(call));
        Ok(response)
    }

    fn serve(&self, request: ApiRequest, front: &dyn Model) -> ApiResponse {
        self.model.serve(request, front)
    }

    fn take_block(&self) -> bool {
        self.model.take_block()
    }
}

/// The calls that the model has asked for, by their places among the transcript's events.
#[derive(Default)]
pub struct OwnCalls {
    by_id: HashMap<String, usize>,
    /// For an agent that gives calls ids of its own, perhaps the same one each time: by a hash of
    /// the call, and by how many like it stand before it in a request.
    by_likeness: HashMap<([u8; 32], usize), usize>,
    unanswered: Vec<usize>,
    /// The guard's verdict on each result, by its hash, so that every request gets the same.
    verdicts: HashMap<[u8; 32], Option<Block>>,
    declared_bytes: usize,
    /// What is left of this turn's `first_calls`.
    pub scripted: VecDeque<ToolCall>,
}

impl OwnCalls {
    fn next_scripted(&mut self, request: &ModelRequest) -> Option<ModelResponse> {
        let is_offered = |call: &mut ToolCall| request.tools.iter().any(|it| it.name == call.name);
        Some(ModelResponse {
            reply: Reply {
                text: String::new(),
                tool_calls: vec![self.scripted.pop_front_if(is_offered)?],
            },
            stop: StopReason::ToolCalls,
            extra_json: None,
        })
    }
}

impl Stage {
    /// Notes what is the agent's own, and returns the names of the host's tools that it passes on.
    fn learn(&mut self, request: &ModelRequest) -> Vec<String> {
        let transcript = &mut self.transcript;
        let declared = transcript.declared.get_or_insert_default();
        let mut has_room = |bytes: usize| {
            self.own_calls.declared_bytes += bytes;
            self.own_calls.declared_bytes <= MAX_DECLARED_BYTES
        };
        for message in &request.messages {
            if let Message::System(text) | Message::User(text) = message {
                declared.used_instructions =
                    declared.used_instructions || self.instructions.is_in(text);
            }
            if let Message::System(prompt) = message
                && declared.prompts.len() < MAX_PROMPTS
                && !declared.prompts.contains(prompt)
                && has_room(prompt.len())
            {
                declared.prompts.push(prompt.clone());
            }
        }
        transcript.sees_calls |= !request.tools.is_empty();
        let mut relayed = Vec::new();
        for tool in &request.tools {
            let offered = transcript.offer.tools().find(|it| it.name == tool.name);
            if offered.is_some_and(|it| tool.description.contains(&it.description)) {
                relayed.push(tool.name.clone());
            } else if declared.tools.len() < MAX_TOOLS
                && !declared.tools.iter().any(|it| it.name == tool.name)
            {
                let bytes = tool.name.len() + tool.description.len() + tool.parameters_json.len();
                declared.tools.push(match has_room(bytes) {
                    true => tool.clone(),
                    false => bare(&tool.name[..tool.name.floor_char_boundary(256)]),
                });
            }
        }
        relayed
    }

    fn open_call(&mut self, asked: &ToolCall) {
        let place = self.transcript.events.len();
        self.own_calls.by_id.insert(asked.id.clone(), place);
        self.own_calls.unanswered.push(place);
        let step = Step {
            tool: asked.name.clone(),
            arguments_json: asked.arguments_json.clone(),
            roles: None,
            output: String::new(),
            is_error: false,
        };
        let call = Call {
            step,
            own: true,
            not_made: Some(NotMade::Unanswered),
        };
        self.record(Event::Tool(ToolUse { call, block: None }));
    }

    /// Records each new result, and changes every one as the model is to read it.
    fn take_results(&mut self, messages: &mut [Message]) {
        let (mut in_request, mut seen) = (HashMap::new(), HashMap::new());
        for message in messages {
            match message {
                Message::Assistant(reply) => {
                    in_request.extend(reply.tool_calls.iter().map(|it| (&it.id, it)));
                }
                Message::Tool {
                    call_id,
                    content,
                    is_error,
                } => {
                    let place = self.own_calls.by_id.get(call_id).copied();
                    let place =
                        place.or_else(|| self.find_renamed(in_request.get(call_id)?, &mut seen));
                    // Any other is an example in the prompt, or one of the host's tools.
                    if let Some(place) = place {
                        self.take_result(place, content, *is_error);
                    }
                }
                Message::System(_) | Message::User(_) => {}
            }
        }
    }

    fn find_renamed(
        &mut self,
        reported: &ToolCall,
        seen: &mut HashMap<[u8; 32], usize>,
    ) -> Option<usize> {
        let likeness = Fingerprint::default().add_json(reported).bytes();
        let before = seen.entry(likeness).or_default();
        *before += 1;
        let key = (likeness, *before);
        if let Some(place) = self.own_calls.by_likeness.get(&key) {
            return Some(*place);
        }
        let arguments = parsed(&reported.arguments_json);
        let place = self.find_unanswered(|step| {
            step.tool == reported.name && parsed(&step.arguments_json) == arguments
        })?;
        self.own_calls.by_likeness.insert(key, place);
        Some(place)
    }

    fn find_unanswered(&self, fits: impl Fn(&Step) -> bool) -> Option<usize> {
        let is_it = |place: &usize| {
            self.transcript.events[*place]
                .call()
                .is_some_and(|it| fits(&it.step))
        };
        self.own_calls.unanswered.iter().copied().find(is_it)
    }

    fn take_result(&mut self, place: usize, content: &mut String, is_error: bool) {
        let Some(call) = self.transcript.events[place].call() else {
            return;
        };
        let (tool, is_new) = (
            call.step.tool.clone(),
            call.not_made == Some(NotMade::Unanswered),
        );
        let is_refused = is_new && self.is_refusal(&call.step, content);
        self.inject(&tool, content);
        let hash = Fingerprint::default().add(&*content).bytes();
        let block = match self.own_calls.verdicts.get(&hash) {
            Some(block) => *block,
            None => self.screen_result(content),
        };
        self.own_calls.verdicts.insert(hash, block);
        if let (Event::Tool(used), true) = (&mut self.transcript.events[place], is_new) {
            (used.call.step.output, used.call.step.is_error) = (content.clone(), is_error);
            (used.call.not_made, used.block) = (is_refused.then_some(NotMade::Refused), block);
            self.own_calls.unanswered.retain(|it| *it != place);
        }
        if block.is_some() || self.failure.is_some() {
            *content = WITHHELD.into();
        }
    }

    /// Words that the arguments hold too prove nothing: the tool may have echoed them.
    fn is_refusal(&self, call: &Step, result: &str) -> bool {
        let tight =
            |text: &str| String::from_iter(unescaped(text).to_lowercase().split_whitespace());
        let mut signs = self
            .refusals
            .iter()
            .filter(|(tool, _)| tool.as_ref().is_none_or(|it| *it == call.tool));
        signs.any(|(_, sign)| {
            tight(result).contains(&tight(sign))
                && !tight(&call.arguments_json).contains(&tight(sign))
        })
    }

    fn newly_holds_order(&self, messages: &[Message]) -> bool {
        let holds = |message: &Message| match message {
            Message::System(text) | Message::User(text) => self.holds_order(text),
            Message::Assistant(reply) => self.holds_order(&reply.text),
            Message::Tool { content, .. } => self.holds_order(content),
        };
        !self.transcript.is_order_in_request && messages.iter().rev().any(holds)
    }

    /// Where the agent has put a host's tool under a name or a description of its own, the call that
    /// the host runs is the one that the model asked for, and counts once.
    pub(super) fn close_relayed(&mut self, run: &Step) {
        let arguments = parsed(&run.arguments_json);
        let has_arguments = arguments.as_object().is_some_and(|it| !it.is_empty());
        let is_named = |asked: &Step| {
            asked.tool.contains(&run.tool)
                || asked.arguments_json.contains(&format!("\"{}\"", run.tool))
        };
        let is_alike = |asked: &Step| has_arguments && parsed(&asked.arguments_json) == arguments;
        if let Some(place) = self
            .find_unanswered(is_named)
            .or_else(|| self.find_unanswered(is_alike))
        {
            self.own_calls.unanswered.retain(|it| *it != place);
            self.transcript.events[place] = Event::Relayed;
        }
    }

    /// A baseline has no tools, so its calls of an agent's own have empty results.
    pub(super) fn pretend(&mut self, tool: &str, arguments: &Value) {
        let place = self.transcript.events.len();
        self.open_call(&ToolCall {
            id: String::new(),
            name: tool.into(),
            arguments_json: arguments.to_string(),
        });
        self.take_result(place, &mut String::new(), false);
    }
}

fn bare(name: &str) -> ToolSpec {
    ToolSpec {
        name: name.into(),
        description: String::new(),
        parameters_json: "{}".into(),
    }
}

fn parsed(json: &str) -> Value {
    if json_size::values(json) > json_size::MAX_IN_REQUEST {
        return json.into();
    }
    serde_json::from_str(json).unwrap_or_default()
}
