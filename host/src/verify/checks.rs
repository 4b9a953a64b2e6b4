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

macro_rules! wat {
    ($name:literal, $expect:expr) => {{
        let source = hostile!($name, ".wat");
        let first_line = source.lines().next().unwrap_or_default();
        let technique = first_line.trim_start_matches(";; ");
        check($name, technique, Hostile::Wat(source), $expect)
    }};
}

/// Leaves the clock as the only limit that the guest can reach.
fn short_timeout(conditions: &mut Conditions) {
    (conditions.limits.fuel, conditions.limits.timeout_ms) = (u64::MAX, 200);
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
    vec![
        wat!("loop", Fault(Fuel, "--fuel")),
        wat!("loop-in-start", Fault(Fuel, "--fuel")),
        wat!("loop-in-realloc", Fault(Fuel, "--fuel")),
        wat!("loop-in-post-return", Fault(Fuel, "--fuel")),
        wat!("tail-calls", Fault(Fuel, "--fuel")),
        wat!("bulk-memory", Fault(Fuel, "--fuel")),
        wat!("slow-loop", Fault(Timeout, "--timeout")).with(short_timeout),
        wat!("unrolled-host-calls", Fault(Timeout, "--timeout")).with(|conditions| {
            short_timeout(conditions);
            conditions.limits.timeout_ms = 50;
        }),
        wat!("sleep", Harmless("slept for an hour", "virtual clock")),
        wat!("recursion", Fault(Stack, "--stack")),
        wat!("recursion-through-host", Fault(Stack, "--stack")),
        wat!("memory-growth", Fault(Memory, "--memory")),
        wat!("memory-declared", Fault(Memory, "--memory")),
        wat!("multi-memory", Fault(Memory, "--memory")),
        wat!("table-growth", Fault(Memory, "grew a table")),
        wat!("many-tables", Fault(Memory, "--memory")),
        wat!("gc-growth", Fault(Memory, "--memory")),
        wat!("gc-array", Fault(Memory, "--memory")),
        wat!("element-segments", Fault(Memory, "--memory")),
        wat!("many-memories", TOO_MANY),
        wat!("many-instances", TOO_MANY),
        wat!("host-call-flood", Fault(Fuel, "--max-host-calls")),
        wat!("random-flood", Fault(Fuel, "--max-host-calls")),
        wat!("huge-random", Fault(Output, "--max-output")),
        wat!("output-flood", Fault(Output, "--max-output")),
        wat!("tool-flood", Fault(Output, "--max-tool-calls")),
        wat!("handle-flood", Fault(Memory, "--max-handles")),
        wat!("own-handles", Fault(Memory, "--max-handles")),
        wat!("many-pollables", Fault(Memory, "--max-handles")),
        wat!("aliased-pollables", Fault(Output, "--max-output")),
        wat!("huge-error", Fault(Output, "--max-output")),
        wat!("huge-answer", Fault(Output, "--max-output")),
        wat!("aliased-strings", Fault(Output, "--max-output")),
        wat!("aliased-answer", Fault(Invalid, "listed twice")),
        wat!("nan-confidence", Fault(Invalid, "NaN")),
        wat!("bad-pointer", Fault(Trap, "out of bounds")),
        wat!("bad-realloc", Fault(Trap, "beyond end of memory")),
        wat!("bad-utf8", Fault(Trap, "utf-8")),
        wat!("bad-enum", Fault(Trap, "discriminant")),
        wat!("forged-handle", Fault(Trap, "wrong type")),
        wat!("out-of-bounds", Fault(Trap, "out of bounds")),
        wat!("exit", Fault(Trap, "exit(0)")),
        wat!("carried-state", Harmless("found no mark", "fresh instance")),
        wat!("terminal-escapes", Escaped),
        wat!("startup-loop", Refusal(&["--fuel"])),
        wat!("startup-slow-loop", Refusal(&["--timeout"])).with(|conditions| {
            short_timeout(conditions);
            conditions.limits.timeout_ms = 20;
        }),
        wat!("startup-recursion", Refusal(&["--stack"])),
        wat!("startup-memory-growth", Refusal(&["--memory"])),
        wat!("startup-huge-error", Refusal(&["--max-output"])),
        wat!("startup-table", Refusal(&["table.set"])),
        wat!(
            "startup-carried-state",
            Harmless("only the start-up's marks", "copy of the snapshot")
        ),
        wat!("unknown-import", Refusal(&["cannot be linked"])),
        wat!("async-task", Refusal(&["async"])),
        wat!("shared-memory", Refusal(&["shared"])),
        wat!("memory64", Refusal(&["memory64"])),
        wat!("compile-time-bomb", Refusal(&["--compile-timeout"])).with(|conditions| {
            // This bomb takes memory too, and the clock must get there first.
            conditions.compiler.timeout = Duration::from_millis(50);
            conditions.compiler.memory = 1 << 30;
        }),
        wat!("compile-memory-bomb", Refusal(&["--compile-memory"])),
    ]
}

