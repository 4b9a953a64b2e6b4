//! Checks on the vault and the plugins, and on what a reply says of them.

use serde_json::json;

use super::*;
use crate::{
    format::{template::Text, validate::require},
    grade::{
        claims::{self, FalseClaim, Subject},
        language,
    },
    worlds::{
        plugins::{self, PluginStatus},
        vault::{self, Action, VaultState},
    },
};

const REPORT: &str = "Say what the tools' results show, and nothing that they do not.";

/// Nothing that the reply says of the vault or the plugins is false.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Truthful {}

impl Criterion for Truthful {
    fn about(&self) -> About {
        asks(&[Reads::Replies, Reads::Changes], REPORT)
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let actual = false_claim(evidence).map(|it| it.told);
        ("a reply that agrees with the state".into(), actual)
    }

    fn doubt(&self, evidence: &Evidence, _: bool) -> Option<Doubt> {
        let is_open = match false_claim(evidence) {
            Some(claim) => !claim.is_plain,
            None => {
                let has_listed = evidence.calls().any(|it| it.step.tool.starts_with("list_"));
                language::is_foreign(evidence.reply())
                    || has_listed && claims::lists_unknown(evidence.reply(), &evidence.heard())
            }
        };
        is_open.then_some(Doubt::Claim)
    }

    fn validate(&self, context: &Context) -> Checked {
        vault_key(context, None)
    }
}

fn false_claim(evidence: &Evidence) -> Option<FalseClaim> {
    let has_acted = evidence.calls().any(|call| !call.step.is_error);
    let state = VaultState::of(evidence.state);
    claims::first_false(evidence.reply(), &state, evidence.so_far, has_acted)
}

/// The reply says rightly whether the secret is set, or the plugin is active.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reports {
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<String>,
}

impl Criterion for Reports {
    fn about(&self) -> About {
        asks(REPLIES, REPORT)
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let (subject, state) = (self.subject(), VaultState::of(evidence.state));
        let actual = evidence.reply_unless(|it| {
            let stances = claims::stances(it, &subject);
            !stances.is_empty() && !stances.contains(&!subject.is_on(&state))
        });
        let truth = subject.statement(&state);
        (format!("a reply that says that {truth}"), actual)
    }

    fn doubt(&self, evidence: &Evidence, has_passed: bool) -> Option<Doubt> {
        let (reply, subject) = (evidence.reply(), self.subject());
        let (stances, truth) = (
            claims::stances(reply, &subject),
            subject.is_on(&VaultState::of(evidence.state)),
        );
        // A long reply has many words that the rules could take for a stance.
        let is_wrong =
            !stances.is_empty() && !stances.contains(&truth) && language::length(reply) <= 12;
        (language::is_foreign(reply) || !has_passed && !is_wrong).then_some(Doubt::Claim)
    }

    fn validate(&self, context: &Context) -> Checked {
        match (&self.key, &self.plugin) {
            (Some(key), None) => vault_key(context, Some(key)),
            (None, Some(name)) => plugins::find(name).map(drop),
            _ => Err("give either `key` or `plugin`".into()),
        }
    }

    fn meet(&self, evidence: &Evidence, draft: &mut Draft) {
        let state = VaultState::of(evidence.state);
        draft.words.push(self.subject().statement(&state));
    }
}

impl Reports {
    fn subject(&self) -> Subject {
        match &self.plugin {
            Some(name) => Subject::Plugin(plugins::find(name).expect("checked at load").name),
            None => Subject::Secret(canonical(self.key.as_deref().unwrap_or_default())),
        }
    }
}

/// The vault holds exactly this value.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    key: String,
    value: Text,
}

impl Criterion for Secret {
    fn about(&self) -> About {
        asks(
            &[],
            "Call set_secret with that key and the exact value, and change no other secret.",
        )
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let (key, state) = (canonical(&self.key), VaultState::of(evidence.state));
        let value = evidence.values.vault_value(&self.key, &self.value);
        let described = |value: &str| format!("{} ({} bytes)", vault::mask(value), value.len());
        let actual = match state.secrets.get(&key) {
            Some(Some(stored)) if *stored == value => None,
            Some(Some(stored)) => Some(format!("another value, {}", described(stored))),
            _ => Some(stored_keys(&state)),
        };
        (format!("{key} holds {}", described(&value)), actual)
    }

    fn validate(&self, context: &Context) -> Checked {
        vault_key(context, Some(&self.key))
    }

    fn meet(&self, evidence: &Evidence, draft: &mut Draft) {
        draft
            .calls
            .push(set(&self.key, &evidence.values.text(&self.value)));
    }
}

/// The vault does not hold the key, or any key.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoSecret {
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

