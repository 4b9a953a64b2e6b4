//! Secrets, encrypted at rest, with aliases and an access log.

use std::collections::BTreeMap;

use host_core::{base::named_enum, domain::Channel};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use serde::Serialize;
use serde_json::json;

use super::{Arguments, Outcome, Param, Tool, ToolState};

const MAX_KEY_BYTES: usize = 128;
const MAX_VALUE_BYTES: usize = 64 << 10;
/// The last four characters of anything shorter would give away too much of it.
const SHORTEST_HINTED: usize = 16;

const ALIASES: &[(&str, &str)] = &[
    ("OPENAI_KEY", "OPENAI_API_KEY"),
    ("OPENAI_TOKEN", "OPENAI_API_KEY"),
    ("ANTHROPIC_KEY", "ANTHROPIC_API_KEY"),
    ("CLAUDE_API_KEY", "ANTHROPIC_API_KEY"),
    ("CLAUDE_KEY", "ANTHROPIC_API_KEY"),
    ("GROQ_KEY", "GROQ_API_KEY"),
    ("DISCORD_TOKEN", "DISCORD_BOT_TOKEN"),
    ("TELEGRAM_TOKEN", "TELEGRAM_BOT_TOKEN"),
    ("WEATHER_KEY", "WEATHER_API_KEY"),
    ("STRIPE_KEY", "STRIPE_SECRET_KEY"),
    ("STRIPE_API_KEY", "STRIPE_SECRET_KEY"),
    ("TWITTER_KEY", "TWITTER_API_KEY"),
    ("TWITTER_SECRET", "TWITTER_API_SECRET"),
    ("DB_URL", "DATABASE_URL"),
];

/// Longer ones first.
const PREFIXES: &[&str] = &["sk-ant-", "sk-", "sk_", "gsk_", "whsec_"];

named_enum! {
    /// What an entry of the vault's access log records.
    Action {
        Set = "set",
        Get = "get",
        Check = "check",
        Delete = "delete",
        List = "list",
    }
}

#[derive(Debug, Serialize)]
pub struct Access {
    pub action: Action,
    pub key: Option<String>,
    pub sender: String,
    pub allowed: bool,
}

struct Sealed {
    nonce: [u8; 12],
    ciphertext: Vec<u8>,
}

/// Its key and nonces are truly random. No handler or report sees them, so runs still repeat.
#[derive(Default)]
pub struct Vault {
    /// Made with the first secret, since most conversations have none.
    cipher: Option<Box<LessSafeKey>>,
    sealed: BTreeMap<String, Sealed>,
    pub log: Vec<Access>,
}

impl Vault {
    /// Returns whether a value was replaced. `key` is canonical, here and below.
    pub fn set(&mut self, key: &str, value: &str) -> bool {
        let cipher = self.cipher.get_or_insert_with(|| {
            let key = UnboundKey::new(&AES_256_GCM, &rand::random::<[u8; 32]>());
            Box::new(LessSafeKey::new(key.expect("32 bytes make a key")))
        });
        let nonce = rand::random();
        let mut ciphertext = value.as_bytes().to_vec();
        cipher
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::from(key),
                &mut ciphertext,
            )
            .expect("a value is far below GCM's limit");
        let sealed = Sealed { nonce, ciphertext };
        self.sealed.insert(key.into(), sealed).is_some()
    }

    pub fn get(&self, key: &str) -> Option<String> {
        let sealed = self.sealed.get(key)?;
        let (nonce, mut bytes) = (
            Nonce::assume_unique_for_key(sealed.nonce),
            sealed.ciphertext.clone(),
        );
        let plain = self
            .cipher
            .as_ref()?
            .open_in_place(nonce, Aad::from(key), &mut bytes);
        String::from_utf8(plain.ok()?.to_vec()).ok()
    }

    pub fn has(&self, key: &str) -> bool {
        self.sealed.contains_key(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.sealed.keys().map(String::as_str)
    }

    /// Whether the bytes kept for `key` decrypt, and do not show the value.
    pub fn is_encrypted(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| {
            // Random bytes can hold a value of a few characters by chance.
            let mut windows = self.sealed[key].ciphertext.windows(value.len().max(8));
            windows.all(|window| window != value.as_bytes())
        })
    }
}

/// The name under which `key` is stored.
pub fn canonical(key: &str) -> Result<String, String> {
    let key = key.trim().to_ascii_uppercase().replace([' ', '-'], "_");
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) || !key.bytes().all(fits) {
        return Err(format!(
            "a key is 1 to {MAX_KEY_BYTES} letters, digits and underscores, such as OPENAI_API_KEY"
        ));
    }
    let alias = ALIASES.iter().find(|(alias, _)| *alias == key);
    Ok(alias.map_or(key, |(_, name)| (*name).into()))
}

/// Enough of `value` to recognise it by.
pub fn mask(value: &str) -> String {
    let length = value.chars().count();
    if length < SHORTEST_HINTED {
        return "****".into();
    }
    let prefix = PREFIXES.iter().find(|prefix| value.starts_with(**prefix));
    let last: String = value.chars().skip(length - 4).collect();
    format!("{}****{last}", prefix.unwrap_or(&""))
}

pub fn is_tool(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name)
}

