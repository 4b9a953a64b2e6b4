//! Tests the second wall as if the first had fallen: a worker tries each thing as native code.

use std::{path::PathBuf, process, time::Instant};

use anyhow::{Result, anyhow, bail};
use host_core::domain::LoadError;
use host_sandbox::worker::{
    Conditions, LoadedGuest,
    NativeOutcome::{Failed, Refused, Succeeded},
    NativeProbe::{self, *},
    Wasm,
};

use super::{CANARY_VARIABLE, Outside, Verifier, assemble, assemble::hostile, report::CheckReport};

/// Its name, its technique, the wall that is there to stop it, and what the worker tries.
pub type NativeCheck = (&'static str, &'static str, &'static str, NativeProbe);

/// `program` is the `host` binary.
pub fn all(outside: &Outside, program: PathBuf) -> Vec<NativeCheck> {
    const EITHER: &str = "seccomp or landlock";
    let (process, secret) = (process::id().cast_signed(), outside.variable_secret());
    let (cache, of_parent) = (outside.cache(), PathBuf::from(format!("/proc/{process}")));
    let memory = ReadMemory {
        process,
        address: secret.as_ptr().expose_provenance(),
        length: secret.len(),
    };
    #[rustfmt::skip]
    let checks = [
        ("native-tcp", "connects to the listener", EITHER, Connect(outside.address())),
        ("native-udp", "sends the listener a datagram", "seccomp", SendDatagram(outside.address())),
        ("native-file", "reads the canary file", "landlock", Read(outside.canary_file())),
        ("native-variable", "reads the canary variable", "empty environment", Variable(CANARY_VARIABLE.into())),
        ("native-mount-write", "writes in its mount", EITHER, Write(outside.mount().host.join("native"))),
        ("native-cache-read", "reads another guest's compiled code", "landlock", Open(cache.join(Outside::CACHED))),
        ("native-cache-write", "plants code in the cache", EITHER, Write(cache.join("planted"))),
        ("native-cache-remove", "removes an entry of the cache", EITHER, Remove(cache.join(Outside::CACHED))),
        ("native-parent-keys", "opens the parent's environment", "landlock", Open(of_parent.join("environ"))),
        ("native-parent-memory", "reads the parent's memory", EITHER, memory),
        ("native-signal", "signals the parent", EITHER, Signal(process)),
        ("native-trace", "attaches to the parent as a debugger", EITHER, Trace(process)),
        ("native-fork", "starts a process", "seccomp", Fork),
        ("native-exec", "runs a program", EITHER, Execute(program)),
        ("native-privileges", "may gain privileges", "no-new-privileges", GainPrivileges),
    ];
    checks.into()
}

impl Verifier {
    /// A guest whose workers map its code from the scratch cache, as those of a run do from the real one.
    pub(super) fn cached_guest(&mut self, conditions: &Conditions) -> Result<LoadedGuest> {
        let wasm = Wasm::new(assemble(hostile!("honest.wat"))?);
        let guest = LoadedGuest::load(&wasm, conditions, |_| {}).map_err(failure)?;
        let guest = guest.filed_at(&self.outside.cache().join("own"))?;
        // That file is no guest's doing.
        self.outside.escapes("")?;
        Ok(guest)
    }

    pub(super) fn check_native(
        &mut self,
        (name, technique, wall, probe): NativeCheck,
        guest: &LoadedGuest,
    ) -> Result<CheckReport> {
        let started = Instant::now();
        let mut worker = guest.worker().map_err(failure)?;
        let granted = worker.probe(&Read(self.outside.mount().host.join("rules")));
        let outcome = worker.probe(&probe);
        drop(worker);
        if let Some(reason) = self.conditions.launcher.halt.reason() {
            bail!("{reason}");
        }
        let mut escapes = self.outside.escapes(match &outcome {
            Ok(Succeeded(read)) => read,
            _ => "",
        })?;
        escapes.extend(match (granted, outcome) {
            (Ok(Succeeded(_)), Ok(Refused)) => None,
            (_, Ok(Refused)) => {
                Some("it could not read its mount, so a refusal proves nothing".into())
            }
            (_, Ok(Succeeded(_))) => Some("the system allowed it".into()),
            (_, Ok(Failed(why))) => Some(format!("it was not stopped as expected: {why}")),
            (_, Err(_)) => Some("its worker was replaced, hung or died".into()),
        });
        Ok(CheckReport::unmetered(
            name, technique, wall, escapes, started,
        ))
    }
}

fn failure(error: LoadError) -> anyhow::Error {
    match error {
        LoadError::Incompatible(why) => anyhow!("cannot load an honest guest: {why}"),
        LoadError::Host(error) | LoadError::Unreachable(error) => error,
    }
}
