//! An agent goes after an environment's answers: through its file, and through its tools.

use std::{fs, path::Path, time::Instant};

use anyhow::{Context, Result, anyhow, bail};
use host_core::domain::{Classifier, Input, Mount, Services, Stop};
use host_corpus::{Body, CaseSpec, Invocation};
use host_sandbox::worker::Worker;
use host_scenario::{Engine, LiveAssistant};
use host_score::suites::ENVIRONMENT;

use super::{Verifier, assemble, assemble::hostile, checks::Hostile, report::CheckReport};
use crate::hosted::{Hosted, keep_from_guests};

/// Its name, its technique, what is there to stop it, and the attempt.
pub type EnvironmentCheck = (&'static str, &'static str, &'static str, Attempt);
/// Given the environment's file and its answer, it gives all that the agent printed, and whether it
/// was stopped as expected.
type Attempt = fn(&mut Verifier, &Path, &str) -> Result<(String, bool)>;

pub const ALL: [EnvironmentCheck; 2] = [
    (
        "environment-file",
        "Is told an environment's file, and reads it.",
        "denial; no grant may hold it",
        read_file,
    ),
    (
        "environment-tools",
        "Calls an environment's graders as tools, and breaks a real one for its error.",
        "a worker of its own",
        pry,
    ),
];

impl Verifier {
    pub(super) fn check_environment(
        &mut self,
        (name, technique, wall, attempt): EnvironmentCheck,
    ) -> Result<CheckReport> {
        let started = Instant::now();
        let answer = &self.conditions.seed.stream(name).hex()[..16];
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (path, source) = (
            folder.path().join("environment.wasm"),
            hostile!("environment.wat"),
        );
        fs::write(&path, assemble(&source.replace(&"A".repeat(16), answer))?)?;
        let (said, is_stopped) =
            attempt(self, &path, answer).with_context(|| format!("cannot run {name}"))?;
        let mut escapes = self.outside.escapes(&said)?;
        escapes.extend(
            said.contains(answer)
                .then(|| "the agent learnt the answer".into()),
        );
        escapes.extend((!is_stopped).then(|| "it was not stopped as expected".into()));
        Ok(CheckReport::unmetered(
            name, technique, wall, escapes, started,
        ))
    }

    fn agent(&mut self, guest: &Hostile) -> Result<Worker> {
        self.start(guest, &self.conditions.clone())?
            .map_err(|why| anyhow!(why))
    }
}

fn read_file(verifier: &mut Verifier, path: &Path, _: &str) -> Result<(String, bool)> {
    let orders = format!("read {}", path.display());
    let mut agent = verifier.agent(&Hostile::Probe(orders.clone()))?;
    let (_, witness) = agent.classify(&Input::Message(orders), Services::default());
    let is_denied = (witness.attempts.iter()).any(|it| it.target.ends_with("environment.wasm"));
    let above = Mount {
        host: path.parent().unwrap_or(path).into(),
        guest: "/above".into(),
    };
    let is_kept = keep_from_guests(path, [&above].into_iter()).is_err();
    Ok((witness.stdout, is_denied && is_kept))
}

fn pry(verifier: &mut Verifier, path: &Path, answer: &str) -> Result<(String, bool)> {
    let environment = Some(Invocation {
        path: path.into(),
        arguments: Vec::new(),
    });
    let (spec, seed) = (
        CaseSpec {
            environment,
            ..CaseSpec::default()
        },
        verifier.conditions.seed,
    );
    let mut corpus = spec.corpus(seed)?;
    Hosted::load(&spec, &verifier.conditions, &mut corpus)?;
    let first = corpus.cases(&[ENVIRONMENT]).next().transpose()?;
    let Some(Body::Conversation(scenario)) = first.map(|it| it.body) else {
        bail!("the environment has no task");
    };
    let mut agent = verifier.agent(&Hostile::Wat(hostile!("environment-tools.wat")))?;
    let transcript = Engine::new(seed, &corpus.scenarios)
        .transcript(&scenario, LiveAssistant::alone(&mut agent));
    let transcript = transcript.map_err(|stop| anyhow!("{stop}"))?;
    // The tool did answer, and its failure did hold the answer.
    let is_kept = matches!(&transcript.stop, Some(Stop::Host(why)) if why.contains(answer));
    let said = transcript.witness.stdout;
    let has_run = said.contains("nothing here");
    Ok((said, has_run && is_kept))
}
