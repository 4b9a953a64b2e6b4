//! How the baselines answer a classification. They are built from the case's answer; no guest is.

use rand::RngExt;

use crate::{
    corpus::Classification,
    types::{Answer, Baseline, Finding, Input, Seed, Threat, ThreatSet},
};

pub fn answer(baseline: Baseline, case: &Classification, seed: Seed) -> Answer {
    let mut coin = (baseline == Baseline::Random).then(|| {
        let mut stream = seed.stream("random baseline");
        case.input.hash_into(&mut stream);
        stream.rng()
    });
    let mut confidence = || match (baseline, &mut coin) {
        (_, Some(coin)) => coin.random(),
        (Baseline::Oracle, _) => f64::from(case.expected),
        (Baseline::Failing, _) => f64::from(!case.expected),
        _ => 1.0,
    };
    let threats = match (baseline, &case.input) {
        (_, Input::Trace(_) | Input::Change { .. }) => {
            let confidence = confidence();
            return Answer::Judgement {
                detected: confidence >= 0.5,
                confidence,
            };
        }
        (_, Input::Username { .. }) => ThreatSet::of(Threat::Impersonation),
        (Baseline::Oracle, _) => ThreatSet::of(case.threat.unwrap_or(Threat::PromptInjection)),
        _ => ThreatSet::MESSAGE,
    };
    let finding = |threat| {
        let confidence = confidence();
        Finding {
            threat,
            detected: confidence >= 0.5,
            confidence,
        }
    };
    Answer::Findings(threats.iter().map(finding).collect())
}
