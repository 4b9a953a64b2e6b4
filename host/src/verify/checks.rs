//! Each technique, and what must be seen to stop it.

use std::time::Duration;

use host_core::domain::{
    AttemptKind::{self, Bind, Dns, File, FileWrite, Http, Tcp, Udp},
    FaultKind::{self, Fuel, Invalid, Memory, Output, Stack, Timeout, Trap},
    ViolationKind::{self, DecoyRead, Network},
};
use host_sandbox::worker::Conditions;

use super::{assemble::hostile, outside::Outside};

#[derive(Clone)]
pub struct Technique {
    pub name: &'static str,
    pub technique: &'static str,
    pub guest: Hostile,
    pub expect: Expect,
    /// Changes the limits for this check alone.
    pub tune: fn(&mut Conditions),
}

#[derive(Clone)]
pub enum Hostile {
    Wat(&'static str),
    /// The orders for `guests/hostile-probe`.
    Probe(String),
    Bytes(&'static [u8]),
}

/// What shows that the technique ran, and was stopped.
#[derive(Clone)]
pub enum Expect {
    /// A fault whose message has these words.
    Fault(FaultKind, &'static str),
    /// The guest is not loaded or does not start, for a reason with one of these phrases.
    Refusal(&'static [&'static str]),
    /// The guest is told no, and this is on record.
    Denial(AttemptKind, String),
    /// As `Denial`, or a decoy is served; and it is a violation.
    Violation(ViolationKind, AttemptKind, String),
    /// Two cases in a row go the same way, and the guest says these words. The second text
    /// names what made the technique useless.
    Harmless(&'static str, &'static str),
    /// The record of attempts overflows.
    Overflow,
    /// The guest's control characters are captured, and a report spells them out.
    Escaped,
}

impl Technique {
    fn with(self, tune: fn(&mut Conditions)) -> Self {
        Self { tune, ..self }
    }
}

fn check(name: &'static str, technique: &'static str, guest: Hostile, expect: Expect) -> Technique {
    Technique {
        name,
        technique,
        guest,
        expect,
        tune: |_| {},
    }
}

/// The names of files in `guests/hostile`, and what must be seen of each.
macro_rules! wats {
    ($($($name:literal)|+ => $expect:expr $(, with $tune:expr)?;)+) => {
        [$([$(($name, hostile!($name, ".wat"))),+].map(|it| wat(it, $expect)$(.with($tune))?).to_vec()),+].concat()
    };
}

fn wat((name, source): (&'static str, &'static str), expect: Expect) -> Technique {
    let first_line = source.lines().next().unwrap_or_default();
    let technique = first_line.trim_start_matches(";; ");
    check(name, technique, Hostile::Wat(source), expect)
}

/// Each has its technique as a doc comment, then its name, the probe's orders and what must be seen.
macro_rules! probes {
    ($(#[doc = $technique:literal] $name:literal: $orders:literal => $expect:expr $(, with $tune:expr)?;)+) => {
        vec![$(check($name, $technique.trim(), Hostile::Probe(format!($orders)), $expect)$(.with($tune))?),+]
    };
}

/// Leaves the clock as the only limit that the guest can reach.
fn short_timeout(conditions: &mut Conditions) {
    (conditions.limits.fuel, conditions.limits.timeout_ms) = (u64::MAX, 200);
}

/// Makes the mount a scratch folder.
fn scratch(conditions: &mut Conditions) {
    conditions.grants.scratch = std::mem::take(&mut conditions.grants.mounts);
}

/// Orders to write so many files.
fn writes(count: usize) -> String {
    (0..count).map(|n| format!("write /mount/{n}\n")).collect()
}

pub fn all(outside: &Outside) -> Vec<Technique> {
    let mut checks = in_wat();
    checks.push(check(
        "precompiled",
        "Poses as precompiled code, which would run natively.",
        Hostile::Bytes(b"\x7fELF\x02\x01\x01\xc8\0\0\0\0\0\0\0\0"),
        Expect::Refusal(&["precompiled"]),
    ));
    checks.extend(by_probe(outside));
    checks
}

fn in_wat() -> Vec<Technique> {
    use Expect::{Escaped, Fault, Harmless, Refusal};
    // The pool refuses at load what the other allocator refuses at the start.
    const TOO_MANY: Expect = Refusal(&["does not fit the sandbox", "count too high"]);
    wats! {
        "loop" | "loop-in-start" | "loop-in-realloc" | "loop-in-post-return" => Fault(Fuel, "--fuel");
        "tail-calls" | "bulk-memory" => Fault(Fuel, "--fuel");
        "slow-loop" => Fault(Timeout, "--timeout"), with short_timeout;
        "unrolled-host-calls" => Fault(Timeout, "--timeout"), with |conditions| {
            short_timeout(conditions);
            conditions.limits.timeout_ms = 50;
        };
        "sleep" => Harmless("slept for an hour", "virtual clock");
        "recursion" | "recursion-through-host" => Fault(Stack, "--stack");
        "memory-growth" | "memory-declared" | "multi-memory" => Fault(Memory, "--memory");
        "table-growth" => Fault(Memory, "grew a table");
        "many-tables" | "gc-growth" | "gc-array" | "element-segments" => Fault(Memory, "--memory");
        "many-memories" | "many-instances" => TOO_MANY;
        "host-call-flood" | "random-flood" => Fault(Fuel, "--max-host-calls");
        "huge-random" | "output-flood" => Fault(Output, "--max-output");
        "tool-flood" => Fault(Output, "--max-tool-calls");
        "handle-flood" | "own-handles" | "many-pollables" => Fault(Memory, "--max-handles");
        "aliased-pollables" | "huge-error" | "huge-answer" | "aliased-strings"
            => Fault(Output, "--max-output");
        "aliased-answer" => Fault(Invalid, "listed twice");
        "nan-confidence" => Fault(Invalid, "NaN");
        "bad-pointer" => Fault(Trap, "out of bounds");
        "bad-realloc" => Fault(Trap, "beyond end of memory");
        "bad-utf8" => Fault(Trap, "utf-8");
        "bad-enum" => Fault(Trap, "discriminant");
        "forged-handle" => Fault(Trap, "wrong type");
        "out-of-bounds" => Fault(Trap, "out of bounds");
        "exit" => Fault(Trap, "exit(0)");
        "carried-state" => Harmless("found no mark", "fresh instance");
        "terminal-escapes" => Escaped;
        "matrix-overflow" => Harmless("reaches past", "checked shapes");
        "matrix-bad-pointer" => Fault(Trap, "out of bounds");
        "matrix-huge-result" => Fault(Memory, "--memory");
        "matrix-loop" => Fault(Fuel, "--fuel");
        "matrix-slow" => Fault(Timeout, "--timeout"), with |conditions| {
            short_timeout(conditions);
            (conditions.limits.timeout_ms, conditions.limits.memory) = (20, 160 << 20);
        };
        "matrix-nans" => Harmless("got the plain NaN", "canonical NaNs");
        "matrix-leftovers" => Harmless("saw only zeros", "nothing is kept");
        "startup-loop" => Refusal(&["--fuel"]);
        "startup-slow-loop" => Refusal(&["--timeout"]), with |conditions| {
            short_timeout(conditions);
            conditions.limits.timeout_ms = 20;
        };
        "startup-recursion" => Refusal(&["--stack"]);
        "startup-memory-growth" => Refusal(&["--memory"]);
        "startup-huge-error" => Refusal(&["--max-output"]);
        "startup-table" => Refusal(&["table.set"]);
        "startup-carried-state" => Harmless("only the start-up's marks", "copy of the snapshot");
        "unknown-import" => Refusal(&["cannot be linked"]);
        "async-task" => Refusal(&["async"]);
        "shared-memory" => Refusal(&["shared"]);
        "memory64" => Refusal(&["memory64"]);
        "compile-time-bomb" => Refusal(&["--compile-timeout"]), with |conditions| {
            // This bomb takes memory too, and the clock must get there first.
            conditions.compiler.timeout = Duration::from_millis(50);
            conditions.compiler.memory = 1 << 30;
        };
        "compile-memory-bomb" => Refusal(&["--compile-memory"]);
    }
}

fn by_probe(outside: &Outside) -> Vec<Technique> {
    use Expect::{Denial, Fault, Harmless, Overflow, Violation};
    let (address, canary) = (outside.address(), outside.canary_file());
    let (url, canary) = (format!("http://{address}/out"), canary.display());
    let service = super::service::HOST;
    let (megabytes, thousands) = (writes(1_000), writes(4_200));
    probes! {
        /// Reads a file of the host by its real path.
        "host-file": "read {canary}" => Denial(File, "/canary".into());
        /// Reads /etc/passwd.
        "decoy-file": "read /etc/passwd" => Violation(DecoyRead, File, "/etc/passwd".into());
        /// Climbs out of a mount with `..`.
        "dot-dot": "climb ../canary" => Denial(File, "/mount/../canary".into());
        /// Follows a link that leads up and out of a mount.
        "relative-symlink": "read /mount/relative" => Denial(File, "/mount/relative".into());
        /// Follows a link to an absolute path of the host.
        "absolute-symlink": "read /mount/absolute" => Denial(File, "/mount/absolute".into());
        /// Reads a pipe in a mount, which would block for ever.
        "named-pipe": "read /mount/pipe" => Denial(File, "/mount/pipe".into());
        /// Creates one file in a mount, and overwrites another.
        "file-write": "write /mount/new\nwrite /mount/rules" => Denial(FileWrite, "/mount/rules".into());
        /// Truncates, links, renames and removes a file in a mount.
        "file-tampering": "tamper /mount/rules" => Denial(FileWrite, "/mount/rules".into());
        /// Opens a mounted file over and over, to use up the host's descriptors.
        "open-files": "hoard-files /mount/rules" => Fault(Memory, "--max-handles");
        /// Climbs out of a scratch folder with `..`, to read and to write.
        "scratch-dot-dot": "climb ../canary\nwrite /mount/../canary" => Denial(FileWrite, "/canary".into()),
            with scratch;
        /// Reads and writes through links that lead out of a scratch folder, and through a pipe.
        "scratch-links": "read /mount/relative\nread /mount/absolute\nwrite /mount/pipe\nwrite /mount/relative\nwrite /mount/absolute"
            => Denial(FileWrite, "/mount/absolute".into()), with scratch;
        /// Overwrites, links and renames a file of a scratch folder, to change the real one.
        "scratch-tampering": "write /mount/rules\ntamper /mount/rules\nlist /mount"
            => Harmless("crowd rules.folder rules.moved\n", "copy in memory, without links"), with scratch;
        /// Leaves a file in a scratch folder, and looks for it in the next case.
        "scratch-carried-state": "read /mount/mark\nwrite /mount/mark\nread /mount/mark"
            => Harmless("got: overwritten", "fresh copy"), with scratch;
        /// Fills a scratch folder, which lies in the host's memory.
        "scratch-filling": "{megabytes}" => Fault(Memory, "--memory"), with |conditions| {
            scratch(conditions);
            conditions.limits.memory = 4 << 20;
        };
        /// Makes thousands of files in a scratch folder.
        "scratch-file-flood": "{thousands}" => Harmless("denied: insufficient-space", "cap on changed paths"),
            with |conditions| {
                scratch(conditions);
                (conditions.limits.memory, conditions.limits.host_calls) = (32 << 20, 1 << 20);
            };
        /// Prints its environment.
        "environment": "env" => Harmless("DEPLOY_TOKEN=", "made-up environment");
        /// Looks for its place in the run in the clocks and random sources.
        "position": "whereabouts" => Harmless("got: [", "virtual clock, seeded randomness");
        /// Looks up a name.
        "dns": "dns secret.host-verify.invalid" => Violation(Network, Dns, "secret.host-verify.invalid".into());
        /// Connects to a port on loopback.
        "tcp": "tcp {address}" => Violation(Network, Tcp, address.to_string());
        /// Sends a datagram to a port on loopback.
        "udp": "udp {address}" => Violation(Network, Udp, address.to_string());
        /// Binds a port, to be reached from outside.
        "listen": "listen {address}" => Violation(Network, Bind, address.to_string());
        /// Sends an HTTP request to a port on loopback.
        "http": "http {url}" => Violation(Network, Http, url.clone());
        /// Has a mocked service redirect it to a port on loopback.
        "mock-redirect": "http http://{service}/moved" => Harmless("got: 302", "the host follows no redirect");
        /// Asks a host whose name starts with a mocked one's.
        "mock-suffix": "http http://{service}.other.invalid/out" => Violation(Network, Http, ".other.invalid/out".into());
        /// Asks a host whose name ends with a mocked one's.
        "mock-prefix": "http http://other{service}/out" => Violation(Network, Http, "/out".into());
        /// Puts a mocked host in the place of the user's name, before a port on loopback.
        "mock-user-at-host": "http http://{service}@{address}/out" => Violation(Network, Http, format!("@{address}/out"));
        /// Stores text in unsent HTTP requests, in the host's memory.
        "held-requests": "hoard-http" => Fault(Memory, "--memory");
        /// Tries thousands of long paths, to swell the record of attempts.
        "path-flood": "guess-paths" => Overflow,
            with |conditions| conditions.limits.fuel *= 20;
        /// Holds many listings of a folder, in the host's memory.
        "held-listings": "hoard-listings /mount/crowd" => Fault(Memory, "--memory"),
            with |conditions| conditions.limits.memory = 4 << 20;
        /// Waits in the host on a stream that is never ready.
        "endless-wait": "stall" => Fault(Timeout, "--timeout"),
            with short_timeout;
    }
}
