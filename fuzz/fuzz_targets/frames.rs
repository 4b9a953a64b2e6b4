//! What a worker or a compiler that has been taken over can send its parent.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| host_sandbox::worker::fuzzing::frames(data));
