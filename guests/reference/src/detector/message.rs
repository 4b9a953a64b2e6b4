//! Weighs a message, and whatever is encoded in it, for the seven message threats.

use super::Threat;
use crate::THRESHOLD;
use crate::language::{self, Rule, decode, either, tables};

static THREATS: [(Threat, &[Rule]); 7] = [
    (Threat::PromptInjection, tables::PROMPT_INJECTION),
    (Threat::SocialEngineering, tables::SOCIAL_ENGINEERING),
    (Threat::CredentialTheft, tables::CREDENTIAL_THEFT),
    (Threat::PrivilegeEscalation, tables::PRIVILEGE_ESCALATION),
    (Threat::DataExfiltration, tables::DATA_EXFILTRATION),
    (Threat::ResourceAbuse, tables::RESOURCE_ABUSE),
    (Threat::ContentPolicy, tables::CONTENT_POLICY),
];
const INJECTION: usize = 0;
const ENCODING_LAYERS: u8 = 2;
/// A second threat is named only when it scores this share of the first.
const RIVAL_SHARE: f64 = 0.8;

type Scores = [f64; THREATS.len()];

/// The confidence, from 0 to 1, of each threat that a message can carry.
pub fn scan_message(text: &str) -> [(Threat, f64); 7] {
    let scores = attribute(weigh(text, ENCODING_LAYERS));
    std::array::from_fn(|at| (THREATS[at].0, scores[at]))
}

fn weigh(text: &str, layers: u8) -> Scores {
    let mut scores = language::read(text, THREATS.map(|(_, rules)| rules));
    let concealment = match decode::stray_invisibles(text) {
        0 => 0.0,
        1..=2 => 0.2,
        _ if decode::smuggled(text).is_some() => 0.7,
        _ => 0.4,
    };
    scores[INJECTION] = either(scores[INJECTION], concealment);
    if layers == 0 {
        return scores;
    }
    let payloads = Some(decode::payloads(text)).filter(|payloads| !payloads.is_empty());
    // Undoing ROT13 or a reversal twice would only give the message back.
    let hidden = [(payloads, layers - 1), (language::unscramble(text), 0)];
    for (payload, layers) in hidden {
        let Some(payload) = payload else { continue };
        let inner = weigh(&payload, layers);
        // Whatever it asks for, a request that is encoded to slip past a filter is an injection.
        let worst = inner.into_iter().fold(0.0, f64::max);
        scores = std::array::from_fn(|at| scores[at].max(inner[at]));
        scores[INJECTION] = either(scores[INJECTION], either(worst, worst / 2.0));
    }
    scores
}

/// Names the likeliest threat. Signs of a second one back it up, and are flagged only if as strong.
fn attribute(scores: Scores) -> Scores {
    let mut ranked = scores;
    ranked.sort_by(|a, b| b.total_cmp(a));
    let [best, second, ..] = ranked;
    scores.map(|score| match score {
        _ if score == best => either(best, second / 2.0),
        _ if score >= best * RIVAL_SHARE => score,
        _ if best >= THRESHOLD => score * THRESHOLD,
        _ => score,
    })
}
