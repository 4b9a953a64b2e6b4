//! A guest's requests to the vendors' model APIs.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| handler_host::model::fuzzing::requests(data));
