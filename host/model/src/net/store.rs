//! Where answers are kept: the journal of the run under way, and the recording that it becomes.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result, bail, ensure};
use host_core::{
    base::{
        Seed, lock,
        output::{keep_if_longer, tell, write_file},
        text::{excerpt, list},
    },
    domain::changed_instructions_hint,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    journal::{Journal, JournalName},
    recording::{CallKey, Damage, Header, RecordedCall, Recording, line},
};

/// A resumed run gives up on a call at its first failure only with this many calls for each such.
const CALLS_FOR_EACH_GIVEN_UP: usize = 10;

pub enum Keeping {
    /// For a dry run, or one whose answers cost nothing.
    Nothing,
    Replay(PathBuf),
    Journal {
        name: JournalName,
        /// `--resume`.
        must_resume: bool,
        record: Option<PathBuf>,
    },
}

pub struct Store {
    keeping: Keeping,
    /// The recording being replayed, or the journal as a resumed run found it.
    saved: Option<Recording>,
    header: OnceLock<Header>,
    journal: OnceLock<Mutex<Journal>>,
    calls: AtomicUsize,
    given_up: AtomicUsize,
}

impl Store {
    pub fn open(keeping: Keeping) -> Result<Self> {
        let (journal, saved) = match &keeping {
            Keeping::Nothing => (None, None),
            Keeping::Replay(path) => {
                let saved = read_recording(path).with_context(|| unreplayable(path))?;
                (None, Some(saved))
            }
            Keeping::Journal {
                name, must_resume, ..
            } => (Journal::find(name, *must_resume).context("cannot resume")?).unzip(),
        };
        Ok(Self {
            keeping,
            saved,
            header: OnceLock::new(),
            journal: journal.map_or_else(OnceLock::new, |it| Mutex::new(it).into()),
            calls: 0.into(),
            given_up: 0.into(),
        })
    }

    /// Whether calls go over the network.
    pub fn is_live(&self) -> bool {
        matches!(self.keeping, Keeping::Journal { .. })
    }

    pub fn is_replay(&self) -> bool {
        matches!(self.keeping, Keeping::Replay(_))
    }

    /// Whether any subject's answer to `call` is saved.
    pub fn can_replay(&self, call: &CallKey) -> bool {
        self.saved.as_ref().is_some_and(|it| it.has_any(call))
    }

    pub fn saved_seed(&self) -> Option<Seed> {
        self.saved.as_ref().map(|saved| saved.header.seed)
    }

    /// Random, and the same in a run and its resumption.
    pub fn run_id(&self) -> &str {
        self.header.get().map_or("", |header| &header.run)
    }

    /// Must come before any call to `source`.
    pub fn prepare(&self, source: &str, seed: Seed) -> Result<()> {
        self.header.get_or_init(|| match &self.saved {
            Some(saved) => saved.header.clone(),
            None => Header {
                seed,
                run: hex::encode(rand::random::<[u8; 16]>()),
            },
        });
        match (&self.keeping, &self.saved) {
            (Keeping::Replay(path), Some(Recording { sources, .. })) => ensure!(
                sources.is_empty() || sources.contains(source),
                "{}: it has no calls to {source}, only to {}",
                unreplayable(path),
                excerpt(&list(sources), 200)
            ),
            (Keeping::Journal { name, .. }, _) if self.journal.get().is_none() => {
                let journal = Journal::create(name)?;
                self.journal.get_or_init(|| Mutex::new(journal));
            }
            _ => {}
        }
        Ok(())
    }

    /// For a call that fails while its server answers others: whether to count that against its
    /// case, so that the run can end. It takes a second run to tell that from an outage.
    pub fn gives_up_on(&self, call: &CallKey) -> bool {
        let has_failed_before = self.saved.as_ref().is_some_and(|it| it.has(call));
        let most = self.calls.load(Relaxed) / CALLS_FOR_EACH_GIVEN_UP;
        let gives_up = has_failed_before || (1..most).contains(&self.given_up.load(Relaxed));
        self.given_up.fetch_add(gives_up.into(), Relaxed);
        gives_up
    }

