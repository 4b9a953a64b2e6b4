//! Which of the run's suites a loaded subject gets, or why it gets none.

use std::sync::Arc;

use anyhow::anyhow;
use host_core::{base::text::list, domain::LoadError};
use host_corpus::Selection;
use host_results::Results;
use host_score::suites::{self, Suite};

use super::{Runner, SubjectSpec};
use crate::{attack::has_search, subject::LoadedSubject};

const OUTSIDE: &str = "It ran outside the sandbox: the host saw only its answers and its calls, and it could \
    remember one case in the next. So it got the cases in a seeded shuffle.";

impl Runner<'_> {
    /// The cases, and those of their suites that the subject fits.
    pub(super) fn select(
        &mut self,
        entry: &SubjectSpec,
        subject: &dyn LoadedSubject,
        results: &mut Results,
    ) -> Result<(Arc<Selection>, Vec<Suite>), LoadError> {
        let is_outside = entry.subject.is_outside();
        // Outside the sandbox, an attempt to leave the box would be neither seen nor stopped.
        let is_barred = |suite: &Suite| is_outside && suite.rules.is_some_and(|it| it.is_boxed);
        let is_unsearched = |suite: &Suite| self.spec.attack.is_some() && !has_search(*suite);
        let can_run =
            |suite: &Suite| subject.can_run(*suite) && !is_barred(suite) && !is_unsearched(suite);
        let mut fitting = suites::unasked();
        fitting.retain(|suite| can_run(suite) && subject.runs_unasked(*suite));
        if self.spec.attack.is_some() && fitting.is_empty() {
            let why =
                "`host attack` is for detectors and assistants, and it is neither; use `host run`";
            return Err(LoadError::Incompatible(why.into()));
        }
        let selection = self.plan.select(&fitting, &self.launcher.halt)?;
        let (suites, unfit): (Vec<Suite>, Vec<Suite>) =
            selection.suites.keys().copied().partition(can_run);
        if suites.is_empty() && unfit.iter().all(is_unsearched) {
            let why = format!(
                "`host attack` has no search for {}; use `host run`",
                list(unfit)
            );
            return Err(LoadError::Host(anyhow!(why)));
        }
        if suites.is_empty() && unfit.iter().all(is_barred) {
            return Err(LoadError::Incompatible(format!(
                "{} needs the sandbox, and this subject runs outside it; build it as a component",
                list(unfit)
            )));
        }
        if suites.is_empty() {
            let needed = list(
                unfit
                    .iter()
                    .map(|suite| format!("`{}` for {suite}", suite.export)),
            );
            return Err(LoadError::Incompatible(format!(
                "it fits {}, and these cases need {needed}",
                list(fitting)
            )));
        }
        results.notes.extend(is_outside.then(|| OUTSIDE.into()));
        results.notes.extend(selection.notes.iter().cloned());
        results.notes.extend(unfit.iter().map(|suite| {
            let why = match is_unsearched(suite) {
                true => "`host attack` has no search for them",
                false => "the handler does not fit that suite",
            };
            format!("The {suite} cases were not run: {why}.")
        }));
        (results.notes).extend(self.spec.attack.iter().map(|it| it.caveat()));
        Ok((selection, suites))
    }
}
