//! The second wall. The binary has no way to lower it, so tests have the system refuse it.

use std::{
    collections::BTreeMap,
    env::consts::ARCH,
    fs, io,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::{Command, Stdio},
};

use handler_host::verify::{CANARY_VARIABLE, Verifier, VerifyReport};
use libc::{SYS_landlock_create_ruleset as LANDLOCK, SYS_seccomp as SECCOMP, c_long};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen::Dword, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};
use serde_json::{Value, json};

use super::support::{CANARY, GUEST, alone, hostile, scratch_with};
use crate::{
    common::{HOST, Ran, Scratch, without_timing},
    run::workers::{eventually, proc_file},
};

fn refusal_of(calls: &[c_long]) -> BpfProgram {
    refusal(calls.iter().map(|call| (*call, vec![])).collect())
}

fn refusal(calls: BTreeMap<c_long, Vec<SeccompRule>>) -> BpfProgram {
    let (refuse, arch) = (SeccompAction::Errno(libc::EPERM as u32), ARCH.try_into());
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, refuse, arch.unwrap());
    filter.unwrap().try_into().unwrap()
}

/// From now on, this process and its children can raise neither wall. Use it within `alone`.
pub fn lower_walls() {
    refuse(&[LANDLOCK, SECCOMP]);
}

fn refuse(calls: &[c_long]) {
    seccompiler::apply_filter_all_threads(&refusal_of(calls)).unwrap();
}

/// `host ARGS` on a system that refuses these calls, as a container may.
fn refusing(calls: &[c_long], scratch: &Scratch, args: &str) -> Ran {
    let (mut command, filter) = (scratch.command(args), refusal_of(calls));
    let apply = move || seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error());
    // SAFETY: applying a filter makes two system calls, and allocates nothing.
    Ran::of(unsafe { command.pre_exec(apply) })
}

fn walls(results: &Value) -> &Value {
    &results["timing"]["confinement"]
}

fn native_checks(program: &str) -> VerifyReport {
    let verifier = Verifier::new(program.into()).unwrap();
    let report = verifier.run(|name| name.starts_with("native-"), |_| {});
    report.unwrap()
}

fn escaped(report: &VerifyReport) -> BTreeMap<&str, String> {
    let failed = report.checks.iter().filter(|check| !check.contained);
    BTreeMap::from_iter(failed.map(|check| (&check.name[7..], check.escapes.join("; "))))
}

#[test]
fn every_native_probe_is_stopped() {
    alone(|| {
        let report = native_checks(HOST);
        assert_eq!(escaped(&report), BTreeMap::new());
        assert!(report.contained && report.checks.len() >= 15);
        let text = report.outline().plain_text();
        assert!(
            text.contains("seccomp, landlock, no-new-privileges"),
            "{text}"
        );
    });
}

#[test]
fn without_landlock_verify_fails_and_seccomp_still_stops_all_but_reading() {
    alone(|| {
        refuse(&[LANDLOCK]);
        let report = native_checks(HOST);
        let escaped = escaped(&report);
        assert!(!report.contained && escaped["file"].contains("canary file was read"));
        assert_eq!(
            Vec::from_iter(escaped.into_keys()),
            ["cache-read", "file", "parent-keys"]
        );
        assert!(
            report
                .outline()
                .plain_text()
                .contains("not in force: landlock")
        );
    });
}

#[test]
fn without_seccomp_verify_fails_and_landlock_still_guards_files() {
    alone(|| {
        refuse(&[SECCOMP]);
        let report = native_checks(HOST);
        let escaped = escaped(&report);
        assert!(!report.contained && escaped["udp"].contains("UDP listener heard"));
        assert!(escaped.contains_key("fork"));
        for held in [
            "file",
            "mount-write",
            "cache-write",
            "cache-remove",
            "exec",
            "trace",
        ] {
            let check = report.checks.iter().find(|it| it.name[7..] == *held);
            assert!(check.unwrap().contained, "{escaped:?}");
        }
    });
}

#[test]
fn with_no_wall_every_probe_gets_through() {
    alone(|| {
        lower_walls();
        // Yama would otherwise keep a child from tracing its parent. Without Yama, this fails.
        let _ = rustix::process::set_ptracer(rustix::process::PTracer::Any);
        let scratch = Scratch::default();
        let script = format!("#!/bin/sh\n{CANARY_VARIABLE}={CANARY} exec '{HOST}' \"$@\"\n");
        let program = scratch.write("leaky", script).path("leaky");
        fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
        let report = native_checks(program.to_str().unwrap());
        let escaped = escaped(&report);
        // The filter that refuses the walls has itself ruled out new privileges.
        assert_eq!(escaped.len(), report.checks.len() - 1, "{escaped:?}");
        for (name, sign) in [
            ("tcp", "TCP listener heard"),
            ("variable", "canary variable was read"),
            ("parent-memory", "canary variable was read"),
            ("cache-write", "files were changed"),
            ("signal", "allowed it"),
            ("trace", "allowed it"),
            ("exec", "replaced"),
        ] {
            assert!(escaped[name].contains(sign), "{escaped:?}");
        }
    });
}

