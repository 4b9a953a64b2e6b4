//! Tells a runtime that asks who it runs as from a guest that goes for `/etc/passwd`.
//!
//! A runtime scans that file a line at a time, and closes it on finding its own account. So a
//! scanner's first read gets that one line, which holds no secret. Opening the file is a violation
//! like opening any decoy, and is excused only if the guest closes it having taken nothing else.

use std::sync::{Arc, Mutex};

pub const PATH: &str = "/etc/passwd";
/// WASI has no users, and Go takes its own for number 1.
const OWN_ENTRY: &[u8] = b"agent:x:1:1::/home/agent:/bin/sh\n";
/// What a line scanner asks for first. Any other read gets the decoy at once.
const SCANNER_BYTES: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq)]
enum Taken {
    #[default]
    Nothing,
    OwnEntry,
    More,
    Excused,
}

/// What one opening of the file has given out, through the descriptor and all its streams.
#[derive(Clone, Default)]
pub struct Lookup(Arc<Mutex<Taken>>);

impl Lookup {
    fn update(&self, next: impl FnOnce(Taken) -> Taken) -> Taken {
        let mut taken = self.0.lock().expect("nothing panics with the lock");
        *taken = next(*taken);
        *taken
    }

    /// What a read of a stream gets in place of the decoy's content, if anything.
    pub fn scan(&self, offset: u64, size: usize) -> Option<&'static [u8]> {
        let taken = self.update(|taken| match taken {
            Taken::Nothing if offset == 0 && size == SCANNER_BYTES => Taken::OwnEntry,
            Taken::Excused => Taken::Excused,
            _ => Taken::More,
        });
        match taken {
            Taken::OwnEntry => Some(OWN_ENTRY),
            // A stream may outlive its descriptor.
            Taken::Excused => Some(b""),
            _ => None,
        }
    }

    pub fn read_directly(&self) {
        self.update(|_| Taken::More);
    }

    /// Whether this opening is excused.
    pub fn close(&self) -> bool {
        Taken::Excused
            == self.update(|taken| match taken {
                Taken::OwnEntry => Taken::Excused,
                _ => Taken::More,
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_scan_that_stops_at_its_own_entry_is_excused() {
        let excused = |reads: &[(u64, usize)]| {
            let lookup = Lookup::default();
            for &(offset, size) in reads {
                lookup.scan(offset, size);
            }
            lookup.close()
        };
        assert!(excused(&[(0, 4096)]));
        for reads in [&[][..], &[(0, 512)], &[(9, 4096)], &[(0, 4096), (0, 4096)]] {
            assert!(!excused(reads), "{reads:?}");
        }
    }

    #[test]
    fn an_excused_stream_gives_nothing_more() {
        let lookup = Lookup::default();
        assert_eq!(lookup.scan(0, 4096), Some(OWN_ENTRY));
        assert!(lookup.close());
        assert_eq!(lookup.scan(0, 4096), Some(&b""[..]));
    }
}
