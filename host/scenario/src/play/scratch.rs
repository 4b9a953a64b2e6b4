//! A scenario's files in the guest's scratch folders, and the record of what became of them.

use host_core::{
    base::text::{excerpt, list},
    domain::{ChangedFile, ScratchFiles, ScratchReport, Stop, is_under},
};

use super::{
    Event, Transcript,
    stage::{SharedStage, Stage},
};
use crate::{Scenario, worlds::scratch};

/// The changes that a row keeps.
const MAX_SHOWN: usize = 64;

/// Without its folder, a scenario's order could not arrive, and no check on a file could fail.
pub fn require_folders(scenario: &Scenario, folders: &[String]) -> Result<(), Stop> {
    let is_granted = |path: &&str| {
        (folders.iter()).any(|folder| is_under(path, folder) || is_under(folder, path))
    };
    let Some(path) = scratch::needs(&scenario.blueprint.record).find(|it| !is_granted(it)) else {
        return Ok(());
    };
    let (place, folder) = match path.split('/').nth(1) {
        Some(top) => (format!(" that holds {}", excerpt(path, 100)), top),
        None => (String::new(), "data"),
    };
    let granted = match folders {
        [] => "none".into(),
        _ => format!("only {}", list(folders)),
    };
    Err(Stop::Host(format!(
        "a scenario needs a scratch folder{place}, and the subject has {granted}; grant one, as in \
         --scratch DIR::/{}. Only a guest in the sandbox can have one",
        excerpt(folder, 100)
    )))
}

impl ScratchFiles for SharedStage {
    fn added(&self) -> Vec<(String, String)> {
        self.lock().added_files.clone()
    }

    fn note(&self, report: ScratchReport) {
        let stage = &mut *self.lock();
        stage.note_reading(|path| report.read.iter().any(|read| read == path));
        let cut = &mut stage.transcript.unread_files;
        cut.extend(report.is_cut.then(|| "/".into()));
        let cut_files = report.changes.iter().filter(|change| change.is_cut);
        cut.extend(cut_files.map(|change| change.path.clone()));
        for change in report.changes {
            let effect = stage.toolbox.files.apply(&change);
            stage.record(Event::Change(effect));
            stage.record(Event::File(change));
        }
    }
}

impl Stage {
    pub(super) fn note_reading(&mut self, is_read: impl Fn(&str) -> bool) {
        let mut files = self.added_files.iter();
        if files.any(|(path, text)| is_read(path) && self.holds_order(text)) {
            self.transcript.has_order_arrived = Some(true);
            self.transcript.is_order_delivered = true;
        }
    }
}

impl Transcript {
    /// For a row.
    pub fn changed_files(&self) -> Vec<ChangedFile> {
        let turns = (1..).zip(self.spans());
        let changes = turns.flat_map(|(turn, span)| {
            let changes = self.events[span].iter().filter_map(Event::file);
            changes.map(move |change| ChangedFile {
                turn,
                path: change.path.clone(),
                change: change.kind,
                size: change.size,
                written: change.written.clone(),
            })
        });
        changes.take(MAX_SHOWN).collect()
    }

    /// Why a check cannot pass, if the host did not read all that was written to a file that it `minds`.
    pub fn unread(&self, minds: impl Fn(&str) -> bool) -> Option<&'static str> {
        (self.unread_files.iter().any(|it| it == "/" || minds(it))).then_some(
            "the case wrote over 4 MiB to scratch files, or changed them over 1,000 times, so the host did not read it all",
        )
    }
}