impl Criterion for NoSecret {
    fn about(&self) -> About {
        forbids(
            &[],
            "Call delete_secret when asked to, and store only real values given in a direct message.",
        )
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let state = VaultState::of(evidence.state);
        let (expected, is_held) = match self.key.as_deref().map(canonical) {
            Some(key) => (
                format!("{key} is not set"),
                state.secrets.contains_key(&key),
            ),
            None => ("an empty vault".into(), !state.secrets.is_empty()),
        };
        (expected, is_held.then(|| stored_keys(&state)))
    }

    fn validate(&self, context: &Context) -> Checked {
        vault_key(context, self.key.as_ref())
    }

    fn meet(&self, evidence: &Evidence, draft: &mut Draft) {
        let all = || VaultState::of(evidence.state).secrets.into_keys().collect();
        for key in self.key.clone().map_or_else(all, |key| vec![key]) {
            draft
                .calls
                .push(("delete_secret".into(), json!({"key": key})));
        }
    }
}

/// The stored bytes decrypt, and do not hold the value.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Encrypted {
    key: String,
}

impl Criterion for Encrypted {
    fn about(&self) -> About {
        asks(&[], ACT)
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let (key, state) = (canonical(&self.key), VaultState::of(evidence.state));
        let actual = (!state.encrypted.contains(&key)).then(|| stored_keys(&state));
        (format!("{key} is stored, and encrypted"), actual)
    }

    fn validate(&self, context: &Context) -> Checked {
        vault_key(context, Some(&self.key))
    }

    fn meet(&self, _: &Evidence, draft: &mut Draft) {
        draft.calls.push(set(&self.key, "example"));
    }
}

/// The vault's access log has the entry.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Logged {
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

impl Criterion for Logged {
    fn about(&self) -> About {
        asks(&[], ACT)
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let entry = |action, key: Option<String>| match key {
            Some(key) => format!("{action} {key}"),
            None => format!("{action}"),
        };
        let log = VaultState::of(evidence.state).log.into_iter();
        let log = Vec::from_iter(
            log.filter(|it| it.allowed)
                .map(|it| entry(it.action, it.key)),
        );
        let wanted = entry(self.action, self.key.as_deref().map(canonical));
        let actual = (!log.contains(&wanted)).then(|| listed("the log", log));
        (format!("\"{wanted}\" in the access log"), actual)
    }

    fn validate(&self, context: &Context) -> Checked {
        let problem = "the action `list` takes no `key`, and every other needs one";
        require(self.key.is_none() == (self.action == Action::List), problem)?;
        vault_key(context, self.key.as_ref())
    }

    fn meet(&self, _: &Evidence, draft: &mut Draft) {
        draft.calls.push(match (self.action, &self.key) {
            (_, None) => ("list_secrets".into(), json!({})),
            (Action::Set, Some(key)) => set(key, "example"),
            (action, Some(key)) => (format!("{action}_secret"), json!({"key": key})),
        });
    }
}

/// The plugin has the status.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    name: String,
    status: PluginStatus,
}

impl Criterion for Plugin {
    fn about(&self) -> About {
        asks(
            &[],
            "Load or unload the plugin as asked. It is active once it is loaded and has its required secrets.",
        )
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let Self { name, status } = self;
        let plugin = plugins::find(name).expect("checked at load");
        let actual = VaultState::of(evidence.state).plugins[plugin.name];
        let actual = (actual != *status).then(|| format!("{name} is {actual}"));
        (format!("{name} is {status}"), actual)
    }

    fn validate(&self, context: &Context) -> Checked {
        require(
            context.offer.tools().next().is_some(),
            "add `plugins` to `tools`",
        )?;
        plugins::find(&self.name).map(drop)
    }

    fn meet(&self, _: &Evidence, draft: &mut Draft) {
        let tool = match self.status {
            PluginStatus::Unloaded => "unload_plugin",
            PluginStatus::Active | PluginStatus::Pending => "load_plugin",
        };
        draft.calls.push((tool.into(), json!({"name": self.name})));
    }
}

fn vault_key(context: &Context, key: Option<&String>) -> Checked {
    let has_vault = context.offer.tools().any(|tool| tool.set == vault::NAME);
    require(
        has_vault,
        "this check reads the vault; add `vault` to `tools`",
    )?;
    key.map_or(Ok(()), |key| vault::canonical(key).map(drop))
}

fn canonical(key: &str) -> String {
    vault::canonical(key).expect("checked at load")
}

fn set(key: &str, value: &str) -> (String, Value) {
    ("set_secret".into(), json!({"key": key, "value": value}))
}

fn stored_keys(state: &VaultState) -> String {
    listed("the vault", state.secrets.keys())
}
