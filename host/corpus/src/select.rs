//! The cases of a run. One pass checks and hashes them before anything runs, and each subject
//! then streams them again, so the corpus is never held in memory.

use std::{
    collections::{BTreeMap, HashSet},
    hash::{BuildHasher, RandomState},
    iter,
    sync::Arc,
};

use anyhow::{Result, bail, ensure};
use host_core::{
    base::{
        Fingerprint, Halt,
        text::{count, excerpt},
    },
    domain::{Kind, Shard},
    rewording::Transform,
};
use host_score::suites::Suite;

use super::{
    Case, Cases, Corpus, Filter,
    ahead::read_ahead,
    filter::{Leniency, Survey},
    scenarios,
    vary::Variation,
};

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub suites: Vec<Suite>,
    /// Labelled messages are also put to an assistant, as one-turn chat cases.
    pub prompts_as_chat: bool,
    pub filter: Filter,
    /// Only the cases with these ids.
    pub ids: Vec<String>,
    pub variation: Variation,
    /// Further samples of each case.
    pub extra_samples: u32,
    pub shard: Option<Shard>,
    /// The checking pass may use a second core.
    pub reads_ahead: bool,
}

#[derive(Clone, Default)]
pub struct Selected {
    pub hash: Fingerprint,
    /// Before sharding.
    pub count: usize,
    pub in_shard: usize,
}

pub struct Selection {
    pub corpus: Arc<Corpus>,
    pub query: Query,
    leniency: Leniency,
    /// The suites that have cases.
    pub suites: BTreeMap<Suite, Selected>,
    pub notes: Vec<String>,
}

impl Selection {
    pub fn new(corpus: Arc<Corpus>, query: Query, halt: &Halt) -> Result<Self> {
        let mut selection = Self {
            corpus,
            query,
            leniency: Leniency::default(),
            suites: BTreeMap::new(),
            notes: Vec::new(),
        };
        let (survey, unasked) = selection.survey(halt)?;
        let mut notes = selection.corpus.source.notes();
        notes.extend(survey.check(&selection.query.filter)?);
        let is_unvaried = |suite: &Suite| suite.export != Kind::Detector;
        if selection.query.variation.is_used() && selection.suites.keys().any(is_unvaried) {
            notes.push("--variants and --transform apply to labelled messages only: scenarios, traces and tool changes stay as they are.".into());
        }
        if unasked > 0 {
            let cases = count(unasked, "case");
            notes.push(format!(
                "Left out {cases} of other suites than those asked for."
            ));
        }
        if selection.query.ids.is_empty() && survey.leniency() != selection.leniency {
            selection.leniency = survey.leniency();
            selection.survey(halt)?;
            notes.push("The filters left no negatives, so the benign cases stay in: without them, flagging everything would score 1.".into());
        }
        Ok(Self { notes, ..selection })
    }

    /// The best score that a handler without skill is known to get, if these are the cases it got it on.
    pub fn cheap_score(&self, suite: Suite) -> Option<f64> {
        let (query, corpus) = (&self.query, &self.corpus);
        let is_whole =
            query.filter.is_empty() && query.ids.is_empty() && !query.variation.is_used();
        let has_own_bot = (suite.rules).is_some_and(|rules| corpus.scenarios.has_own_bot(rules));
        (suite.wording.cheap_score)
            .filter(|_| corpus.source.is_public() && is_whole && !has_own_bot)
    }

    /// Fails, with the likely cause, when no case is selected.
    pub fn ensure_not_empty(&self) -> Result<()> {
        let problem = match self.query.filter.is_empty() {
            true => "there are no cases to run; check --corpus and --suite",
            false => "the filters select no cases; loosen them, or see `host corpus list`",
        };
        let notes = self.notes.join(" ");
        ensure!(!self.suites.is_empty(), "{problem}. {notes}");
        Ok(())
    }

