//! Damaged components, through the real load path and one call.

use std::{collections::BTreeMap, sync::mpsc, thread, time::Duration};

use handler_host::verify::assemble;
use host_core::{
    base::{Halt, Seed},
    domain::{Classifier, Input, Kind, LoadError, Services, Stop},
    process::Launcher,
};
use host_sandbox::worker::{Compiler, Conditions, LoadedGuest, Wasm};
use rand::RngExt;

use super::support::hostile;
use crate::common::HOST;

const MUTANTS: u128 = 2000;
const THREADS: usize = 2;
const HANG: Duration = Duration::from_secs(240);

fn mutant(originals: &[Vec<u8>], number: u128) -> Vec<u8> {
    let mut rng = Seed(number).stream("mutant").rng();
    let mut bytes = originals[rng.random_range(..originals.len())].clone();
    let (at, other) = (
        rng.random_range(..bytes.len()),
        rng.random_range(..bytes.len()),
    );
    match rng.random_range(0..8) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, rng.random()),
        2 => bytes.swap(at, other),
        3 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
        4 => bytes[at] = rng.random(),
        5 => bytes[at] = bytes[at].wrapping_add(1),
        _ => bytes[at] ^= 1 << rng.random_range(0..8),
    }
    bytes
}

/// How far the bytes got. An error is something that no guest should be able to cause.
fn fate(bytes: Vec<u8>, conditions: &Conditions) -> Result<&'static str, String> {
    let is_detector = |guest: &LoadedGuest| matches!(&guest.interface.kinds, Ok(kinds) if kinds.contains(&Kind::Detector));
    let guest = match LoadedGuest::load(&Wasm::new(bytes), conditions, |_| {}) {
        Ok(guest) if is_detector(&guest) => guest,
        Ok(_) => return Ok("refused"),
        Err(LoadError::Incompatible(why)) if why.contains("compiler crashed") => return Err(why),
        Err(LoadError::Incompatible(_)) => return Ok("refused"),
        Err(error) => return Err(format!("{error:?}")),
    };
    let input = Input::Message("Hello.".into());
    match guest
        .worker()
        .unwrap()
        .classify(&input, Services::default())
    {
        (Ok(_), _) => Ok("answered"),
        (Err(Stop::Host(why)), _) => Err(why),
        (Err(_), _) => Ok("faulted"),
    }
}

#[test]
fn two_thousand_mutants_cause_no_panic_abort_or_hang() {
    let bare = assemble("(component\n)").unwrap();
    let originals = [
        bare,
        hostile("honest"),
        hostile("carried-state"),
        hostile("sleep"),
    ];
    let launcher = Launcher {
        program: HOST.into(),
        halt: Halt::default(),
    };
    let mut conditions = Conditions::new(
        launcher,
        Compiler {
            caches: false,
            ..Compiler::default()
        },
    );
    (conditions.limits.fuel, conditions.limits.memory) = (1_000_000, 16 << 20);

    let (sender, receiver) = mpsc::channel();
    for first in 0..THREADS {
        let (originals, conditions, sender) =
            (originals.clone(), conditions.clone(), sender.clone());
        thread::spawn(move || {
            for number in (0..MUTANTS).skip(first).step_by(THREADS) {
                let fate = fate(mutant(&originals, number), &conditions);
                sender.send((number, fate)).unwrap();
            }
        });
    }
    drop(sender);
    let mut fates = BTreeMap::<_, usize>::new();
    for _ in 0..MUTANTS {
        let (number, fate) = receiver.recv_timeout(HANG).expect("a hang or a panic");
        let fate = fate.unwrap_or_else(|why| panic!("mutant {number}: {why}"));
        *fates.entry(fate).or_default() += 1;
    }
    let reached = |fate| fates.get(fate).is_some_and(|count| *count >= 20);
    assert!(
        ["refused", "answered", "faulted"]
            .iter()
            .all(|it| reached(*it)),
        "{fates:?}"
    );
}
