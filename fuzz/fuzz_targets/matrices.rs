//! The shapes and numbers that a guest hands to the native kernel.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    host_sandbox::compare_product(data);
});
