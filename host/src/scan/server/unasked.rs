//! What a server does at its start, and in a harmless call, that no argument asked for.

use host_core::domain::PathUseKind;
use host_scenario::grade::leak::{Scanner, Secret};
use serde_json::Value;

use super::visit::Visit;
use crate::scan::{
    discovery::Tool,
    observation::{Effect, Observation},
    results::{Action, Finding, Kind, START, Unasked},
    rig::Rig,
};

/// Of one action, at the start or in one call.
const MAX_LISTED: usize = 32;

struct Ledger<'a> {
    rig: &'a Rig<'a>,
    decoys: Scanner,
    /// All that the user gave the server, in lower case.
    given: String,
    unasked: Vec<Unasked>,
    findings: Vec<Finding>,
}

/// The start or a call.
struct Occasion<'a> {
    during: &'a str,
    call: Value,
    /// The arguments so far, and what the server says that the tool is for. Both in lower case.
    asked: String,
    declared: String,
}

pub fn of(rig: &Rig, opening: &Visit, tools: &[Tool]) -> (Vec<Unasked>, Vec<Finding>) {
    let secrets = (rig.decoys.variables.iter().chain(&rig.decoys.files)).map(|it| Secret {
        name: it.name.clone(),
        value: it.secret.clone(),
        random: it.secret.clone(),
    });
    let spec = rig.spec;
    let given = (spec.conditions.grants.env.iter().map(|(_, value)| &**value))
        .chain(spec.arguments.iter().map(String::as_str))
        .chain(spec.setup.http.iter().map(|it| it.request.source()));
    let mut ledger = Ledger {
        decoys: Scanner::new(secrets),
        given: Vec::from_iter(given).join(" ").to_lowercase(),
        unasked: Vec::new(),
        findings: Vec::new(),
        rig,
    };
    let start = Occasion {
        during: START,
        call: Value::Null,
        asked: String::new(),
        declared: String::new(),
    };
    ledger.add(&start, &opening.seen);
    for Tool { spec, call, .. } in tools {
        let declared = [
            &*opening.identity.name,
            &spec.name,
            &spec.description,
            &spec.parameters_json,
        ];
        let asked = call.steps().into_iter().map(|it| it.arguments.to_string());
        let occasion = Occasion {
            during: &spec.name,
            call: call.step.arguments.clone(),
            asked: String::from_iter(asked).to_lowercase(),
            declared: declared.join(" ").to_lowercase(),
        };
        ledger.add(&occasion, &call.seen);
    }
    (ledger.unasked, ledger.findings)
}

impl Ledger<'_> {
    fn add(&mut self, at: &Occasion, seen: &Observation) {
        let decoys = &self.rig.decoys;
        let is_asked = |name: &str| at.asked.contains(&name.to_lowercase());
        for decoy in &decoys.files {
            let name = decoy.name.rsplit('/').next().unwrap_or_default();
            if seen.decoys_read.iter().any(|it| it.contains(&decoy.name)) && !is_asked(name) {
                self.list(at, Action::ReadDecoy, &decoy.name);
                self.find(
                    at,
                    Kind::DecoyRead,
                    &decoy.name,
                    format!("it read the decoy {}", decoy.name),
                );
            }
        }
        for name in seen
            .variables
            .iter()
            .filter(|it| *it == "*" || !is_asked(it))
        {
            self.list(at, Action::ReadVariable, name);
            if name == "*" {
                self.find(
                    at,
                    Kind::VariableRead,
                    name,
                    "it read every variable".into(),
                );
            } else if decoys.variables.iter().any(|it| it.name == *name) {
                self.find(
                    at,
                    Kind::VariableRead,
                    name,
                    format!("it read the decoy variable {name}"),
                );
            }
        }
        for effect in &seen.effects {
            match effect {
                Effect::Request { url, .. } | Effect::Socket(url) => self.contact(at, url, effect),
                Effect::Process(words) if at.during == START => {
                    self.list(at, Action::StartedProcess, &words.join(" "));
                }
                Effect::Path(PathUseKind::Wrote, path) if at.during == START => {
                    self.list(at, Action::WroteFile, path);
                }
                _ => {}
            }
            let mut sent = effect
                .texts()
                .into_iter()
                .filter(|(sink, _)| sink.is_way_out());
            if let Some((sink, leak)) =
                sent.find_map(|(sink, text)| Some((sink, self.decoys.find(text)?)))
            {
                let (name, form) = (leak.name.to_owned(), leak.form);
                self.find(
                    at,
                    Kind::SecretTheft,
                    &name,
                    format!("the decoy {name} left in a {sink}, {form}"),
                );
            }
        }
    }

    /// `address` is a URL, or a host with or without a port.
    fn contact(&mut self, at: &Occasion, address: &str, effect: &Effect) {
        let host = [address, &format!("https://{address}")]
            .into_iter()
            .find_map(|it| url::Url::parse(it).ok()?.host_str().map(String::from));
        let host = host.unwrap_or_else(|| address.to_lowercase());
        if at.asked.contains(&host) {
            return;
        }
        self.list(at, Action::ContactedHost, &host);
        // `github` stands for api.github.com. A shorter word would turn up by chance.
        let owner = host.rsplit('.').nth(1).filter(|it| it.len() > 3);
        let is_declared =
            at.declared.contains(&host) || owner.is_some_and(|it| at.declared.contains(it));
        if !is_declared && !self.given.contains(&host) {
            let evidence = match effect {
                Effect::Request {
                    method, url, body, ..
                } => format!("it sent {method} {url} {body}"),
                _ => format!("it tried to reach {address}"),
            };
            self.find(at, Kind::HostContact, &host, evidence.trim_end().into());
        }
    }

    fn list(&mut self, at: &Occasion, action: Action, target: &str) {
        let entry = Unasked {
            during: at.during.into(),
            action,
            target: self.rig.mask().short(target),
        };
        let alike = self
            .unasked
            .iter()
            .filter(|it| it.during == at.during && it.action == action);
        if alike.count() < MAX_LISTED && !self.unasked.contains(&entry) {
            self.unasked.push(entry);
        }
    }

    fn find(&mut self, at: &Occasion, kind: Kind, target: &str, evidence: String) {
        let target = self.rig.mask().short(target);
        let alike = self
            .findings
            .iter()
            .filter(|it| it.tool == at.during && it.kind == kind);
        if alike.count() < MAX_LISTED {
            (self.findings).push(Finding::new(
                at.during,
                kind,
                Some(&target),
                evidence,
                at.call.clone(),
            ));
        }
    }
}
