//! A guest's requests to the vendors' model APIs.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| host_model::fuzzing::requests(data));
