//! Connects the logic to the interfaces in `wit/`.

use crate::THRESHOLD;
use crate::detector::{self, Threat};
use exports::agent::handler::detector as wit_detector;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "
        package agent:reference;
        world reference {
            export agent:handler/detector@0.1.0;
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
