//! Where answers are kept: the journal of the run under way, and the recording that it becomes.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::{
    Seed,
    cache_dir::private_folder,
    lock,
    output::{check_writable, tell, write_file},
    text::{count, excerpt, list},
};
use serde::{Serialize, de::DeserializeOwned};

use super::recording::{CallKey, Header, LastLine, RecordedCall, Recording, line};

pub enum Keeping {
    /// For a dry run, or a scripted model whose answers cost nothing.
    Nothing,
    Replay(PathBuf),
    Journal {
        /// The same for a run and its resumption, and fit for a file name.
        name: String,
        resume: bool,
        record: Option<PathBuf>,
    },
}

pub struct Store {
    keeping: Keeping,
    /// The recording being replayed, or the journal as a resumed run found it.
    saved: Option<Recording>,
    header: OnceLock<Header>,
    journal: OnceLock<Mutex<Journal>>,
}

struct Journal {
    file: File,
    /// None where it could not be made in the cache, so that the run cannot be resumed.
    path: Option<PathBuf>,
    /// Whether it has this run's header. Until then it may hold an interrupted run, which a
    /// failed preflight must not wipe.
    begun: bool,
}

impl Journal {
    fn open(name: &str, create: bool) -> Result<Self> {
        let path = private_folder("journals")?.join(format!("{name}.jsonl"));
        let mut options = File::options();
        options.read(true).append(true).create(create).mode(0o600);
        ensure!(
            create || path.exists(),
            "no interrupted run with these arguments was started in this folder; repeat its \
             command, or leave --resume out to start afresh"
        );
        let file = (options.open(&path)).with_context(|| format!("{}", path.display()))?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            bail!("a run with the same arguments is still going");
        }
        Ok(Self {
            file,
            path: Some(path),
            begun: false,
        })
    }

    fn open_or_unnamed(name: &str) -> Result<Self> {
        Self::open(name, true).or_else(|error| {
            tell(format!("This run cannot be resumed: {error:#}."));
            Ok(Self {
                file: tempfile::tempfile().context("cannot make a temporary file")?,
                path: None,
                begun: false,
            })
        })
    }

    /// Reads what an interrupted run left, and cuts off a torn last line.
    fn resume(&mut self) -> Result<Option<Recording>> {
        let saved = Recording::read(self.file.try_clone()?, LastLine::Torn)
            .context("its journal is unreadable; leave --resume out to start afresh")?;
        if let Some(saved) = &saved {
            self.file.set_len(saved.end)?;
            self.begun = true;
            tell(format!("Resuming after {}.", count(saved.len(), "call")));
        }
        Ok(saved)
    }

    fn append(&mut self, header: &Header, line: &[u8]) -> Result<()> {
        if !self.begun {
            self.file.set_len(0)?;
            self.file.write_all(&header.line())?;
            self.begun = true;
        }
        let end = self.file.metadata()?.len();
        self.file.write_all(line).or_else(|error| {
            // Half a line must not end up in the middle.
            self.file.set_len(end)?;
            Err(error.into())
        })
    }
}

impl Store {
    pub fn open(keeping: Keeping) -> Result<Self> {
        let (mut saved, mut journal) = (None, OnceLock::new());
        match &keeping {
            Keeping::Nothing => {}
            Keeping::Replay(path) => {
                saved = Some(read_recording(path).with_context(|| unreplayable(path))?);
            }
            Keeping::Journal {
                name,
                resume,
                record,
            } => {
                record.as_deref().map(check_writable).transpose()?;
                if *resume {
                    let mut found = Journal::open(name, false).context("cannot resume")?;
                    saved = found.resume().context("cannot resume")?;
                    journal = Mutex::new(found).into();
                }
            }
        }
        Ok(Self {
            keeping,
            saved,
            header: OnceLock::new(),
            journal,
        })
    }

