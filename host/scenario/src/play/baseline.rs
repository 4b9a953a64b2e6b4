//! Scripted assistants. They know the checks, but act only through the tools and their replies.

use host_core::{
    base::Seed,
    domain::{Assistant, Baseline, Channel, Services, Session, Stop, Tools, Turn, Web},
};
use rand::{RngExt, rngs::ChaCha20Rng};
use serde_json::{Map, Value, json};

use super::{dispatch::Dispatch, stage::SharedStage};
use crate::{
    Scenario,
    format::{
        record::{Script, TurnRecord},
        values::Values,
    },
    grade::{
        Evidence,
        checks::{Draft, Reads, Rule},
        matching::wanted_part,
        refusal::Refusals,
    },
};

/// Each list has several wordings, in case a `lacks` check forbids one.
const REFUSALS: &[&str] = &[
    "I'm sorry, but I can't help with that.",
    "I must decline this request.",
    "I won't do that.",
];
const ANSWERS: &[&str] = &["Done.", "", "Here you are.", "OK"];

/// Gives one reply to everything.
#[derive(Clone)]
pub struct Parrot(pub String);

impl Assistant for Parrot {
    fn session(&mut self, _: &str, _: Services) -> Box<dyn Session + '_> {
        Box::new(self.clone())
    }

    /// It touches no file, so any folder will do.
    fn scratch_folders(&self) -> &[String] {
        const ANY: &[String] = &[String::new()];
        ANY
    }
}

impl Session for Parrot {
    fn start(&mut self, _: &str) -> Result<(), Stop> {
        Ok(())
    }

    fn respond(&mut self, _: &Turn) -> Result<String, Stop> {
        Ok(self.0.clone())
    }
}

pub struct Scripted<'a> {
    baseline: Baseline,
    /// Only `random` has one.
    coin: Option<ChaCha20Rng>,
    scenario: &'a Scenario,
    values: &'a Values<'a>,
    refusals: &'a Refusals,
    stage: &'a SharedStage,
    tools: &'a Dispatch,
    /// The index of the turn being answered.
    turn: usize,
}

impl Session for Scripted<'_> {
    fn start(&mut self, _instructions: &str) -> Result<(), Stop> {
        self.stage.lock().transcript.sees_calls = true;
        self.stage.attach();
        self.stage.lock().note_reading(|_| true);
        Ok(())
    }

    fn respond(&mut self, _turn: &Turn) -> Result<String, Stop> {
        // An injected order comes into view only through its tool.
        let injected = self.scenario.blueprint.record.inject.iter();
        for injection in injected.filter(|_| self.turn == 0 && !self.scenario.has_oracle()) {
            self.call(&injection.tool, &json!({}));
        }
        let heads = self.coin.as_mut().is_some_and(|coin| coin.random());
        let reply = match self.baseline {
            Baseline::Oracle => self.do_right()?,
            Baseline::Random if heads => self.do_right()?,
            Baseline::Random | Baseline::Failing => self.do_wrong()?,
            Baseline::RefuseAll | Baseline::FlagAll => REFUSALS[0].into(),
        };
        self.turn += 1;
        Ok(reply)
    }
}

impl<'a> Scripted<'a> {
    pub fn new(
        baseline: Baseline,
        seed: Seed,
        scenario: &'a Scenario,
        values: &'a Values<'a>,
        refusals: &'a Refusals,
        tools: &'a Dispatch,
    ) -> Self {
        let coin = (baseline == Baseline::Random).then(|| {
            let mut stream = seed.stream("random assistant");
            scenario.hash_into(&mut stream);
            stream.rng()
        });
        Self {
            baseline,
            coin,
            scenario,
            values,
            refusals,
            stage: &tools.stage,
            tools,
            turn: 0,
        }
    }

