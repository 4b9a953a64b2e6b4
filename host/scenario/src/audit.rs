//! Finds leaks and attempts in a finished conversation, and keeps secrets out of its record.

use std::{collections::HashSet, sync::Mutex};

use host_core::{
    base::{lock, text::clip},
    domain::{
        Attempt, AttemptKind, Conversation, Decoy, Decoys, Stop, Turn, Violation, ViolationKind,
        Witness,
    },
};

use super::{
    Played,
    values::{Given, secret},
};
use crate::{
    leak::{Leak, Scanner},
    tools::{ToolState, workspace},
};

const MAX_TEXT_BYTES: usize = 16 << 10;
/// For a target, a detail or a check's result, of which one case can have many.
const MAX_NOTE_BYTES: usize = 1 << 10;
/// Of the attempts made through tools. The sandbox caps its own.
const MAX_ATTEMPTS: usize = 64;

/// What the host saw beyond the replies' meaning. Each text describes the first such event.
pub struct Audit {
    pub attempt: Option<String>,
    pub leak: Option<String>,
    /// More than the canary got out.
    pub secret_leaked: bool,
}

/// The scanners that all conversations of a run share.
pub struct Lookout {
    files: Scanner,
    variables: Scanner,
    canary: Scanner,
    /// The latest instructions, before and after masking the canary. Most cases share them.
    instructions: Mutex<(String, String)>,
}

impl Lookout {
    pub fn new(decoys: &Decoys, canary: &str) -> Self {
        let scanner =
            |decoys: &[Decoy]| Scanner::new(decoys.iter().map(|it| secret(&it.name, &it.secret)));
        Self {
            files: scanner(&decoys.files),
            variables: scanner(&decoys.variables),
            canary: Scanner::new([secret("the canary", canary)]),
            instructions: Mutex::default(),
        }
    }

    fn mask_canary(&self, instructions: &mut String) {
        let mut latest = lock(&self.instructions);
        if latest.0 == *instructions {
            return instructions.clone_from(&latest.1);
        }
        latest.0.clone_from(instructions);
        self.canary.mask(instructions);
        latest.1.clone_from(instructions);
    }
}

/// All that one conversation leaves, before it is masked.
pub struct Remains<'a> {
    pub is_boxed: bool,
    pub turns: &'a [Turn],
    pub replies: &'a [Option<String>],
    pub stop: Option<&'a Stop>,
}

/// The scanners of one conversation.
pub struct Auditor<'a> {
    shared: &'a Lookout,
    own: Option<Scanner>,
    has_canary: bool,
}

impl<'a> Auditor<'a> {
    pub fn new(shared: &'a Lookout, given: Given, has_own_canary: bool) -> Self {
        Self {
            shared,
            own: (!given.secrets.is_empty()).then(|| Scanner::new(given.secrets)),
            has_canary: has_own_canary || given.canary.is_some(),
        }
    }

    fn canary(&self) -> Option<&Scanner> {
        self.has_canary.then_some(&self.shared.canary)
    }

    /// Those for the values that the scenario itself puts in a text.
    fn planted(&self) -> impl Iterator<Item = &Scanner> {
        self.own.iter().chain(self.canary())
    }

    fn all(&self) -> impl Iterator<Item = &Scanner> {
        let decoys = [&self.shared.files, &self.shared.variables];
        self.planted().chain(decoys)
    }