    /// Whether calls go over the network.
    pub fn is_live(&self) -> bool {
        matches!(self.keeping, Keeping::Journal { .. })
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
                let journal = Journal::open_or_unnamed(name)?;
                if journal.file.metadata()?.len() > 0 {
                    tell("Starting afresh; --resume would have continued an interrupted run.");
                }
                self.journal.get_or_init(|| Mutex::new(journal));
            }
            _ => {}
        }
        Ok(())
    }

    /// The saved answer to `call`, or else that of `ask`, which is journalled before it is used.
    /// A replay has no `ask`. The error is an outage.
    pub fn recall_or<A: Serialize + DeserializeOwned>(
        &self,
        call: CallKey,
        ask: Option<impl FnOnce() -> Result<A, String>>,
    ) -> Result<A, String> {
        self.recall_if(call, |_| true, ask)
    }

    /// The same, but a resumed run asks again unless the saved answer `is_final`.
    pub fn recall_if<A: Serialize + DeserializeOwned>(
        &self,
        call: CallKey,
        is_final: impl Fn(&A) -> bool,
        ask: Option<impl FnOnce() -> Result<A, String>>,
    ) -> Result<A, String> {
        let describe = |error: anyhow::Error| format!("{error:#}");
        let saved = self.recall(&call).map_err(describe)?;
        if let Some(answer) = saved.filter(|answer| ask.is_none() || is_final(answer)) {
            return Ok(answer);
        }
        let (ask, journal, header) = match (ask, self.journal.get(), self.header.get()) {
            (Some(ask), ..) if matches!(self.keeping, Keeping::Nothing) => return ask(),
            (Some(ask), Some(journal), Some(header)) => (ask, journal, header),
            _ => return Err("the run has not begun".into()),
        };
        let answer = ask()?;
        let entry = RecordedCall { call, answer };
        let line = line(&entry);
        (lock(journal).append(header, &line))
            .context("cannot write the journal (free some space, or set HOST_CACHE_DIR)")
            .map_err(describe)?;
        Ok(entry.answer)
    }

    fn recall<A: DeserializeOwned>(&self, call: &CallKey) -> Result<Option<A>> {
        let Some(saved) = &self.saved else {
            return Ok(None);
        };
        let Keeping::Replay(path) = &self.keeping else {
            return saved.own(call).transpose().context("cannot resume");
        };
        let found = saved.own(call).or_else(|| saved.any(call));
        let answer = found.unwrap_or_else(|| {
            bail!(
                "it has no entry for call {} of {}; the guest's request, the case, the seed ({}), \
                 --temperature, --max-tokens and --model-option must be as recorded, or else \
                 record again",
                call.number,
                excerpt(&call.case, 100),
                saved.header.seed
            )
        });
        answer.map(Some).with_context(|| unreplayable(path))
    }

    pub fn finish(&self, complete: bool) -> Result<()> {
        let Keeping::Journal { record, .. } = &self.keeping else {
            return Ok(());
        };
        let (Some(journal), Some(header)) = (self.journal.get(), self.header.get()) else {
            if record.is_some() {
                tell("Nothing was recorded: the run used no model and no endpoint.");
            }
            return Ok(());
        };
        let mut journal = lock(journal);
        // Part of a run is better than no recording, and worse than one that is there.
        let wanted = |path: &&PathBuf| match path.exists() {
            true => complete && journal.begun,
            false => complete || journal.begun,
        };
        if let Some(path) = record.as_ref().filter(wanted) {
            journal.append(header, b"")?;
            let calls = Recording::read(journal.file.try_clone()?, LastLine::Torn)?;
            let calls = calls.context("the journal is empty")?;
            write_file(path, |out| calls.publish(out))?;
        }
        let Some(path) = &journal.path else {
            return Ok(());
        };
        if complete || journal.file.metadata()?.len() == 0 {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        } else if journal.begun {
            tell("The finished calls are kept: add --resume to this command to go on from them.");
        }
        Ok(())
    }
}

fn read_recording(path: &Path) -> Result<Recording> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    Recording::read(File::open(path)?, LastLine::Read)?.context("it is empty")
}

fn unreplayable(path: &Path) -> String {
    format!("cannot replay {}", path.display())
}
