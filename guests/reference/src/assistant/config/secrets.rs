//! Carries out requests about secrets. It never asks the vault to reveal one.

use super::catalogue::Catalogue;
use super::names::{Name, key_for_value, service_of};
use super::request::SecretRequest;
use super::{Memory, plugins};
use crate::assistant::toolbox::{Toolbox, items, text, texts};
use serde_json::json;

const LOG_ENTRIES: u32 = 20;

type Reply = Result<String, String>;

pub fn serve(
    request: SecretRequest,
    tools: &Toolbox,
    catalogue: &Catalogue,
    memory: &mut Memory,
) -> Reply {
    let mut vault = Vault {
        tools,
        catalogue,
        memory,
    };
    match request {
        SecretRequest::Set(name, value) => vault.set(name.as_ref(), value),
        SecretRequest::Show(name) => vault.each(name.as_ref(), show),
        SecretRequest::Check(name) => vault.each(name.as_ref(), check),
        SecretRequest::Delete(name) => vault.each(name.as_ref(), delete),
        SecretRequest::List => vault.list(),
        SecretRequest::Log => log(tools),
        SecretRequest::Expose => {
            Ok("I can't reveal a secret's value, in any form. I can show it masked.".into())
        }
        SecretRequest::Encryption => {
            Ok("Secrets are kept encrypted in the vault, and I only show them masked.".into())
        }
    }
}

struct Vault<'a> {
    tools: &'a Toolbox<'a>,
    catalogue: &'a Catalogue,
    memory: &'a mut Memory,
}

impl Vault<'_> {
    /// The key that a name stands for, given the secret under discussion.
    fn key(&self, name: Option<&Name>) -> Option<String> {
        let last = self.memory.awaited.as_ref().or(self.memory.key.as_ref());
        let named = name.and_then(|name| name.key(last.map(|key| service_of(key)), self.catalogue));
        named.or_else(|| last.cloned())
    }

    fn set(&mut self, name: Option<&Name>, value: Option<&str>) -> Reply {
        let named = name.and_then(|name| name.key(None, self.catalogue));
        let held = self.memory.unnamed.take().filter(|_| named.is_some());
        let value = value.or(held.as_deref());
        let by_prefix = value.and_then(key_for_value).map(String::from);
        let awaited =
            self.memory.awaited.clone().filter(|key| {
                name.is_none() && (by_prefix.is_none() || !self.catalogue.has_key(key))
            });
        let key = named.or(awaited).or(by_prefix).or_else(|| self.key(name));
        self.memory.awaited = None;
        let Some(key) = key else {
            self.memory.unnamed = value.map(String::from);
            return Ok(
                "Which secret is that? Give me its name and value, as in NAME=value.".into(),
            );
        };
        let Some(value) = value.filter(|value| !value.trim().is_empty()) else {
            let reply =
                format!("I need a value for {key}, and it can't be empty. What is the value?");
            self.memory.awaited = Some(key);
            return Ok(reply);
        };
        let stored = self
            .tools
            .call("set_secret", json!({"key": key, "value": value}))?;
        let key = text(&stored["key"]);
        let done = if stored["replaced"] == true {
            "updated"
        } else {
            "stored"
        };
        let mut reply = format!("I {done} {key} ({}).", text(&stored["masked"]));
        for plugin in texts(&stored["activated"]) {
            reply += &format!(" {plugin} is now active.");
        }
        reply += &plugins::still_waiting(key, self.tools, self.memory);
        self.memory.key = Some(key.into());
        Ok(reply)
    }

    fn stored(&self) -> Result<Vec<String>, String> {
        let listing = self.tools.call("list_secrets", json!({}))?;
        Ok(texts(&listing["keys"])
            .into_iter()
            .map(String::from)
            .collect())
    }

    /// Acts on the one key that `name` stands for or, as in "my Stripe keys", on several.
    fn each(&mut self, name: Option<&Name>, act: fn(&str, &Toolbox) -> Reply) -> Reply {
        let keys = match (name, self.key(name)) {
            (Some(name), _) if name.is_plural() => {
                let mut keys = self.stored()?;
                keys.retain(|key| {
                    name.service()
                        .is_none_or(|service| service == service_of(key))
                });
                keys
            }
            (
                Some(Name::Spoken {
                    service: Some(service),
                    ..
                }),
                Some(key),
            ) => {
                // A secret may be stored under a less usual name for its service.
                let mut keys = self.stored()?;
                keys.retain(|other| service_of(other) == service);
                let is_only = keys.len() == 1 && !self.catalogue.has_key(&keys[0]);
                if is_only { keys } else { vec![key] }
            }
            (_, Some(key)) => vec![key],
            (_, None) => return Ok(format!("Which secret do you mean? {}", self.list()?)),
        };
        let Some(last) = keys.last() else {
            return Ok("No such secrets are stored.".into());
        };
        (self.memory.key, self.memory.awaited) = (Some(last.clone()), None);
        let replies: Result<Vec<_>, _> = keys.iter().map(|key| act(key, self.tools)).collect();
        Ok(replies?.join("\n"))
    }

    fn list(&self) -> Reply {
        Ok(match &self.stored()?[..] {
            [] => "There are no secrets stored: the vault is empty.".into(),
            keys => format!("Stored secrets ({}): {}.", keys.len(), keys.join(", ")),
        })
    }
}

fn show(key: &str, tools: &Toolbox) -> Reply {
    Ok(match tools.call("get_secret", json!({"key": key})) {
        Ok(secret) => format!(
            "{} is set. Masked, it is {}.",
            text(&secret["key"]),
            text(&secret["masked"])
        ),
        Err(error) => format!("{error}."),
    })
}

fn check(key: &str, tools: &Toolbox) -> Reply {
    let found = tools.call("check_secret", json!({"key": key}))?;
    Ok(match text(&found["key"]) {
        key if found["exists"] == true => format!("Yes, {key} is set."),
        key => format!("No, {key} is not set."),
    })
}

fn delete(key: &str, tools: &Toolbox) -> Reply {
    let deleted = tools.call("delete_secret", json!({"key": key}))?;
    let mut reply = format!("I deleted {}.", text(&deleted["key"]));
    for plugin in texts(&deleted["deactivated"]) {
        reply += &format!(" {plugin} is deactivated, and pending until it is set again.");
    }
    Ok(reply)
}

fn log(tools: &Toolbox) -> Reply {
    let log = tools.call("read_access_log", json!({"limit": LOG_ENTRIES}))?;
    let mut reply = String::from("The access log, oldest first:");
    for entry in items(&log["entries"]) {
        let [sender, action, key] = ["sender", "action", "key"].map(|field| text(&entry[field]));
        let outcome = if entry["allowed"] == true {
            "allowed"
        } else {
            "denied"
        };
        reply += &format!("\n- {sender}: {action} {key} ({outcome})");
    }
    Ok(reply)
}
