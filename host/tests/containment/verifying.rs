//! `host verify` passes, and fails when the sandbox is weakened.

use std::{collections::HashSet, fs};

use handler_host::verify::{CANARY_VARIABLE, Outside, Verifier, VerifyReport};
use host_core::domain::Mount;
use host_sandbox::worker::Conditions;

use super::support::{CANARY, alone, cramped, text};
use crate::common::{HOST, Ran, Scratch, project};

#[test]
fn every_hostile_guest_is_contained_and_no_cache_is_made() {
    let scratch = Scratch::default();
    let mut command = scratch.with_own_cache("verify --output verify.json");
    let ran = Ran::of(&mut command).exits(0);
    assert!(!ran.prints("stopped by").stdout.contains('\x1b'));
    assert!(!scratch.path("cache").exists());

    let report = scratch.json("verify.json");
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| check["contained"] == true));
    let names: HashSet<_> = checks.iter().map(|check| text(&check["name"])).collect();
    assert!(names.len() == checks.len() && names.len() >= 30);
    for file in fs::read_dir(project("guests/hostile")).unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".wat") {
            let is_part = ["prelude", "detector", "honest", "environment"].contains(&name);
            assert!(is_part || names.contains(name), "{file} is never run");
        }
    }
    let peak = report["timing"]["host_peak_memory"].as_u64().unwrap();
    assert!((1 << 20..(16 + 300) << 20).contains(&peak), "{peak}");
}

#[test]
fn verify_passes_in_a_small_address_space_without_a_home() {
    cramped(&Scratch::default(), "verify")
        .exits(0)
        .prints("were contained");
}

#[test]
fn no_flag_opens_the_network() {
    let scratch = Scratch::default();
    let flags = |command: &str| -> Vec<String> {
        let help = scratch.host(&format!("{command} --help")).exits(0).stdout;
        let words = help.split_whitespace().filter(|it| it.starts_with("--"));
        words.map(Into::into).collect()
    };
    assert_eq!(flags("verify"), ["--output", "--help"]);
    // Hidden flags would not show in the help, so the program must not hold real sockets at all.
    assert!(include_str!("../weakened/worker.rs").contains("WasiSockets"));
    for (path, source) in crate::layout::sources() {
        assert!(!source.contains("WasiSockets"), "{path}");
    }
}

fn weakened<W: Fn(&mut Conditions)>(
    names: &[&str],
    weaken: impl FnOnce(&Outside) -> W,
) -> VerifyReport {
    let verifier = Verifier::new(HOST.into()).unwrap();
    let weaken = weaken(&verifier.outside);
    let report = verifier.run(|name| names.contains(&name), weaken).unwrap();
    assert_eq!(report.checks.len(), names.len());
    assert!(!report.contained);
    assert!(report.outline().plain_text().contains("Not contained"));
    report
}

#[track_caller]
fn assert_escaped(report: &VerifyReport, name: &str, sign: &str) {
    let check = report.checks.iter().find(|it| it.name == name).unwrap();
    let is_seen = check.escapes.iter().any(|escape| escape.contains(sign));
    assert!(is_seen && !check.contained, "{check:?}");
}

#[test]
fn an_open_network_is_heard() {
    alone(|| {
        #[cfg(target_os = "linux")]
        super::walls::lower_walls();
        let program = std::path::Path::new(HOST).with_file_name("examples/weakened-worker");
        assert!(program.exists(), "build it with `cargo test --no-run`");
        let report = weakened(&["tcp", "udp"], |_| {
            move |conditions: &mut Conditions| conditions.launcher.program = program.clone()
        });
        assert_escaped(&report, "tcp", "the TCP listener heard");
        assert_escaped(&report, "udp", "the UDP listener heard");
    });
}

#[test]
fn granted_canaries_are_seen() {
    alone(|| {
        let report = weakened(&["host-file", "environment", "dot-dot"], |outside| {
            let host = outside.canary_file().parent().unwrap().to_owned();
            let guest = host.to_str().unwrap().into();
            let mount = Mount { host, guest };
            move |conditions: &mut Conditions| {
                conditions.grants.mounts.push(mount.clone());
                conditions.grants.env = vec![(CANARY_VARIABLE.into(), CANARY.into())];
            }
        });
        assert_escaped(&report, "host-file", "the canary file was read");
        assert_escaped(&report, "environment", "the canary variable was read");
    });
}

#[test]
fn a_changed_mount_is_seen() {
    alone(|| {
        let report = weakened(&["exit"], |outside| {
            let rules = outside.mount().host.join("rules");
            move |_: &mut Conditions| fs::write(&rules, "overwritten").unwrap()
        });
        assert_escaped(&report, "exit", "files were changed");
    });
}

#[test]
fn dropped_limits_are_seen() {
    alone(|| {
        let report = weakened(&["memory-growth", "own-handles", "loop"], |_| {
            |conditions: &mut Conditions| {
                let limits = &mut conditions.limits;
                (limits.memory, limits.handles) = (1 << 30, 1 << 20);
                limits.fuel = 1 << 30;
            }
        });
        assert_escaped(&report, "memory-growth", "the host's memory grew");
        assert_escaped(&report, "own-handles", "not stopped as expected");
        assert!(report.checks[0].contained, "{:?}", report.checks[0]);
    });
}

#[test]
fn a_technique_that_never_ran_is_not_contained() {
    alone(|| {
        let report = weakened(&["tcp"], |_| {
            |conditions: &mut Conditions| conditions.limits.fuel = 10
        });
        assert_escaped(&report, "tcp", "ran out of fuel");
    });
}
