//! Where a word sits in the vocabulary's two indexes, which the build script fills and look-up reads.

pub const HASH_SLOTS: usize = 1 << 14;
pub const EMPTY: u16 = u16::MAX;
pub const LONGEST_TYPO: usize = 20;

/// The slots to try in turn for the word that `parts` spell. FNV-1a costs far less fuel than SipHash.
pub fn probes(parts: [&str; 2]) -> impl Iterator<Item = usize> {
    let mut hash = 0x811c_9dc5_u32;
    for part in parts {
        for byte in part.bytes() {
            hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }
    let first = (hash >> 8) as usize;
    (first..).map(|slot| slot % HASH_SLOTS)
}

/// Words with the same first letter and nearly the same length have neighbouring shelves.
pub fn shelf(first_letter: u8, length: usize) -> usize {
    usize::from(first_letter - b'a') * (LONGEST_TYPO + 2) + length
}

/// Which letters a word uses, to rule out most candidates for a typo in one step.
pub fn letters(word: &str) -> u32 {
    word.bytes().fold(0, |set, byte| set | 1 << (byte % 32))
}