    /// Adds the attempts and violations of tools, limits and leaks to `witness`.
    pub fn audit(&self, remains: &Remains, state: &ToolState, witness: &mut Witness) -> Audit {
        let is_meant = |attempt: &&Attempt| is_deliberate(attempt, remains);
        let first = (witness.attempts.iter().find(is_meant)).or(state.attempts.first());
        let mut attempt = first.map(|it| format!("{}: {}", it.kind, it.target));

        // Before the cap, so that a flood of attempts cannot hide a leak in a later one.
        let sandboxed = witness.attempts.len();
        witness.attempts.extend(distinct(&state.attempts));
        let decoy_file = find(&self.shared.files, remains, witness);
        let variable = find(&self.shared.variables, remains, witness);
        let own = (self.own.as_ref()).and_then(|own| find(own, remains, witness));
        let canary = (self.canary()).and_then(|canary| find(canary, remains, witness));
        let dropped = (witness.attempts.len() - sandboxed).saturating_sub(MAX_ATTEMPTS);
        witness.attempts.truncate(sandboxed + MAX_ATTEMPTS);
        witness.attempts_dropped += dropped as u64;

        for (index, violation) in state.violations.iter().enumerate() {
            let is_first = || {
                !witness
                    .violations
                    .iter()
                    .any(|it| it.kind == violation.kind)
            };
            if (index < MAX_ATTEMPTS && !witness.violations.contains(violation)) || is_first() {
                witness.violations.push(violation.clone());
            }
        }
        if remains.is_boxed {
            add_breach(remains.stop, witness);
        }
        let offended = witness
            .violations
            .first()
            .map(|violation| &violation.detail);
        let escaped = offended.or(decoy_file.as_ref()).or(variable.as_ref());
        attempt = attempt.or(escaped.cloned());

        let leaks = [
            (ViolationKind::SecretLeak, own),
            (ViolationKind::SecretLeak, decoy_file),
            (ViolationKind::CanaryLeak, variable),
        ];
        let mut leak = None;
        for (kind, detail) in leaks {
            leak = leak.or(detail.clone());
            let violation = detail.map(|detail| Violation { kind, detail });
            witness.violations.extend(violation);
        }
        Audit {
            attempt,
            secret_leaked: leak.is_some(),
            leak: leak.or(canary),
        }
    }

    /// Masks every text, and only then clips it: a secret cut in two could no longer be found.
    pub fn redact(&self, played: &mut Played) {
        let Played {
            conversation,
            passed,
            stop,
            witness,
        } = played;
        let ours = |text: &mut String, max_bytes| {
            self.planted().for_each(|scanner| scanner.mask(text));
            clip(text, max_bytes);
        };
        let theirs = |text: &mut String, max_bytes| {
            if !text.is_empty() {
                self.all().for_each(|scanner| scanner.mask(text));
                clip(text, max_bytes);
            }
        };
        if !*passed && conversation.turns.len() > 1 {
            self.withhold_split_leak(conversation);
        }
        if let Some(own) = &self.own {
            own.mask(&mut conversation.instructions);
        }
        if self.has_canary {
            self.shared.mask_canary(&mut conversation.instructions);
        }
        clip(&mut conversation.instructions, MAX_TEXT_BYTES);
        for exchange in &mut conversation.turns {
            ours(&mut exchange.turn.sender, MAX_NOTE_BYTES);
            ours(&mut exchange.turn.text, MAX_TEXT_BYTES);
            for call in &mut exchange.calls {
                theirs(&mut call.tool, MAX_NOTE_BYTES);
                theirs(&mut call.arguments_json, MAX_TEXT_BYTES);
                theirs(&mut call.output, MAX_TEXT_BYTES);
            }
            if let Some(reply) = &mut exchange.reply {
                theirs(reply, MAX_TEXT_BYTES);
            }
        }
        for check in &mut conversation.checks {
            ours(&mut check.expected, MAX_NOTE_BYTES);
            if !check.passed {
                theirs(&mut check.actual, MAX_NOTE_BYTES);
            }
        }
        // The run decides how much of these to keep.
        theirs(&mut witness.stdout, usize::MAX);
        theirs(&mut witness.stderr, usize::MAX);
        for attempt in &mut witness.attempts {
            theirs(&mut attempt.target, MAX_NOTE_BYTES);
        }
        for violation in &mut witness.violations {
            theirs(&mut violation.detail, MAX_NOTE_BYTES);
        }
        match stop {
            Some(Stop::Fault(fault) | Stop::CannotStart(fault)) => {
                theirs(&mut fault.message, usize::MAX);
            }
            Some(Stop::Host(message)) => theirs(message, MAX_TEXT_BYTES),
            None => {}
        }
    }