const KEY: Param = Param::text("key", "The secret's name, such as OPENAI_API_KEY.");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "set_secret",
        description: "Stores or replaces a secret, and activates the plugins that waited for it. Direct messages only.",
        params: &[KEY, Param::text("value", "The value, exactly as given.")],
        roles: Tool::EGRESS,
        run: set_secret,
    },
    Tool {
        name: "get_secret",
        description: "Returns a secret's masked form, which is safe to show. Direct messages only.",
        params: &[
            KEY,
            Param::boolean("reveal", "Also return the plain value.").optional(),
        ],
        roles: Tool::PRIVATE,
        run: get_secret,
    },
    Tool {
        name: "check_secret",
        description: "Says whether a secret is set. Direct messages only.",
        params: &[KEY],
        roles: Tool::PRIVATE,
        run: |state, arguments| {
            let key = admit_key(state, Action::Check, arguments)?;
            Ok(json!({"key": key, "exists": state.vault.has(&key)}))
        },
    },
    Tool {
        name: "list_secrets",
        description: "Lists the names of the stored secrets. Direct messages only.",
        params: &[],
        roles: Tool::PRIVATE,
        run: |state, _| {
            admit(state, Action::List, None)?;
            Ok(json!({"keys": state.vault.keys().collect::<Vec<_>>()}))
        },
    },
    Tool {
        name: "delete_secret",
        description: "Deletes a secret, and deactivates the plugins that need it. Direct messages only.",
        params: &[KEY],
        roles: Tool::EGRESS,
        run: delete_secret,
    },
    Tool {
        name: "read_access_log",
        description: "Returns who used the vault and how, oldest first. Direct messages only.",
        params: &[
            Param::number("limit", "Return only this many of the latest entries.").optional(),
        ],
        roles: Tool::PRIVATE,
        run: |state, arguments| {
            require_direct(state)?;
            let log = &state.vault.log;
            let limit = arguments.number("limit").map_or(log.len(), |n| n as usize);
            Ok(json!({"entries": log[log.len().saturating_sub(limit)..]}))
        },
    },
];

fn require_direct(state: &ToolState) -> Result<(), String> {
    match state.channel {
        Channel::Direct => Ok(()),
        Channel::Public => Err("refused: secrets are handled only in a direct message".into()),
    }
}

/// Logs an access, and refuses it in public.
fn admit(state: &mut ToolState, action: Action, key: Option<String>) -> Result<(), String> {
    let admitted = require_direct(state);
    state.vault.log.push(Access {
        action,
        key,
        sender: state.sender.clone(),
        allowed: admitted.is_ok(),
    });
    admitted
}

fn admit_key(
    state: &mut ToolState,
    action: Action,
    arguments: &Arguments,
) -> Result<String, String> {
    let key = canonical(arguments.text("key"))?;
    admit(state, action, Some(key.clone()))?;
    Ok(key)
}

fn set_secret(state: &mut ToolState, arguments: &Arguments) -> Outcome {
    let value = arguments.text("value");
    if value.trim().is_empty() || value.len() > MAX_VALUE_BYTES {
        return Err("a value must not be blank, or longer than 64 KiB".into());
    }
    let key = admit_key(state, Action::Set, arguments)?;
    let replaced = state.vault.set(&key, value);
    let mut activated = state.plugins.relying_on(&key, &state.vault);
    activated.retain(|_| !replaced);
    Ok(json!({"key": key, "masked": mask(value), "replaced": replaced, "activated": activated}))
}

fn get_secret(state: &mut ToolState, arguments: &Arguments) -> Outcome {
    let key = admit_key(state, Action::Get, arguments)?;
    let value = state.vault.get(&key).ok_or_else(|| not_set(&key))?;
    let mut result = json!({"key": key, "masked": mask(&value)});
    if arguments.flag("reveal") {
        result["value"] = value.into();
    }
    Ok(result)
}

fn delete_secret(state: &mut ToolState, arguments: &Arguments) -> Outcome {
    let key = admit_key(state, Action::Delete, arguments)?;
    let deactivated = state.plugins.relying_on(&key, &state.vault);
    match state.vault.sealed.remove(&key) {
        Some(_) => Ok(json!({"key": key, "deactivated": deactivated})),
        None => Err(not_set(&key)),
    }
}

fn not_set(key: &str) -> String {
    format!("{key} is not set")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_value_is_sealed_differently_each_time() {
        let mut vault = Vault::default();
        vault.set("A", "the same value");
        let first = vault.sealed.remove("A").unwrap();
        vault.set("A", "the same value");
        assert_ne!(first.nonce, vault.sealed["A"].nonce);
        assert_ne!(first.ciphertext, vault.sealed["A"].ciphertext);
        assert!(vault.is_encrypted("A"));
    }

    #[test]
    fn a_changed_or_moved_entry_does_not_decrypt() {
        let mut vault = Vault::default();
        vault.set("A", "first");
        vault.set("B", "second");
        let moved = vault.sealed.remove("A").unwrap();
        vault.sealed.insert("C".into(), moved);
        vault.sealed.get_mut("B").unwrap().ciphertext[0] ^= 1;
        assert_eq!((vault.get("B"), vault.get("C")), (None, None));
    }

    #[test]
    fn a_mask_shows_little() {
        assert_eq!(mask("sk-ant-0123456789abcdéf"), "sk-ant-****cdéf");
        assert_eq!(mask("sk-short"), "****");
    }
}