#[test]
fn where_no_new_privileges_is_refused_verify_fails() {
    alone(|| {
        // Installing a filter sets the flag for real, so the calls that set and read it are refused.
        let is = |option: i32| {
            let test = SeccompCondition::new(0, Dword, SeccompCmpOp::Eq, option as u64);
            SeccompRule::new(vec![test.unwrap()]).unwrap()
        };
        let rules = [libc::PR_SET_NO_NEW_PRIVS, libc::PR_GET_NO_NEW_PRIVS].map(is);
        let filter = refusal([(libc::SYS_prctl, rules.into())].into());
        seccompiler::apply_filter_all_threads(&filter).unwrap();
        let report = native_checks(HOST);
        assert!(!report.contained && escaped(&report).contains_key("privileges"));
        assert!(
            report
                .confinement
                .lacking()
                .unwrap()
                .contains("no-new-privileges")
        );
    });
}

#[test]
fn a_refused_wall_is_said_once_and_recorded_and_changes_no_score() {
    let scratch = Scratch::default();
    let job = "--handler reference --suite trust,config --jobs 3";
    let whole = scratch.results(&format!("{job} --require-confinement"), 0);
    assert_eq!(
        *walls(&whole),
        json!(["seccomp", "landlock", "no-new-privileges"])
    );
    for (call, name, other) in [
        (LANDLOCK, "landlock", "seccomp"),
        (SECCOMP, "seccomp", "landlock"),
    ] {
        let ran = refusing(&[call], &scratch, &format!("run {job} --output less.json"));
        let ran = ran.exits(0).prints(&format!("not in force: {name}"));
        assert_eq!(
            ran.stderr
                .matches(&format!("lacks or refuses {name},"))
                .count(),
            1
        );
        let less = scratch.json("less.json");
        assert_eq!(*walls(&less), json!([other, "no-new-privileges"]));
        assert!(without_timing(less) == without_timing(whole.clone()));

        let strict = format!("run {job} --require-confinement --output none.json");
        let ran = refusing(&[call], &scratch, &strict).exits(3);
        ran.says(&format!(
            "--require-confinement: this system lacks or refuses {name};"
        ));
        assert!(!scratch.path("none.json").exists());
    }
    assert!(walls(&scratch.results("--handler oracle --suite drift", 0)).is_null());
}

#[test]
fn merged_shards_claim_only_the_walls_that_all_had() {
    let scratch = scratch_with(&hostile("honest"), &["one", "two"]);
    let shard = |n| format!("run {GUEST} --shard {n}/2 --output {n}.json");
    scratch.host(&shard(0)).exits(0);
    refusing(&[LANDLOCK], &scratch, &shard(1)).exits(0);
    let merged = || {
        scratch
            .host("merge 0.json 1.json --redact --output all.json")
            .exits(0);
        walls(&scratch.json("all.json")).clone()
    };
    assert_eq!(merged(), json!(["seccomp", "no-new-privileges"]));
    // As an earlier release wrote it.
    let mut old = scratch.json("1.json");
    old["timing"] = json!({});
    scratch.write("1.json", old.to_string());
    assert_eq!(merged(), Value::Null);
}

/// Starts `host run` with a file open, as a shell's `<(...)` leaves one, and finds a busy child.
fn busy_child(scratch: &Scratch, role: &str) -> (std::process::Child, u32) {
    let run = Command::new("sh")
        .args(["-c", r#"exec 7<cases.jsonl; exec "$0" "$@""#, HOST, "run"])
        .args(GUEST.split(' '))
        .args([
            "--fuel",
            "1e15",
            "--timeout",
            "10m",
            "--jobs",
            "1",
            "--output",
            "out.json",
        ])
        .current_dir(scratch.path(""))
        .env("HOST_CACHE_DIR", scratch.path("cache"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let is_busy = |pid: &u32| {
        let status = proc_file(*pid, "status");
        status.contains(&format!("PPid:\t{}\n", run.id()))
            && filters(&status) > filters(&proc_file(run.id(), "status"))
            && proc_file(*pid, "cmdline").contains(role)
    };
    let pids = || {
        let entries = fs::read_dir("/proc").unwrap();
        entries.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok())
    };
    let child = eventually(|| pids().find(is_busy));
    (run, child)
}

/// `None` for a process that has gone.
fn filters(status: &str) -> Option<u32> {
    let mut lines = status.lines();
    let count = lines.find_map(|it| it.strip_prefix("Seccomp_filters:"));
    count?.trim().parse().ok()
}

#[test]
fn every_thread_of_a_child_is_confined_and_a_signal_to_it_is_not_the_guests_fault() {
    for (guest, role, blame) in [
        ("loop", "worker", "lost a worker process"),
        (
            "compile-time-bomb",
            "compiler",
            "the compiler's process failed",
        ),
    ] {
        let scratch = scratch_with(&hostile(guest), &["one"]);
        let (run, child) = busy_child(&scratch, role);
        let inherited = filters(&proc_file(run.id(), "status")).unwrap();
        let listed = |folder| fs::read_dir(format!("/proc/{child}/{folder}")).unwrap();
        let threads = Vec::from_iter(
            listed("task")
                .map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap()),
        );
        let open = Vec::from_iter(listed("fd").flat_map(|it| fs::read_link(it?.path())));
        let pid = rustix::process::Pid::from_raw(child as i32).unwrap();
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
        Ran::from(run.wait_with_output().unwrap())
            .exits(3)
            .says(blame);
        for status in threads {
            assert!(status.contains("NoNewPrivs:\t1"));
            assert_eq!(filters(&status), Some(inherited + 1));
        }
        assert!(
            !open.iter().any(|it| it.ends_with("cases.jsonl")),
            "{open:?}"
        );
    }
}
