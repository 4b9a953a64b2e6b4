//! Which cases each subject gets. Subjects that need the same cases share one checking pass.

use std::sync::Arc;

use anyhow::Result;
use host_core::base::{Halt, Progress};
use host_corpus::{Corpus, Query, Selection};
use host_score::suites::{self, Suite};

pub struct Plan {
    corpus: Arc<Corpus>,
    /// Its `suites` are those of `--suite`, and empty without that flag.
    pub query: Query,
    selections: Vec<Arc<Selection>>,
}

impl Plan {
    /// Users' files are checked at once, before any guest is compiled.
    pub fn new(corpus: Corpus, query: Query, halt: &Halt) -> Result<Self> {
        let mut plan = Self {
            corpus: corpus.into(),
            query,
            selections: Vec::new(),
        };
        if !plan.corpus.source.is_public() {
            plan.select(&suites::unasked(), halt)?;
        }
        Ok(plan)
    }

    /// False for a shard or chosen cases.
    pub fn is_whole(&self) -> bool {
        self.query.shard.is_none() && self.query.ids.is_empty()
    }

    /// The cases for a subject on which `fitting` run unasked. There may be cases of other suites too.
    pub fn select(&mut self, fitting: &[Suite], halt: &Halt) -> Result<Arc<Selection>> {
        let (asked, is_embedded) = (&self.query.suites, self.corpus.source.is_public());
        let unasked = suites::unasked();
        let (suites, wants_chat) = match &asked[..] {
            [] if is_embedded => (fitting, false),
            [] => (
                &*unasked,
                fitting.contains(&suites::CHAT) && !fitting.contains(&suites::TRUST),
            ),
            asked => (asked, asked.contains(&suites::CHAT)),
        };
        let prompts_as_chat = wants_chat && !is_embedded;
        // Put to an assistant in place of a detector, the prompts are not left out.
        let is_replaced =
            |suite: &Suite| prompts_as_chat && asked.is_empty() && *suite == suites::TRUST;
        let suites: Vec<Suite> = suites
            .iter()
            .copied()
            .filter(|suite| !is_replaced(suite))
            .collect();
        let is_same = |made: &&Arc<Selection>| {
            made.query.suites == suites && made.query.prompts_as_chat == prompts_as_chat
        };
        if let Some(made) = self.selections.iter().find(is_same) {
            return Ok(made.clone());
        }
        let _progress = Progress::spinner("Checking the cases");
        let selection = Arc::new(Selection::new(
            self.corpus.clone(),
            Query {
                suites,
                prompts_as_chat,
                ..self.query.clone()
            },
            halt,
        )?);
        selection.ensure_not_empty()?;
        self.selections.push(selection.clone());
        Ok(selection)
    }
}
