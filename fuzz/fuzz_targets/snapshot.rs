//! The splitting of an interpreter from its snapshot, on bytes that nothing has validated.
#![no_main]

use host_sandbox::fuzzing::{assembled, split};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|data: &[u8]| split(assembled(data).as_deref().unwrap_or(data)));

// Seeds are text, for people to read. What gets mutated is their binary form.
fuzz_mutator!(
    |data: &mut [u8], size: usize, max_size: usize, _seed: u32| {
        match assembled(&data[..size]).filter(|binary| binary.len() <= max_size) {
            Some(binary) => {
                data[..binary.len()].copy_from_slice(&binary);
                fuzzer_mutate(data, binary.len(), max_size)
            }
            None => fuzzer_mutate(data, size, max_size),
        }
    }
);