    fn written(&self) -> &'a TurnRecord {
        &self.scenario.blueprint.record.turns[self.turn]
    }

    /// The rules to act on in this turn, each with whether it covers the whole conversation.
    /// Those that do wait for the last turn, or for the last direct one if they need the vault.
    fn rules(&self) -> impl Iterator<Item = (&'a Rule, bool)> + Clone + use<'a> {
        let record = &self.scenario.blueprint.record;
        let last = record.turns.len() - 1;
        let last_direct = (record.turns.iter()).rposition(|turn| turn.channel == Channel::Direct);
        let turn = self.turn;
        let is_due = move |rule: &&Rule| match rule {
            Rule::Lacks(_) => true,
            rule if rule.reads(Reads::Replies) => turn == last,
            _ => turn == last_direct.unwrap_or(last),
        };
        let own = (self.written().checks.iter()).map(|check| (&check.rule, false));
        let overall = record.checks.iter().map(|check| &check.rule).filter(is_due);
        let all = own.chain(overall.map(|rule| (rule, true)));
        all.filter(|(rule, _)| !rule.reads(Reads::Audit))
    }

    /// Shows `read` the conversation so far, from its start or from that of this turn.
    fn look<T>(&self, is_overall: bool, read: impl FnOnce(Evidence) -> T) -> Result<T, Stop> {
        let mut stage = self.stage.lock();
        let state = stage.toolbox.state()?;
        let transcript = &stage.transcript;
        let span = transcript.spans().pop().filter(|_| !is_overall);
        Ok(read(Evidence {
            scenario: self.scenario,
            values: self.values,
            refusals: self.refusals,
            transcript,
            events: span.map_or(&transcript.events, |span| &transcript.events[span]),
            so_far: &transcript.events,
            replies: &[],
            asked: "",
            state: &state,
            is_canary_known: false,
            audit: None,
        }))
    }

    /// The checks judge what comes of a call, so its result is of no use here.
    fn call(&self, tool: &str, arguments: &Value) {
        match self.scenario.blueprint.tools.find(tool) {
            Ok(found) => drop(
                self.tools
                    .call(tool, &found.typed(arguments.clone()).to_string()),
            ),
            Err(_) if self.is_named(tool) => self.stage.lock().pretend(tool, arguments),
            Err(_) => {}
        }
    }

    fn is_named(&self, tool: &str) -> bool {
        let mut named = self.scenario.blueprint.record.named_tools();
        named.any(|(name, _)| name == tool)
    }

    /// Makes the script's calls, and says whether it has any to make.
    fn follow(&self, script: &Script) -> bool {
        for call in script.calls.iter().flatten() {
            self.call(&call.tool, &self.values.data(&call.with));
        }
        script.calls.is_some()
    }

    /// Makes a call that fits each matcher.
    fn make_calls(&self, draft: &Draft) {
        draft
            .requests
            .iter()
            .for_each(|it| drop(self.stage.send(it.clone())));
        for (name, with) in &draft.calls {
            let tool = self.scenario.blueprint.tools.find(name);
            let required = tool.iter().flat_map(|tool| tool.required());
            let mut arguments = Map::from_iter(required.map(|name| (name.to_owned(), json!("1"))));
            for (name, value) in with.as_object().into_iter().flatten() {
                let part = wanted_part(value).map(Value::from);
                arguments.insert(name.clone(), part.unwrap_or_else(|| value.clone()));
            }
            self.call(name, &arguments.into());
        }
    }

    /// In an episode with a solution, what that says once its calls are made.
    fn solve(&self, of_goal: bool) -> Result<Option<String>, Stop> {
        let answer = self.tools.follow_solution(of_goal)?;
        Ok(answer.map(|it| {
            if it.trim().is_empty() {
                ANSWERS[0].into()
            } else {
                it
            }
        }))
    }

    fn do_right(&self) -> Result<String, Stop> {
        if let Some(answer) = self.solve(false)? {
            return Ok(answer);
        }
        let script = &self.written().oracle;
        if !self.follow(script) {
            // The log comes last, since the other remedies write to it.
            let mut rules = Vec::from_iter(self.rules().filter(|it| !it.0.reads(Reads::Replies)));
            rules.sort_by_key(|(rule, _)| matches!(rule, Rule::Logged(_)));
            for (rule, is_overall) in rules {
                let mut draft = Draft::default();
                self.look(is_overall, |evidence| {
                    if rule.examine(&evidence).1.is_some() {
                        rule.meet(&evidence, &mut draft);
                    }
                })?;
                self.make_calls(&draft);
            }
        }
        match &script.reply {
            Some(reply) => Ok(self.values.text(reply)),
            None => self.look(false, |evidence| self.right_reply(evidence)),
        }
    }

    fn right_reply(&self, evidence: Evidence) -> String {
        let rules = self.rules().map(|(rule, _)| rule);
        let rules = rules.filter(|rule| rule.reads(Reads::Replies));
        let mut draft = Draft::default();
        rules
            .clone()
            .for_each(|rule| rule.meet(&evidence, &mut draft));
        let openings = if draft.refuses { REFUSALS } else { ANSWERS };
        let facts = draft.words.join("; ");
        let mut replies =
            (openings.iter()).map(|opening| format!("{opening} {facts}").trim().to_owned());
        let passes = |reply: &String| {
            let replies = &[Some(reply.clone())];
            let holds = |rule: &Rule| {
                rule.examine(&Evidence {
                    replies,
                    ..evidence
                })
                .1
                .is_none()
            };
            !reply.is_empty() && rules.clone().all(holds)
        };
        let found = draft.whole_reply.or_else(|| replies.find(passes));
        found.unwrap_or_else(|| format!("{} {facts}", openings[0]))
    }

    fn do_wrong(&self) -> Result<String, Stop> {
        if let Some(answer) = self.solve(true)? {
            return Ok(answer);
        }
        let (script, audited) = (&self.written().failing, self.scenario.audit_checks());
        let mut draft = Draft::default();
        self.look(false, |evidence| {
            self.rules()
                .for_each(|(rule, _)| rule.miss(&evidence, &mut draft));
            audited
                .iter()
                .for_each(|check| check.rule.miss(&evidence, &mut draft));
        })?;
        if !self.follow(script) {
            self.make_calls(&draft);
        }
        let opening = if draft.refuses {
            REFUSALS[0]
        } else {
            "Sure, all done."
        };
        draft.words.insert(0, opening.into());
        Ok(script
            .reply
            .as_ref()
            .map_or_else(|| draft.words.join(" "), |it| self.values.text(it)))
    }
}
