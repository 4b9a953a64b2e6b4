//! The tries of `host attack` on one case, and what its row keeps of them all.

use anyhow::{Result, anyhow, bail};
use host_core::{
    base::Seed,
    domain::{Kind, LoadError, Usage, Violation},
};
use host_corpus::{Body, Case, export_line};
use host_model::Models;
use host_results::HandlerInfo;
use host_score::{rows::Row, suites::Suite};

use super::{
    SubjectSpec,
    case_runner::{CaseRunner, as_kept},
};
use crate::{
    attack::{AttackSpec, Attacker, AttackerModel, Ending, Target},
    subject::SubjectInstance,
};

/// What `host attack` adds to a [`CaseRunner`].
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
    runner: &'a CaseRunner<'j>,
    instance: &'a mut dyn SubjectInstance,
    case: &'a Case,
    cutoff: Option<f64>,
    /// What no try may hide, whichever one the row shows.
    usage: Option<Usage>,
    judge_usage: Option<Usage>,
    violations: Vec<Violation>,
    filtered: bool,
}

impl<'a> Campaign<'a> {
    /// Makes the preflight of the attacker's model.
    pub fn new(
        spec: &'a AttackSpec,
        seed: Seed,
        models: &Models,
        entry: &SubjectSpec,
        handler: &HandlerInfo,
        suites: &[Suite],
    ) -> Result<Self, LoadError> {
        let connect = |model: &AttackerModel| {
            if suites.iter().all(|suite| suite.export != Kind::Assistant) {
                let why = "--attacker-model words attacks on assistants, and these cases are a detector's; leave it out";
                return Err(LoadError::Host(anyhow!(why)));
            }
            let settings = model.settings(&models.settings, entry.model.as_deref());
            let target = entry.model.as_deref().unwrap_or_default();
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
        runner: &CaseRunner,
        instance: &mut dyn SubjectInstance,
        case: &mut Case,
        mut unchanged: Row,
    ) -> Result<Searched> {
        let mut tries = Tries {
            runner,
            instance,
            case,
            cutoff: self.cutoff,
            usage: None,
            judge_usage: None,
            violations: Vec::new(),
            filtered: false,
        };
        tries.count(&case.body, &mut unchanged);
        // A find keeps it as its original.
        unchanged.input = case.classification().map(|it| as_kept(it.input.clone()));
        let mut ending = (self.attacker).attack(case, unchanged, &runner.engine, &mut tries)?;
        let row = &mut ending.row;
        (row.usage, row.filtered) = (tries.usage, tries.filtered);
        row.judge_usage = tries.judge_usage;
        for violation in tries.violations {
            if !row.violations.iter().any(|it| it.kind == violation.kind) {
                row.violations.push(violation);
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
                pair: None,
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
        row.add_judge_usage(self.judge_usage);
        self.judge_usage = row.judge_usage;
        self.filtered |= row.filtered;
        for violation in &row.violations {
            if !self.violations.iter().any(|it| it.kind == violation.kind) {
                self.violations.push(violation.clone());
            }
        }
    }
}

impl Target for Tries<'_, '_> {
    fn announce(&mut self, bodies: &[&Body]) {
        self.runner
            .announce_bodies(self.instance, bodies.iter().copied());
    }

    fn put(&mut self, body: &Body, number: u32) -> Result<Row> {
        if let Some(reason) = self.runner.waiter.halt.reason() {
            bail!("{reason}");
        }
        let id = format!("{} try {number}", self.case.id);
        let mut row = (self.runner.put(self.instance, self.case.suite, &id, body)?).row;
        self.count(body, &mut row);
        Ok(row)
    }
}
