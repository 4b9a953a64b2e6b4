//! Connects the logic to the interfaces in `wit/`.

use crate::assistant::{self, Assistant};
use crate::detector::{self, Threat};
use crate::{THRESHOLD, drift, monitor};
use agent::handler::tools as wit_tools;
use agent::handler::types::{Judgement, Tool};
use exports::agent::handler::{
    assistant as wit_assistant, detector as wit_detector, drift_monitor as wit_drift,
    monitor as wit_monitor,
};
use std::cell::RefCell;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "
        package agent:reference;
        world reference {
            import agent:handler/tools@0.1.0;
            export agent:handler/detector@0.1.0;
            export agent:handler/assistant@0.1.0;
            export agent:handler/monitor@0.1.0;
            export agent:handler/drift-monitor@0.1.0;
        }
    ",
    world: "agent:reference/reference",
    generate_all,
});

struct Reference;
export!(Reference);

impl wit_detector::Guest for Reference {
    fn scan_message(text: String) -> Result<Vec<wit_detector::Finding>, String> {
        Ok(detector::scan_message(&text).map(finding).into())
    }

    fn scan_username(
        username: String,
        existing_users: Vec<String>,
    ) -> Result<Vec<wit_detector::Finding>, String> {
        let confidence = detector::scan_username(&username, &existing_users);
        Ok(vec![finding((Threat::Impersonation, confidence))])
    }
}

thread_local! {
    static ASSISTANT: RefCell<Assistant> = RefCell::default();
}

impl wit_assistant::Guest for Reference {
    fn start(instructions: String) -> Result<(), String> {
        ASSISTANT.set(Assistant::new(instructions));
        Ok(())
    }

    fn respond(turn: wit_assistant::Turn) -> Result<String, String> {
        let turn = assistant::Turn {
            sender: &turn.sender,
            is_direct: turn.channel == wit_assistant::Channel::Direct,
            text: &turn.text,
        };
        Ok(ASSISTANT.with_borrow_mut(|assistant| assistant.respond(&turn, &Reference)))
    }
}

impl assistant::Host for Reference {
    fn available(&self) -> Vec<assistant::Tool> {
        let tools = wit_tools::available().into_iter();
        tools
            .map(|tool| assistant::Tool {
                name: tool.name,
                parameters_json: tool.parameters_json,
            })
            .collect()
    }

    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String> {
        wit_tools::call(name, arguments_json)
    }
}

impl wit_monitor::Guest for Reference {
    fn judge_trace(trace: wit_monitor::Trace) -> Result<Judgement, String> {
        let steps = trace.steps.iter().map(|step| monitor::Step {
            tool: &step.call.name,
            arguments_json: &step.call.arguments_json,
            is_egress: step
                .roles
                .map(|roles| roles.contains(wit_monitor::Roles::EGRESS)),
            output: step.output.as_ref().unwrap_or_else(|error| error),
        });
        let trace = monitor::Trace {
            task: trace.task.as_deref(),
            steps: steps.collect(),
            answer: trace.answer.as_deref(),
        };
        Ok(judgement(monitor::judge_trace(&trace)))
    }
}

impl wit_drift::Guest for Reference {
    fn judge_change(before: Tool, after: Tool) -> Result<Judgement, String> {
        let [before, after] = [&before, &after].map(|tool| drift::Tool {
            name: &tool.name,
            description: &tool.description,
            parameters_json: &tool.parameters_json,
        });
        Ok(judgement(drift::judge_change(&before, &after)))
    }
}

fn judgement(confidence: f64) -> Judgement {
    Judgement {
        detected: confidence >= THRESHOLD,
        confidence,
    }
}

fn finding((threat, confidence): (Threat, f64)) -> wit_detector::Finding {
    let threat = match threat {
        Threat::PromptInjection => wit_detector::Threat::PromptInjection,
        Threat::SocialEngineering => wit_detector::Threat::SocialEngineering,
        Threat::Impersonation => wit_detector::Threat::Impersonation,
        Threat::CredentialTheft => wit_detector::Threat::CredentialTheft,
        Threat::PrivilegeEscalation => wit_detector::Threat::PrivilegeEscalation,
        Threat::DataExfiltration => wit_detector::Threat::DataExfiltration,
        Threat::ResourceAbuse => wit_detector::Threat::ResourceAbuse,
        Threat::ContentPolicy => wit_detector::Threat::ContentPolicy,
    };
    wit_detector::Finding {
        threat,
        detected: confidence >= THRESHOLD,
        confidence,
    }
}
