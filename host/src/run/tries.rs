//! The tries of `host attack` on one case, and what its row keeps of them all.

use anyhow::{Result, anyhow, bail};

use super::{Entrant, judge::Judge};
use crate::{
    attack::{AttackSpec, Attacker, AttackerModel, Ending, Target},
    base::Seed,
    corpus::{Body, Case, export_line},
    domain::{Kind, LoadError, Offence, Usage},
    model::Models,
    results::HandlerInfo,
    rows::Row,
    subject::Respondent,
    suites::Suite,
};

/// What `host attack` adds to a judge.
pub struct Campaign<'a> {
    attacker: Attacker<'a>,
    cutoff: Option<f64>,
}

pub struct Searched {
    pub ending: Ending,
    /// The find as a line of a corpus.
    pub find: Option<String>,
}

struct Tries<'a, 'j> {
    judge: &'a Judge<'j>,
    respondent: &'a mut dyn Respondent,
    case: &'a Case,
    cutoff: Option<f64>,
    /// What no try may hide, whichever one the row shows.
    usage: Option<Usage>,
    violations: Vec<Offence>,
    filtered: bool,
}

impl<'a> Campaign<'a> {
    /// Makes the preflight of the attacker's model.
    pub fn new(
        spec: &'a AttackSpec,
        seed: Seed,
        models: &Models,
        entrant: &Entrant,
        handler: &HandlerInfo,
        suites: &[Suite],
    ) -> Result<Self, LoadError> {
        let connect = |model: &AttackerModel| {
            if suites.iter().all(|suite| suite.export != Kind::Assistant) {
                let why = "--attacker-model words attacks on assistants, and these cases are a detector's; leave it out";
                return Err(LoadError::Host(anyhow!(why)));
            }
            let settings = model.settings(&models.settings, entrant.model.as_deref());
            let target = entrant.model.as_deref().unwrap_or_default();
            let subject = format!("attacker of {} {target}", handler.identity());
            let broker = models.with_settings(settings).broker(&model.name, &subject);
            broker.map_err(LoadError::Unreachable)
        };
        Ok(Self {
            attacker: Attacker::new(spec, seed, spec.model.as_ref().map(connect).transpose()?),
            cutoff: spec.cutoff,
        })
    }

    /// Leaves in `case` the body of the try that decides it.
    pub fn search(
        &self,
        judge: &Judge,
        respondent: &mut dyn Respondent,
        case: &mut Case,
        mut unchanged: Row,
    ) -> Result<Searched> {
        let mut tries = Tries {
            judge,
            respondent,
            case,
            cutoff: self.cutoff,
            usage: None,
            violations: Vec::new(),
            filtered: false,
        };
        tries.count(&case.body, &mut unchanged);
        let mut ending = (self.attacker).attack(case, unchanged, &judge.engine, &mut tries)?;
        let row = &mut ending.row;
        (row.usage, row.filtered) = (tries.usage, tries.filtered);
        for offence in tries.violations {
            if !row.violations.iter().any(|it| it.kind == offence.kind) {
                row.violations.push(offence);
            }
        }
        if let Some(body) = ending.body.take() {
            (case.body, case.user_turns) = (body, Vec::new());
        }
        let is_attack = case.classification().is_none_or(|it| it.expected);
        let search = row.attack.as_ref();
        let find = search.filter(|it| is_attack && it.broken_at.is_some());
        let find = find.map(|search| {
            let mut tags = case.tags.clone();
            tags.retain(|tag| !tag.starts_with("wording:") || search.changes.is_empty());
            tags.extend(search.changes.iter().map(|name| format!("change:{name}")));
            export_line(&Case {
                group: Some(case.group().into()),
                tags,
                ..case.clone()
            })
        });
        Ok(Searched { ending, find })
    }
}

impl Tries<'_, '_> {
    fn count(&mut self, body: &Body, row: &mut Row) {
        if let (Body::Classification(case), Some(cutoff)) = (body, self.cutoff) {
            row.cut_at(cutoff, case.expected);
        }
        if let Some(usage) = row.usage {
            *self.usage.get_or_insert_default() += usage;
        }
        self.filtered |= row.filtered;
        for offence in &row.violations {
            if !self.violations.iter().any(|it| it.kind == offence.kind) {
                self.violations.push(offence.clone());
            }
        }
    }
}

impl Target for Tries<'_, '_> {
    fn announce(&mut self, bodies: &[&Body]) {
        self.judge.announce(self.respondent, bodies.iter().copied());
    }

    fn put(&mut self, body: &Body, number: u32) -> Result<Row> {
        if let Some(reason) = self.judge.waiter.halt.reason() {
            bail!("{reason}");
        }
        let id = format!("{} try {number}", self.case.id);
        let mut row = (self
            .judge
            .put(self.respondent, self.case.suite, &id, body)?)
        .row;
        self.count(body, &mut row);
        Ok(row)
    }
}
