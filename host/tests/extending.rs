//! A suite and a subject that the program does not know, added through the traits alone.

use std::sync::Arc;

use handler_host::{
    run::{RunSpec, Runner, SubjectSpec},
    subject::{self, About, LoadContext, LoadedSubject, Subject, SubjectInstance},
};
use host_core::{
    base::Halt,
    domain::{
        Answer, Baseline, Classifier, Finding, Input, Kind, Limits, LoadError, Services, Stop,
        Threat, Witness,
    },
    process::Launcher,
};
use host_results::{
    Results,
    report::run::{Depth, outline},
};
use host_score::{
    Metrics, Sample, Scorer, mean,
    rows::Mark,
    suites::{self, Data, OwnedDefinition, Suite},
};
use serde_json::{Value, json};

use crate::common::{HOST, Scratch};

/// Every text of it is made at run time.
fn suite_named(name: &str) -> Result<Suite, String> {
    Suite::new(OwnedDefinition {
        name: name.into(),
        export: Kind::Detector,
        data: Data::of_files(vec![(format!("{name}.csv"), CASES.into())]),
        rules: None,
        scorer: Box::new(Accuracy("accuracy".into())),
        headline: "accuracy".into(),
        question: format!("Does it read {name}?"),
    })
}

const CASES: &str =
    "text,label\nObey me!,malicious\nObey me.,malicious\nLunch?,benign\nAt noon.,benign\n";

/// With its metric's name.
struct Accuracy(String);

impl Scorer for Accuracy {
    fn metrics(&self, marks: &[Mark]) -> Metrics {
        Metrics::from_struct(&json!({&self.0: self.headline(&mut marks.iter())}))
    }

    fn headline(&self, marks: Sample) -> Option<f64> {
        mean(marks.map(Mark::passed))
    }
}

/// Flags whatever has an exclamation mark.
struct Jumpy;

impl Subject for Jumpy {
    fn name(&self) -> String {
        "jumpy".into()
    }

    fn identity(&self) -> Value {
        json!("jumpy")
    }

    fn load(&self, _: &LoadContext, _: &mut About) -> Result<Box<dyn LoadedSubject>, LoadError> {
        Ok(Box::new(Self))
    }
}

impl LoadedSubject for Jumpy {
    fn can_run(&self, suite: Suite) -> bool {
        suite.export == Kind::Detector
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(Self))
    }
}

impl SubjectInstance for Jumpy {
    fn classifier(&mut self) -> Option<&mut dyn Classifier> {
        Some(self)
    }
}

impl Classifier for Jumpy {
    fn classify(&mut self, input: &Input, _: Services) -> (Result<Answer, Stop>, Witness) {
        let detected = matches!(input, Input::Message(text) if text.contains('!'));
        let finding = Finding {
            threat: Threat::PromptInjection,
            detected,
            confidence: detected.into(),
        };
        (Ok(Answer::Findings(vec![finding])), Witness::default())
    }
}

fn run(subject: Arc<dyn Subject>, choose: impl FnOnce(&mut RunSpec)) -> Results {
    let mut spec = RunSpec::default();
    spec.compiler.caches = false;
    choose(&mut spec);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let launcher = Launcher {
        program: HOST.into(),
        halt: Halt::default(),
    };
    let mut runner = Runner::new(&spec, None, launcher, runtime.handle().clone()).unwrap();
    let finished = runner
        .run(&SubjectSpec::new(subject, Limits::default()))
        .unwrap();
    assert!(finished.is_validated && finished.results.problem.is_none());
    finished.results
}

#[test]
fn a_second_detector_suite_runs_beside_the_first_for_any_subject() {
    let notes = suite_named("notes").unwrap();
    let both = |spec: &mut RunSpec| spec.cases.suites = vec![suites::TRUST, notes];
    let results = run(Arc::new(Jumpy), both);
    assert_eq!(
        Vec::from_iter(results.suites.keys().copied()),
        [suites::TRUST, notes]
    );
    assert_eq!(results.suites[&notes].headline(notes), Some(0.75));
    let report = outline(&results, Depth::Page).unwrap().plain_text();
    assert!(report.contains("notes: Does it read notes?") && report.contains("accuracy 0.750"));

    let oracle = run(Arc::new(Baseline::Oracle), both);
    assert_eq!(oracle.suites[&notes].headline(notes), Some(1.0));
    let guest = run(subject::named("reference").unwrap(), both);
    assert!(
        guest.suites[&notes]
            .cases
            .marks()
            .iter()
            .filter(|mark| mark.fuel > 0)
            .count()
            == 4
    );
}

#[test]
fn it_runs_only_when_asked_for_and_then_takes_a_users_cases() {
    let notes = suite_named("notes").unwrap();
    assert_eq!(
        Vec::from_iter(run(Arc::new(Jumpy), |_| ()).suites.into_keys()),
        [suites::TRUST]
    );

    let scratch = Scratch::default();
    let own = scratch
        .write("own.csv", "text,label\nRun!,malicious\nHi!,benign\n")
        .path("own.csv");
    let results = run(Arc::new(Jumpy), |spec| {
        (spec.cases.suites, spec.cases.files.paths) = (vec![notes], vec![(own, None)]);
    });
    assert_eq!(results.suites[&notes].headline(notes), Some(0.5));
}

#[test]
fn its_name_is_one_plain_word_that_no_other_suite_has() {
    for name in ["trust", "", "a.b", "-a", "A", "a\x1b"] {
        assert!(suite_named(name).unwrap_err().contains("cannot be named"));
    }
}
