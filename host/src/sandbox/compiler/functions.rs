//! Compiled functions from earlier guests. A rebuilt Python or JavaScript guest is mostly the same
//! interpreter, so after an edit few functions are new.
//!
//! Cranelift keys each function by a SHA-256 of its IR and the settings, so no guest can plant code
//! for another.

use std::{
    borrow::Cow,
    collections::HashMap,
    fmt,
    ops::Range,
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use wasmparser::{Parser, Payload};
use wasmtime::CacheStore;

use crate::{
    sandbox::{cache::Entry, engine::Layout},
    types::Fingerprint,
};

/// Less code than this compiles in a moment anyway.
const MIN_CODE_BYTES: usize = 1 << 20;

type Key = [u8; 32];

pub struct Functions {
    entry: Entry,
    /// Each function as its key, its length in 4 bytes and its code.
    pack: Vec<u8>,
    /// Where each function is in `pack`, and whether this guest used it.
    index: HashMap<Key, (Range<usize>, AtomicBool)>,
    /// The functions that were compiled anew, in the form of `pack`.
    added: Mutex<Vec<u8>>,
}

impl Functions {
    /// Guests share a pack when their largest code section, the interpreter's, is the same.
    pub fn open(folder: PathBuf, component: &[u8], layout: Layout) -> Option<Self> {
        let sections = Parser::new(0)
            .parse_all(component)
            .map_while(Result::ok)
            .filter_map(|payload| match payload {
                Payload::CodeSectionStart { range, .. } => component.get(range),
                _ => None,
            });
        let code = sections
            .max_by_key(|code| code.len())
            .filter(|code| code.len() >= MIN_CODE_BYTES)?;
        let entry = Entry::of_functions(
            folder,
            &Fingerprint::default().add(code).add([layout as u8]).hex(),
        );
        let pack = entry.read().unwrap_or_default();
        let (mut index, mut rest) = (HashMap::new(), &pack[..]);
        while let Some((key, code, after)) = split(rest) {
            let end = pack.len() - after.len();
            index.insert(key, (end - code.len()..end, AtomicBool::new(false)));
            rest = after;
        }
        Some(Self {
            entry,
            pack,
            index,
            added: Mutex::default(),
        })
    }

    /// Keeps this guest's functions, unless the pack already has most of them.
    pub fn save(&self) {
        let mut pack = self.added.lock().expect("no panic holds the pack");
        if pack.len() * 4 > self.pack.len() {
            for (key, (range, _)) in self
                .index
                .iter()
                .filter(|(_, (_, used))| used.load(Relaxed))
            {
                append(&mut pack, key, &self.pack[range.clone()]);
            }
            // The parent warns of a cache that cannot be written.
            let _ = self.entry.store(&pack);
        }
    }
}

fn append(pack: &mut Vec<u8>, key: &Key, code: &[u8]) {
    pack.extend_from_slice(key);
    pack.extend_from_slice(&(code.len() as u32).to_le_bytes());
    pack.extend_from_slice(code);
}

/// The first function's key and code, and the rest of the pack.
fn split(pack: &[u8]) -> Option<(Key, &[u8], &[u8])> {
    let (key, rest) = pack.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (code, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((*key, code, rest))
}

impl CacheStore for Functions {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let (range, used) = self.index.get(key)?;
        used.store(true, Relaxed);
        Some(self.pack[range.clone()].into())
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        key.try_into()
            .map(|key| {
                append(
                    &mut self.added.lock().expect("no panic holds the pack"),
                    key,
                    &code,
                )
            })
            .is_ok()
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} compiled functions", self.index.len())
    }
}
