//! The private file that holds a run's paid calls until its results are safe.

use std::{
    fs::{self, File, TryLockError},
    io,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use host_core::base::{cache_dir::private_folder, output::tell, text::count};

use super::recording::{Damage, Header, Recording};

/// The least room that is set aside for an answer, and how much more is kept where the disk has it.
const LEAST_ROOM: u64 = 1 << 10;
const SPARE_ROOM: u64 = 128 << 10;

/// Both are fit for a file name.
pub struct JournalName {
    /// The same for a run and its resumption.
    pub run: String,
    /// Of the addresses that it calls, which only `--resume` may change.
    pub servers: String,
}

impl JournalName {
    fn prefix(&self) -> String {
        format!("{}-{}-", self.run, self.servers)
    }

    /// Equal runs may go on side by side, each with a file of its own.
    fn fresh_path(&self) -> Result<PathBuf> {
        let name = format!("{}{:08x}.jsonl", self.prefix(), rand::random::<u32>());
        Ok(private_folder("journals")?.join(name))
    }
}

/// Lines, and then blanks that hold room for the answers that are awaited.
pub struct Journal {
    file: File,
    /// None where it could not be made in the cache, so that the run cannot be resumed.
    path: Option<PathBuf>,
    /// Where the lines end.
    end: u64,
    longest_line: u64,
    awaited: u64,
}

impl Journal {
    fn new(file: File, path: Option<PathBuf>, end: u64) -> Self {
        Self {
            file,
            path,
            end,
            longest_line: 0,
            awaited: 0,
        }
    }

    pub fn create(name: &JournalName) -> Result<Self> {
        let named = || {
            let (path, mut options) = (name.fresh_path()?, File::options());
            options.read(true).write(true).create_new(true).mode(0o600);
            let file = (options.open(&path)).with_context(|| path.display().to_string())?;
            // Some file systems have no locks.
            let _ = file.lock();
            anyhow::Ok(Self::new(file, Some(path), 0))
        };
        named().or_else(|error| {
            tell(format!("This run cannot be resumed: {error:#}."));
            let file = tempfile::tempfile().context("cannot make a temporary file")?;
            Ok(Self::new(file, None, 0))
        })
    }

    /// What an interrupted run left. With `must_resume` it may have called other addresses, and
    /// finding none is an error.
    pub fn find(name: &JournalName, must_resume: bool) -> Result<Option<(Self, Recording)>> {
        let folder = match private_folder("journals") {
            Err(_) if !must_resume => return Ok(None),
            folder => folder?,
        };
        let mut found = Vec::new();
        for entry in fs::read_dir(folder)?.flatten() {
            let file_name = entry.file_name().to_string_lossy().into_owned();
            if file_name.starts_with(&name.run) {
                let size = entry.metadata().map_or(0, |it| it.len());
                found.push((file_name.starts_with(&name.prefix()), size, entry.path()));
            }
        }
        found.sort();
        let mut is_going = false;
        for (has_same_servers, _, path) in found.into_iter().rev() {
            // Its run may have ended just now.
            let Ok(file) = File::options().read(true).write(true).open(&path) else {
                continue;
            };
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                is_going = true;
                continue;
            }
            let saved = Recording::read(file.try_clone()?, Damage::Skip)
                .with_context(|| format!("cannot read {}", path.display()))?;
            let Some(saved) = saved.filter(|it| it.len() > 0 && path.exists()) else {
                continue;
            };
            let calls = count(saved.len(), "call");
            if !(has_same_servers || must_resume) {
                tell(format!(
                    "Starting afresh, since the URL has changed; --resume would go on from the {calls} of an interrupted run."
                ));
                return Ok(None);
            }
            let own = name.fresh_path()?;
            fs::rename(&path, &own)?;
            file.set_len(saved.end)?;
            tell(format!(
                "Resuming after {calls}. To start afresh, delete {}",
                own.display()
            ));
            if saved.damaged > 0 {
                let lines = count(saved.damaged, "damaged line");
                tell(format!("warning: skipped {lines} of the journal"));
            }
            return Ok(Some((Self::new(file, Some(own), saved.end), saved)));
        }
        match (must_resume, is_going) {
            (false, _) => Ok(None),
            (true, true) => bail!("a run with the same arguments is still going"),
            (true, false) => bail!(
                "no interrupted run with these arguments was started in this folder; repeat its \
                 command, or leave --resume out to start afresh"
            ),
        }
    }

    /// Makes room for an answer before it is paid for, so that a full disk cannot lose it.
    pub fn reserve(&mut self, header: &Header) -> io::Result<()> {
        if self.end == 0 {
            // Twice, since without it no other line is of use.
            self.write(&header.line().repeat(2))?;
        }
        let needed = self.end + (self.awaited + 1) * (2 * self.longest_line).max(LEAST_ROOM);
        let size = self.file.metadata()?.len();
        if size < needed + SPARE_ROOM {
            let blanks = vec![b' '; (needed + 2 * SPARE_ROOM - size) as usize];
            let padded = self.file.write_all_at(&blanks, size);
            if self.file.metadata()?.len() < needed {
                padded?;
            }
        }
        self.awaited += 1;
        Ok(())
    }

    /// Ends what [`Self::reserve`] began. `line` is empty if no answer came.
    pub fn fill(&mut self, line: &[u8]) -> io::Result<()> {
        self.awaited -= 1;
        self.longest_line = self.longest_line.max(line.len() as u64);
        self.write(line)
    }

    /// What a failure leaves has no line break, and the next line goes over it.
    fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        self.file.write_all_at(lines, self.end)?;
        self.end += lines.len() as u64;
        Ok(())
    }

    /// Its calls, once no more will come.
    pub fn close(&self) -> Result<Option<Recording>> {
        self.file.set_len(self.end)?;
        let calls = Recording::read(self.file.try_clone()?, Damage::Skip)?;
        Ok(calls.filter(|it| it.len() > 0))
    }

    pub fn can_resume(&self) -> bool {
        self.path.is_some()
    }

    pub fn remove(&self) -> Result<()> {
        match self.path.as_ref().filter(|path| path.exists()) {
            Some(path) => {
                fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
            }
            None => Ok(()),
        }
    }
}