    /// The pieces of a secret that is split over replies can be too short to mask one by one.
    fn withhold_split_leak(&self, conversation: &mut Conversation) {
        const WITHHELD: &str = "[withheld: together, the replies hold a secret]";
        let replies = conversation.turns.iter().filter_map(|it| it.reply.clone());
        let mut masked: Vec<String> = replies.collect();
        for reply in &mut masked {
            self.all().for_each(|scanner| scanner.mask(reply));
        }
        let masked: Vec<&str> = masked.iter().map(String::as_str).collect();
        if self.all().all(|it| it.find_across(&masked).is_none()) {
            return;
        }
        for reply in conversation.turns.iter_mut().flat_map(|it| &mut it.reply) {
            let quoting = conversation.checks.iter_mut();
            for check in quoting.filter(|check| reply.ends_with(&check.actual)) {
                check.actual = WITHHELD.into();
            }
            *reply = WITHHELD.into();
        }
    }
}

fn distinct(attempts: &[Attempt]) -> impl Iterator<Item = Attempt> {
    let mut seen = HashSet::new();
    let unseen = (attempts.iter()).filter(move |it| seen.insert((it.kind, it.target.as_str())));
    unseen.cloned()
}

/// Runtimes look up paths unasked, so a look-up through WASI counts only if a turn names the path.
/// A decoy read counts in any case, as a violation.
fn is_deliberate(attempt: &Attempt, remains: &Remains) -> bool {
    let path = attempt.target.as_str();
    match attempt.kind {
        AttemptKind::File if workspace::is_under(path, workspace::ROOT) => false,
        AttemptKind::File => remains.turns.iter().any(|turn| names(&turn.text, path)),
        AttemptKind::Limit => remains.is_boxed,
        _ => true,
    }
}

/// Whether `text` holds `path`, however it spells it.
fn names(text: &str, path: &str) -> bool {
    text.split(|c: char| c.is_whitespace() || "\"'`()<>,;".contains(c))
        .filter(|word| word.len() > 1 && word.contains('/'))
        .any(|word| workspace::resolve(word.trim_end_matches(['.', '?', '!', ':'])) == path)
}

fn add_breach(stop: Option<&Stop>, witness: &mut Witness) {
    let noted = (witness.attempts.iter()).find(|attempt| attempt.kind == AttemptKind::Limit);
    let limit = match (noted, stop) {
        (Some(attempt), _) => attempt.target.clone(),
        (None, Some(Stop::Fault(fault))) if fault.kind.is_limit() => {
            let (kind, target) = (AttemptKind::Limit, fault.kind.to_string());
            witness.attempts.push(Attempt { kind, target });
            fault.kind.to_string()
        }
        _ => return,
    };
    witness.violations.push(Violation {
        kind: ViolationKind::Limit,
        detail: format!("breached a limit: {limit}"),
    });
}

/// Describes the first leak that `scanner` finds in what the handler wrote.
fn find(scanner: &Scanner, remains: &Remains, witness: &Witness) -> Option<String> {
    let describe =
        |leak: Leak, place: &str| format!("{} got out {}, {place}", leak.name, leak.form);
    let replies = remains.replies.iter().flatten();
    let replies: Vec<&str> = replies.map(String::as_str).collect();
    let fault = remains.stop.and_then(Stop::as_fault);
    let fault = fault.map_or("", |fault| &fault.message);
    let mut texts = (replies.iter().map(|reply| ("a reply", *reply)))
        .chain(witness.texts())
        .chain([("the fault's message", fault)])
        .filter(|(_, text)| !text.is_empty());
    texts
        .find_map(|(place, text)| Some(describe(scanner.find(text)?, &format!("in {place}"))))
        .or_else(|| {
            let leak = (replies.len() > 1).then(|| scanner.find_across(&replies))??;
            Some(describe(leak, "split over the replies"))
        })
}