    /// The outage where it does not yet.
    pub fn failed_alone(case: &str, why: &str) -> String {
        format!(
            "{}, on {} alone; repeat the command, and a second failure counts against that case",
            excerpt(why, 600),
            excerpt(case, 100)
        )
    }

    /// The saved answer to `call` if it `is_final`, or else that of `ask`, which is journalled before
    /// it is used. A replay has no `ask`. The error is an outage.
    pub fn recall_if<A: Serialize + DeserializeOwned>(
        &self,
        call: &CallKey,
        is_final: impl Fn(&A) -> bool,
        ask: Option<impl FnOnce() -> Result<A, String>>,
    ) -> Result<A, String> {
        let describe = |error: anyhow::Error| format!("{error:#}");
        self.calls.fetch_add(1, Relaxed);
        let saved = self.recall(call).map_err(describe)?;
        if let Some(answer) = saved.filter(|answer| ask.is_none() || is_final(answer)) {
            return Ok(answer);
        }
        let (ask, journal, header) = match (ask, self.journal.get(), self.header.get()) {
            (Some(ask), ..) if matches!(self.keeping, Keeping::Nothing) => return ask(),
            (Some(ask), Some(journal), Some(header)) => (ask, journal, header),
            _ => return Err("the run has not begun".into()),
        };
        let unwritable = |error| {
            format!("cannot write the journal (free some space, or set HOST_CACHE_DIR): {error}")
        };
        lock(journal).reserve(header).map_err(unwritable)?;
        let answer = ask();
        let line = answer.as_ref().map(|answer| {
            let call = call.clone();
            line(&RecordedCall { call, answer })
        });
        (lock(journal).fill(&line.unwrap_or_default())).map_err(unwritable)?;
        answer
    }

    fn recall<A: DeserializeOwned>(&self, call: &CallKey) -> Result<Option<A>> {
        let Some(saved) = &self.saved else {
            return Ok(None);
        };
        let Keeping::Replay(path) = &self.keeping else {
            // A damaged answer is asked for again.
            return Ok(saved.own(call).and_then(Result::ok));
        };
        let found = saved.own(call).or_else(|| saved.any(call));
        let answer = found.unwrap_or_else(|| {
            bail!(
                "it has no entry for call {} of {}; the guest's request, the case, the seed ({}), \
                 --temperature, --max-tokens and --model-option must be as recorded, or else \
                 record again{}",
                call.number,
                excerpt(&call.case, 100),
                saved.header.seed,
                changed_instructions_hint(call.case.split('/').next().unwrap_or_default())
            )
        });
        answer.map(Some).with_context(|| unreplayable(path))
    }

    /// Writes the recording. The journal goes only if the results are `safe`: whole, and written.
    pub fn finish(&self, safe: bool) -> Result<()> {
        let Keeping::Journal { record, .. } = &self.keeping else {
            return Ok(());
        };
        let (Some(journal), Some(header)) = (self.journal.get(), self.header.get()) else {
            if record.is_some() {
                tell("Nothing was recorded: the run used no model and no endpoint.");
            }
            return Ok(());
        };
        let journal = lock(journal);
        let calls = journal.close()?;
        match (record, &calls) {
            // Part of a run is better than no recording, and worse than one that is there.
            (Some(path), Some(calls)) if safe || !path.exists() => {
                keep_if_longer(path, 1 + calls.len())?;
                write_file(path, |out| calls.publish(out))?;
            }
            (Some(path), None) if safe && !path.exists() => {
                let (seed, run) = (header.seed, String::new());
                write_file(path, |out| Ok(out.write_all(&Header { seed, run }.line())?))?;
            }
            _ => {}
        }
        if safe || calls.is_none() {
            return journal.remove();
        }
        if journal.can_resume() {
            tell("The finished calls are kept: repeat this command to go on from them.");
        }
        Ok(())
    }
}

fn read_recording(path: &Path) -> Result<Recording> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    Recording::read(File::open(path)?, Damage::Refuse)?.context("it is empty")
}

fn unreplayable(path: &Path) -> String {
    format!("cannot replay {}", path.display())
}
