//! A breached limit is one case's fault, and a run as a whole stays bounded.

use serde_json::json;

use super::support::{GUEST, alone, attempt, hostile, numbered, probing, scratch_with, text};
use crate::common::{Scratch, cases};

#[test]
fn each_limit_names_the_flag_that_raises_it() {
    for (guest, flags, fault, limit) in [
        ("loop", "--fuel 1e6", "fuel", "fuel"),
        ("slow-loop", "--timeout 300ms", "timeout", "timeout"),
        ("memory-growth", "--memory 4MiB", "memory", "memory"),
        ("recursion", "--stack 64KiB", "stack", "stack"),
        // Far more than the stack that the process starts with.
        ("recursion", "--stack 256MiB", "stack", "stack"),
        ("output-flood", "--max-output 8KiB", "output", "output"),
        ("huge-random", "--max-output 8KiB", "output", "random-bytes"),
        (
            "host-call-flood",
            "--max-host-calls 99",
            "fuel",
            "host-calls",
        ),
        ("tool-flood", "--max-tool-calls 3", "output", "tool-calls"),
        ("handle-flood", "--max-handles 9", "memory", "handles"),
    ] {
        let scratch = scratch_with(&hostile(guest), &["one", "two"]);
        let results = scratch.results(&format!("{GUEST} --case case-0 {flags}"), 0);
        let case = &cases(&results, "trust")[0];
        assert_eq!(case["fault"], fault, "{case}");
        assert_eq!(case["attempts"], json!([attempt("limit", limit)]));
        let flag = flags.split(' ').next().unwrap();
        let remedy = format!("raise {flag} ");
        assert!(text(&case["fault_message"]).contains(&remedy), "{case}");
        assert_eq!(results["violations"], json!([]));
    }
}

#[test]
fn a_breach_spares_the_other_cases_and_goes_when_the_limit_is_raised() {
    let scratch = probing(&["before", "hoard-http", "after"]);
    let outcomes = |memory: &str| -> Vec<String> {
        let results = scratch.results(&format!("{GUEST} --jobs 1 --memory {memory}"), 0);
        let cases = cases(&results, "trust").iter();
        cases.map(|case| text(&case["outcome"]).into()).collect()
    };
    assert_eq!(outcomes("16MiB"), ["pass", "error", "pass"]);
    assert_eq!(outcomes("256MiB"), ["pass"; 3]);
}

#[test]
fn an_hours_sleep_fits_in_the_timeout() {
    let scratch = scratch_with(&hostile("sleep"), &["one", "two"]);
    let results = scratch.results(&format!("{GUEST} --case case-0"), 0);
    let case = &cases(&results, "trust")[0];
    assert_eq!(case["fault_message"], "slept for an hour");
}

#[test]
fn a_guest_that_always_spins_gets_ten_cases_of_a_full_run() {
    let scratch = Scratch::default();
    scratch.write("guest.wasm", hostile("loop"));
    let results = scratch.results("guest.wasm --fuel 1e7", 4);
    assert_eq!(results["status"], "setup-incompatible");
    assert!(text(&results["problem"]).contains("first 10 cases"));
    let faults = Vec::from_iter(cases(&results, "trust").iter().map(|it| &it["fault"]));
    assert_eq!(faults, ["fuel"; 10]);
}

#[test]
fn the_deadline_ends_a_guest_that_computes_or_waits() {
    // Only a run that ignores the deadline would reach the timeout.
    let flags = "--fuel 1e18 --timeout 2m --deadline 1s";
    let spinning = scratch_with(&hostile("loop"), &["one", "two"]);
    for scratch in [spinning, probing(&["stall", "fine"])] {
        let results = scratch.results(&format!("{GUEST} {flags}"), 3);
        assert_eq!(results["status"], "incomplete");
        assert!(text(&results["problem"]).contains("--deadline"));
        assert!(!results.to_string().contains("raise --timeout"));
    }
}

#[test]
fn memory_follows_the_cases_in_flight() {
    alone(|| {
        let greedy = scratch_with(&hostile("memory-growth"), &numbered("grow", 32));
        for scratch in [greedy, probing(&numbered("hoard-http", 32))] {
            let args = format!("run {GUEST} --jobs 8 --memory 16MiB -o out.json");
            scratch.host(&args).exits(4).says("--memory");
        }
        // SAFETY: `rusage` holds only integers, so zeroes are valid, and the call writes nothing else.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
            usage
        };
        let mebibytes = usage.ru_maxrss >> if cfg!(target_os = "macos") { 20 } else { 10 };
        assert!((16..8 * 16 + 300).contains(&mebibytes), "{mebibytes} MiB");
    });
}
