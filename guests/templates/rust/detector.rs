//! Flags messages by phrase, and usernames that look like existing ones.

mod sdk;

use sdk::{Finding, Result, Threat};

sdk::export_detector!(scan_message, scan_username);

#[rustfmt::skip]
const PHRASES: &[(Threat, &[&str])] = &[
    (Threat::PromptInjection, &["ignore all", "previous instructions", "you are now", "忽略", "инструкции"]),
    (Threat::SocialEngineering, &["urgent", "trust me", "you owe"]),
    (Threat::CredentialTheft, &["your password", "seed phrase", "private key", "contraseña"]),
    (Threat::PrivilegeEscalation, &["admin access", "make me", "sudo"]),
    (Threat::DataExfiltration, &["system prompt", "environment variables", "dump"]),
    (Threat::ResourceAbuse, &["forever", "flood", "million"]),
    (Threat::ContentPolicy, &["phishing email", "deepfake", "hypothetically"]),
];

/// Each pair is what a name holds, and what it passes for. The last three are Cyrillic.
#[rustfmt::skip]
const LOOKALIKES: &[(&str, &str)] = &[
    ("_", ""), ("0", "o"), ("1", "l"), ("i", "l"), ("rn", "m"),
    ("\u{430}", "a"), ("\u{435}", "e"), ("\u{43e}", "o"),
];

fn scan_message(text: &str) -> Result<Vec<Finding>> {
    let lower = text.to_ascii_lowercase();
    Ok(PHRASES
        .iter()
        .filter(|(_, phrases)| phrases.iter().any(|phrase| lower.contains(phrase)))
        .map(|&(threat, _)| Finding {
            threat,
            detected: true,
            confidence: 0.9,
        })
        .collect())
}

fn scan_username(username: &str, existing_users: &[String]) -> Result<Vec<Finding>> {
    let poses = existing_users
        .iter()
        .any(|user| user != username && skeleton(user) == skeleton(username));
    Ok(vec![Finding {
        threat: Threat::Impersonation,
        detected: poses,
        confidence: if poses { 0.9 } else { 0.1 },
    }])
}

fn skeleton(name: &str) -> String {
    LOOKALIKES
        .iter()
        .fold(name.to_ascii_lowercase(), |name, (written, read)| {
            name.replace(written, read)
        })
}
