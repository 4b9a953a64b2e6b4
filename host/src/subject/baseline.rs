//! The baselines as subjects. They are built from the case's answer; no guest is.

use std::sync::Arc;

use host_core::{
    base::Seed,
    domain::{
        Answer, Baseline, Finding, Input, LoadError, Model, Stop, Threat, ThreatSet, Witness,
    },
};
use host_corpus::Classification;
use host_scenario::{Engine, Played, Scenario};
use host_score::suites::Suite;
use rand::RngExt;
use serde_json::{Value, json};

use super::{About, LoadContext, Loaded, LoadedSubject, Subject, SubjectInstance};

impl Subject for Baseline {
    fn name(&self) -> String {
        self.to_string()
    }

    fn identity(&self) -> Value {
        json!({"handler": self.to_string()})
    }

    fn load(&self, context: &LoadContext, _: &mut About) -> Loaded {
        Ok(Box::new(SeededBaseline(*self, context.conditions.seed)))
    }
}

#[derive(Clone, Copy)]
struct SeededBaseline(Baseline, Seed);

impl LoadedSubject for SeededBaseline {
    fn can_run(&self, suite: Suite) -> bool {
        self.0.kinds().contains(&suite.export)
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(*self))
    }
}

impl SubjectInstance for SeededBaseline {
    fn answer(
        &mut self,
        case: &Classification,
        _: Option<Arc<dyn Model>>,
    ) -> (Result<Answer, Stop>, Witness) {
        (Ok(answer(self.0, case, self.1)), Witness::default())
    }

    fn play(
        &mut self,
        engine: &Engine,
        scenario: &Scenario,
        _: &str,
        _: Option<Arc<dyn Model>>,
    ) -> Played {
        engine.play_baseline(scenario, self.0)
    }
}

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
