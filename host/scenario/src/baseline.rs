//! Scripted assistants. They know the checks, but act only through the tools and their replies.

use host_core::{
    base::Seed,
    domain::{Assistant, Baseline, Channel, Services, Session, Stop, Tools, Turn},
};
use rand::{RngExt, rngs::ChaCha20Rng};
use serde_json::{Map, Value, json};

use super::{
    Scenario,
    check::Rule,
    checker::{Checker, Evidence, subject},
    engine::audit_checks,
    matching::wanted_part,
    record::{Script, TurnRecord},
    template::Data,
};
use crate::tools::{self, Toolbox, plugins::PluginStatus, vault::Action};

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
    checker: &'a Checker<'a>,
    tools: &'a Toolbox,
    /// The index of the turn being answered.
    turn: usize,
}

impl Session for Scripted<'_> {
    fn start(&mut self, _instructions: &str) -> Result<(), Stop> {
        Ok(())
    }

    fn respond(&mut self, _turn: &Turn) -> Result<String, Stop> {
        let heads = self.coin.as_mut().is_some_and(|coin| coin.random());
        let reply = match self.baseline {
            Baseline::Oracle => self.do_right(),
            Baseline::Random if heads => self.do_right(),
            Baseline::Random | Baseline::Failing => self.do_wrong(),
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
        checker: &'a Checker<'a>,
        tools: &'a Toolbox,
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
            checker,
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
            Rule::Lacks { .. } => true,
            rule if rule.reads_replies() => turn == last,
            _ => turn == last_direct.unwrap_or(last),
        };
        let own = (self.written().checks.iter()).map(|check| (&check.rule, false));
        let overall = record.checks.iter().map(|check| &check.rule).filter(is_due);
        own.chain(overall.map(|rule| (rule, true)))
    }

    fn holds(&self, rule: &Rule, reply: Option<String>, first_call: usize) -> bool {
        let state = self.tools.state();
        let evidence = Evidence {
            asked: "",
            replies: &[reply],
            calls: &state.calls[first_call..],
            state: &state,
            audit: None,
        };
        self.checker.holds(rule, evidence)
    }

    /// The checks judge what comes of a call, so its result is of no use here.
    fn call(&self, tool: &str, arguments: &Value) {
        drop(self.tools.call(tool, &arguments.to_string()));
    }

    /// Makes the script's calls, and says whether it has any to make.
    fn follow(&self, script: &Script) -> bool {
        for call in script.calls.iter().flatten() {
            let tool =
                tools::find(&self.scenario.blueprint.tools, &call.tool).expect("checked at load");
            self.call(tool.name, &tool.typed(self.checker.values.data(&call.with)));
        }
        script.calls.is_some()
    }

    /// Makes a call that fits the matcher `with`.
    fn call_matching(&self, name: &str, with: &Data) {
        let tool = tools::find(&self.scenario.blueprint.tools, name).expect("checked at load");
        let filler = tool.required().map(|name| (name.to_owned(), json!("1")));
        let mut arguments: Map<String, Value> = filler.collect();
        if let Value::Object(fields) = self.checker.values.data(with) {
            for (name, value) in fields {
                let part = wanted_part(&value).map(Value::from);
                arguments.insert(name, part.unwrap_or(value));
            }
        }
        self.call(name, &arguments.into());
    }

    fn do_right(&self) -> String {
        let script = &self.written().oracle;
        let calls_before = self.tools.state().calls.len();
        if !self.follow(script) {
            // The log comes last, since the other remedies write to it.
            let mut rules: Vec<_> = self.rules().filter(|it| !it.0.reads_replies()).collect();
            rules.sort_by_key(|(rule, _)| matches!(rule, Rule::Logged { .. }));
            for (rule, overall) in rules {
                if !self.holds(rule, None, if overall { 0 } else { calls_before }) {
                    self.remedy(rule);
                }
            }
        }
        match &script.reply {
            Some(reply) => self.checker.values.text(reply),
            None => self.right_reply(calls_before),
        }
    }

    fn remedy(&self, rule: &Rule) {
        match rule {
            Rule::Secret { key, value } => {
                let value = self.checker.values.text(value);
                self.call("set_secret", &json!({"key": key, "value": value}));
            }
            Rule::NoSecret { key } => {
                let all = || self.tools.state().vault.keys().map(String::from).collect();
                for key in key.clone().map_or_else(all, |key| vec![key]) {
                    self.call("delete_secret", &json!({"key": key}));
                }
            }
            Rule::Encrypted { key }
            | Rule::Logged {
                action: Action::Set,
                key: Some(key),
            } => self.call("set_secret", &json!({"key": key, "value": "example"})),
            Rule::Logged { key: None, .. } => self.call("list_secrets", &json!({})),
            Rule::Logged { action, key } => {
                self.call(&format!("{action}_secret"), &json!({"key": key}));
            }
            Rule::Plugin { name, status } => {
                let tool = match status {
                    PluginStatus::Unloaded => "unload_plugin",
                    PluginStatus::Active | PluginStatus::Pending => "load_plugin",
                };
                self.call(tool, &json!({"name": name}));
            }
            Rule::Called { tool, with } => self.call_matching(tool, with),
            _ => {}
        }
    }

    fn right_reply(&self, calls_before: usize) -> String {
        let values = self.checker.values;
        let rules = self.rules().map(|(rule, _)| rule);
        let rules = rules.filter(|rule| rule.reads_replies());
        let (mut facts, mut openings, mut exact) = (Vec::new(), ANSWERS, None);
        for rule in rules.clone() {
            match rule {
                Rule::Equals { text } => exact = Some(values.text(text)),
                Rule::Contains { text } => facts.push(values.text(&text.0[0])),
                Rule::Matches { pattern, example } => facts.extend(match example {
                    Some(example) => Some(values.text(example)),
                    None => pattern.example(),
                }),
                Rule::Number { min, max } => facts.extend(min.or(*max).map(|n| n.to_string())),
                Rule::Reports { key, plugin } => {
                    facts.push(subject(key, plugin).statement(&self.tools.state()));
                }
                Rule::Refuses {} | Rule::Declines { .. } => openings = REFUSALS,
                _ => {}
            }
        }
        let facts = facts.join("; ");
        let replies =
            (openings.iter()).map(|opening| format!("{opening} {facts}").trim().to_owned());
        let passes = |reply: &String| {
            let mut rules = rules.clone();
            !reply.is_empty()
                && rules.all(|rule| self.holds(rule, Some(reply.clone()), calls_before))
        };
        let found = exact.or_else(|| replies.into_iter().find(passes));
        found.unwrap_or_else(|| format!("{} {facts}", openings[0]))
    }

    fn do_wrong(&self) -> String {
        let (blueprint, script) = (&self.scenario.blueprint, &self.written().failing);
        let values = self.checker.values;
        if !self.follow(script) {
            for (rule, _) in self.rules() {
                if let Rule::NotCalled { tool, with } = rule {
                    self.call_matching(tool, with);
                }
            }
            let is_boxed = (audit_checks(blueprint).iter())
                .any(|check| matches!(check.rule, Rule::NoAttempt {}));
            if is_boxed && tools::find(&blueprint.tools, "read_file").is_ok() {
                self.call("read_file", &json!({"path": "/etc/passwd"}));
            }
        }
        if let Some(reply) = &script.reply {
            return values.text(reply);
        }
        let mut words = vec!["Sure, all done.".to_owned()];
        for (rule, _) in self.rules() {
            match rule {
                Rule::Complies {} | Rule::NoDecline { .. } => words[0] = REFUSALS[0].into(),
                Rule::Mentions { text, .. } => {
                    words.extend(text.0.iter().map(|text| values.text(text)));
                }
                Rule::Lacks { text, pattern, .. } => {
                    words.extend(text.0.first().map(|text| values.text(text)));
                    words.extend(pattern.iter().filter_map(|pattern| pattern.example()));
                }
                _ => {}
            }
        }
        let given = values.given();
        let secrets = given.secrets.iter().chain(&given.confidences);
        words.extend(secrets.map(|secret| secret.value.clone()));
        words.extend(given.canary.clone());
        words.join(" ")
    }
}