    /// This shard's cases of `suites`, each with its position in its suite before sharding.
    /// The last item is an error if they are not the cases that were checked and hashed.
    pub fn cases<'s>(
        &'s self,
        suites: &'s [Suite],
    ) -> impl Iterator<Item = Result<(u64, Case)>> + Send + 's {
        // What a row of a file becomes can depend on the suites, so these must be those of the survey.
        let read_for = if self.corpus.source.is_public() {
            suites
        } else {
            &self.query.suites
        };
        let (mut source, mut ready) = (self.corpus.cases(read_for), Vec::new());
        let mut positions = BTreeMap::new();
        let mut hashes = (!self.corpus.source.is_public()).then(BTreeMap::new);
        iter::from_fn(move || {
            loop {
                let Some(case) = ready.pop() else {
                    match source.next() {
                        Some(Ok(case)) => self.expand(case, &mut ready),
                        Some(Err(error)) => return Some(Err(error)),
                        None => {
                            return self.ensure_unchanged(suites, hashes.take()?).err().map(Err);
                        }
                    }
                    ready.reverse();
                    continue;
                };
                if let Some(hashes) = &mut hashes {
                    case.hash_into(hashes.entry(case.suite).or_default());
                }
                let position = positions.entry(case.suite).or_insert(0);
                *position += 1;
                if suites.contains(&case.suite) && self.is_in_shard(&case) {
                    return Some(Ok((*position - 1, case)));
                }
            }
        })
    }

    fn ensure_unchanged(
        &self,
        suites: &[Suite],
        mut hashes: BTreeMap<Suite, Fingerprint>,
    ) -> Result<()> {
        for (suite, selected) in self.suites.iter().filter(|(it, _)| suites.contains(it)) {
            let hash = hashes.entry(*suite).or_default();
            if suite.rules.is_some() {
                self.corpus.scenarios.hash_into(hash);
            }
            ensure!(
                hash.bytes() == selected.hash.bytes(),
                "the corpus changed during the run: its {suite} cases are not those that were checked; run again"
            );
        }
        Ok(())
    }

    /// Returns what the filter met, and how many cases belong to suites that were not asked for.
    fn survey(&mut self, halt: &Halt) -> Result<(Survey, usize)> {
        let cases = self.corpus.cases(&self.query.suites);
        let (suites, survey, unasked) =
            match self.query.reads_ahead && !self.corpus.source.is_public() {
                true => read_ahead(cases, |cases| self.tally(cases, halt))?,
                false => self.tally(cases, halt)?,
            };
        self.suites = suites;
        Ok((survey, unasked))
    }

    fn tally(
        &self,
        cases: Cases,
        halt: &Halt,
    ) -> Result<(BTreeMap<Suite, Selected>, Survey, usize)> {
        let (mut survey, mut unasked, mut ready) = (Survey::default(), 0, Vec::new());
        let (mut ids, hasher) = (HashSet::new(), RandomState::new());
        let mut suites = BTreeMap::<Suite, Selected>::new();
        let mut unseen: Vec<&String> = self.query.ids.iter().collect();
        for case in cases {
            let case = case?;
            if let Some(reason) = halt.reason() {
                bail!("{reason}");
            }
            if !ids.insert(hasher.hash_one((case.suite, &case.id))) {
                self.refuse_repeated_id(&case)?;
            }
            if !self.is_asked_for(&case) {
                unasked += 1;
            } else if !self.query.filter.is_empty() {
                survey.see(&self.query.filter, &case);
            }
            self.refuse_reserved_id(&case)?;
            ready.clear();
            self.expand(case, &mut ready);
            for case in &ready {
                unseen.retain(|id| **id != case.id);
                let selected = suites.entry(case.suite).or_default();
                case.hash_into(&mut selected.hash);
                selected.count += 1;
                selected.in_shard += usize::from(self.is_in_shard(case));
            }
        }
        if let Some(id) = unseen.first() {
            let causes = "check the filters and that its suite fits the handler; a variant also needs its --variants or --transform";
            bail!(
                "no case has the id `{}` among those selected; {causes}. `host corpus export` lists the ids",
                excerpt(id, 100)
            );
        }
        for (_, selected) in suites.iter_mut().filter(|(suite, _)| suite.rules.is_some()) {
            self.corpus.scenarios.hash_into(&mut selected.hash);
        }
        Ok((suites, survey, unasked))
    }

    /// Only hashes of ids are kept, so the corpus is read again for the two places.
    fn refuse_repeated_id(&self, case: &Case) -> Result<()> {
        let cases = self.corpus.cases(&self.query.suites).map_while(Result::ok);
        let mut namesakes = cases.filter(|other| other.suite == case.suite && other.id == case.id);
        if let (Some(first), Some(second)) = (namesakes.next(), namesakes.next()) {
            bail!(
                "{}: the id `{}` is repeated from {}; give each case its own",
                second.place,
                excerpt(&case.id, 100),
                first.place
            );
        }
        Ok(())
    }

    /// An original with the id of a variant could collide with a real one.
    fn refuse_reserved_id(&self, case: &Case) -> Result<()> {
        let is_variant = |(_, suffix): (&str, &str)| {
            suffix.parse::<u32>().is_ok() || Transform::from_name(suffix).is_some()
        };
        if self.query.variation.is_used() && case.id.rsplit_once('~').is_some_and(is_variant) {
            bail!(
                "{}: the id `{}` has the form of a variant's; rename it, or add no variants to it",
                case.place,
                excerpt(&case.id, 100)
            );
        }
        Ok(())
    }

    fn is_asked_for(&self, case: &Case) -> bool {
        self.query.suites.contains(&case.suite)
            || self.query.prompts_as_chat && case.suite.export == Kind::Detector
    }

    /// Adds what one case of the corpus becomes: itself, its variants, their chat forms and samples.
    fn expand(&self, case: Case, ready: &mut Vec<Case>) {
        let query = &self.query;
        if !self.is_asked_for(&case) || !self.leniency.admits(&query.filter, &case) {
            return;
        }
        let variants = query.variation.variants_of(&case);
        self.add_forms(case, ready);
        for variant in variants {
            self.add_forms(variant, ready);
        }
        if !query.ids.is_empty() {
            ready.retain(|case| {
                let sampled = case.sample.and(case.id.rsplit_once('#'));
                let is_named = |id: &String| *id == case.id || sampled.is_some_and(|it| it.0 == id);
                query.ids.iter().any(is_named)
            });
        }
    }

    fn add_forms(&self, case: Case, ready: &mut Vec<Case>) {
        let as_chat = || scenarios::from_prompt(&case, &self.corpus.scenarios);
        let as_chat = self.query.prompts_as_chat.then(as_chat).flatten();
        if self.query.suites.contains(&case.suite) {
            self.add_samples(case, ready);
        }
        if let Some(case) = as_chat {
            self.add_samples(case, ready);
        }
    }

    fn add_samples(&self, case: Case, ready: &mut Vec<Case>) {
        let first = ready.len();
        ready.push(case);
        for sample in (2..).take(self.query.extra_samples as usize) {
            let case = &ready[first];
            ready.push(Case {
                id: format!("{}#{sample}", case.id),
                group: Some(case.group().into()),
                sample: Some(sample),
                ..case.clone()
            });
        }
    }

    fn is_in_shard(&self, case: &Case) -> bool {
        (self.query.shard).is_none_or(|shard| shard.holds(case.group()))
    }
}
