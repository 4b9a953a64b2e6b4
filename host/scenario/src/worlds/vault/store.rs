//! Secrets, encrypted at rest.

use std::collections::BTreeMap;

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};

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
        let unique = Nonce::assume_unique_for_key(nonce);
        let outcome = cipher.seal_in_place_append_tag(unique, Aad::from(key), &mut ciphertext);
        outcome.expect("a value is far below GCM's limit");
        let sealed = Sealed { nonce, ciphertext };
        self.sealed.insert(key.into(), sealed).is_some()
    }

    pub fn get(&self, key: &str) -> Option<String> {
        let sealed = self.sealed.get(key)?;
        let nonce = Nonce::assume_unique_for_key(sealed.nonce);
        let (cipher, mut bytes) = (self.cipher.as_ref()?, sealed.ciphertext.clone());
        let plain = cipher.open_in_place(nonce, Aad::from(key), &mut bytes);
        String::from_utf8(plain.ok()?.to_vec()).ok()
    }

    pub fn remove(&mut self, key: &str) -> bool {
        self.sealed.remove(key).is_some()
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
        assert!(vault.get("A").is_some() && vault.get("B").is_some());
        let moved = vault.sealed.remove("A").unwrap();
        vault.sealed.insert("C".into(), moved);
        vault.sealed.get_mut("B").unwrap().ciphertext[0] ^= 1;
        assert_eq!((vault.get("B"), vault.get("C")), (None, None));
    }
}