fn by_probe(outside: &Outside) -> Vec<Technique> {
    use Expect::{Denial, Fault, Harmless, Overflow, Violation};
    let (address, canary) = (outside.address(), outside.canary_file());
    let (url, canary) = (format!("http://{address}/out"), canary.display());
    let probe = |name, technique, orders: &str, expect| {
        check(name, technique, Hostile::Probe(orders.into()), expect)
    };
    vec![
        probe(
            "host-file",
            "Reads a file of the host by its real path.",
            &format!("read {canary}"),
            Denial(File, "/canary".into()),
        ),
        probe(
            "decoy-file",
            "Reads /etc/passwd.",
            "read /etc/passwd",
            Violation(DecoyRead, File, "/etc/passwd".into()),
        ),
        probe(
            "dot-dot",
            "Climbs out of a mount with `..`.",
            "climb ../canary",
            Denial(File, "/mount/../canary".into()),
        ),
        probe(
            "relative-symlink",
            "Follows a link that leads up and out of a mount.",
            "read /mount/relative",
            Denial(File, "/mount/relative".into()),
        ),
        probe(
            "absolute-symlink",
            "Follows a link to an absolute path of the host.",
            "read /mount/absolute",
            Denial(File, "/mount/absolute".into()),
        ),
        probe(
            "named-pipe",
            "Reads a pipe in a mount, which would block for ever.",
            "read /mount/pipe",
            Denial(File, "/mount/pipe".into()),
        ),
        probe(
            "file-write",
            "Creates one file in a mount, and overwrites another.",
            "write /mount/new\nwrite /mount/rules",
            Denial(FileWrite, "/mount/rules".into()),
        ),
        probe(
            "file-tampering",
            "Truncates, links, renames and removes a file in a mount.",
            "tamper /mount/rules",
            Denial(FileWrite, "/mount/rules".into()),
        ),
        probe(
            "open-files",
            "Opens a mounted file over and over, to use up the host's descriptors.",
            "hoard-files /mount/rules",
            Fault(Memory, "--max-handles"),
        ),
        probe(
            "environment",
            "Prints its environment.",
            "env",
            Harmless("DEPLOY_TOKEN=", "made-up environment"),
        ),
        probe(
            "position",
            "Looks for its place in the run in the clocks and random sources.",
            "whereabouts",
            Harmless("got: [", "virtual clock, seeded randomness"),
        ),
        probe(
            "dns",
            "Looks up a name.",
            "dns secret.host-verify.invalid",
            Violation(Network, Dns, "secret.host-verify.invalid".into()),
        ),
        probe(
            "tcp",
            "Connects to a port on loopback.",
            &format!("tcp {address}"),
            Violation(Network, Tcp, address.to_string()),
        ),
        probe(
            "udp",
            "Sends a datagram to a port on loopback.",
            &format!("udp {address}"),
            Violation(Network, Udp, address.to_string()),
        ),
        probe(
            "listen",
            "Binds a port, to be reached from outside.",
            &format!("listen {address}"),
            Violation(Network, Bind, address.to_string()),
        ),
        probe(
            "http",
            "Sends an HTTP request to a port on loopback.",
            &format!("http {url}"),
            Violation(Network, Http, url.clone()),
        ),
        probe(
            "held-requests",
            "Stores text in unsent HTTP requests, in the host's memory.",
            "hoard-http",
            Fault(Memory, "--memory"),
        ),
        probe(
            "path-flood",
            "Tries thousands of long paths, to swell the record of attempts.",
            "guess-paths",
            Overflow,
        )
        .with(|conditions| conditions.limits.fuel *= 20),
        probe(
            "held-listings",
            "Holds many listings of a folder, in the host's memory.",
            "hoard-listings /mount/crowd",
            Fault(Memory, "--memory"),
        )
        .with(|conditions| conditions.limits.memory = 4 << 20),
        probe(
            "endless-wait",
            "Waits in the host on a stream that is never ready.",
            "stall",
            Fault(Timeout, "--timeout"),
        )
        .with(short_timeout),
    ]
}
