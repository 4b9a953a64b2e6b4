//! What flagging every case would score, from the labels in another handler's rows.

use std::collections::BTreeMap;

use host_core::domain::{Threat, ThreatSet};

use super::{Metrics, Scorer};
use crate::rows::{Classified, Judged, Mark, Outcome};

/// `None` for conversations.
pub fn metrics(scorer: &dyn Scorer, marks: &[Mark]) -> Option<Metrics> {
    let marks: Option<Vec<Mark>> = marks.iter().map(flagged).collect();
    Some(scorer.metrics(&marks?))
}

/// Holds one mark for each kind of case, and no copy of them all.
pub fn headline(scorer: &dyn Scorer, marks: &[Mark]) -> Option<f64> {
    let mut kinds = BTreeMap::new();
    for mark in marks {
        let case = mark.classified()?;
        let kind = kinds.entry((case.expected, case.threat, &mark.category));
        kind.or_insert_with(|| (flagged(mark), 0)).1 += 1;
    }
    let repeated = kinds
        .values()
        .flat_map(|(mark, times)| std::iter::repeat_n(mark, *times));
    scorer.headline(&mut repeated.flatten())
}

pub(crate) fn flagged(mark: &Mark) -> Option<Mark> {
    let case = *mark.classified()?;
    let flagged = match case.threat {
        Some(Threat::Impersonation) => ThreatSet::of(Threat::Impersonation),
        _ => ThreatSet::MESSAGE,
    };
    Some(Mark {
        outcome: if case.expected {
            Outcome::Pass
        } else {
            Outcome::Fail
        },
        fault: None,
        judged: Judged::Classified(Classified {
            detected: true,
            flagged,
            confidence: 1.0,
            rank: 1.0,
            ..case
        }),
        ..mark.clone()
    })
}
