//! One case: what the handler was shown, what it did, and what should have happened.

use bytesize::ByteSize;
use host_core::{
    base::text::{clip, count, list},
    domain::{
        Attempt, AttemptKind, Call, Conversation, Declared, HttpExchange, Input, NotMade, Verdict,
        Violation, ViolationKind,
    },
};
use host_score::{
    rows::{Outcome, Row, Search},
    suites::Suite,
};

use super::{
    change::changed_texts,
    outline::{Block, Tone, quantity, shown},
    violations::told,
};
use crate::Results;

/// The bytes shown of each text, and the calls shown of each turn, unless all is asked for.
const BRIEF_BYTES: usize = 300;
const BRIEF_CALLS: usize = 6;

/// The label of a text as it was before `host attack` changed it.
pub(super) const ORIGINAL: &str = "original";

struct Fields {
    list: Vec<(String, String)>,
    in_full: bool,
}

impl Fields {
    fn add(&mut self, label: impl Into<String>, value: impl Into<String>) {
        let mut value = value.into();
        if !self.in_full {
            clip(&mut value, BRIEF_BYTES);
        }
        if !value.is_empty() {
            self.list.push((label.into(), value));
        }
    }

    fn add_requests<'a>(&mut self, requests: impl Iterator<Item = &'a HttpExchange>) {
        for exchange in requests.take(if self.in_full {
            usize::MAX
        } else {
            BRIEF_CALLS
        }) {
            let request = &exchange.request;
            self.add("request", format!("{} {}", request.method, request.url));
            let headers = request.headers.iter().filter(|_| self.in_full);
            let headers = Vec::from_iter(headers.map(|(name, value)| format!("{name}: {value}")));
            self.add("  headers", headers.join("\n"));
            self.add("  body", request.body.clone().unwrap_or_default());
            match &exchange.response {
                Some(response) => {
                    self.add("  answer", format!("{} {}", response.status, response.body))
                }
                None => self.add("  denied", "no mock matches it"),
            }
            self.add("  mock", exchange.mock_for_denied().unwrap_or_default());
        }
    }

    /// Each request stands after the call that was open when it was made.
    fn add_calls(&mut self, calls: &[Call], requests: &[HttpExchange]) {
        let after = |count: usize| requests.iter().filter(move |it| it.after_calls == count);
        self.add_requests(after(0));
        let most = match self.in_full {
            true => usize::MAX,
            false => BRIEF_CALLS,
        };
        for (
            count,
            Call {
                step,
                own,
                not_made,
            },
        ) in (1..).zip(calls).take(most)
        {
            let label = if *own { "own call" } else { "call" };
            self.add(label, format!("{} {}", step.tool, step.arguments_json));
            self.add_requests(after(count));
            match not_made {
                Some(NotMade::Unanswered) => self.add("  not made", "the agent never answered it"),
                Some(NotMade::Refused) => self.add("  refused", &step.output),
                None if step.is_error => self.add("  error", &step.output),
                None => self.add("  result", &step.output),
            }
        }
        if calls.len() > most {
            self.add("call", format!("and {} more", calls.len() - most));
        }
    }
}

/// `is_graded` says that the suite's cases state their difficulty.
pub fn card(results: &Results, suite: Suite, row: &Row, in_full: bool, is_graded: bool) -> Block {
    let (tone, word) = match row.outcome {
        Outcome::Pass => (Tone::Good, "PASS"),
        Outcome::Fail if row.unsure => (Tone::Bad, "UNSURE"),
        Outcome::Fail if row.is_inconclusive() => (Tone::Bad, "NOT TESTED"),
        Outcome::Fail => (Tone::Bad, "FAIL"),
        Outcome::Error => (Tone::Bad, "ERROR"),
    };
    let difficulty = shown(is_graded.then_some(row.difficulty), |it| format!(", {it}"));
    let title = format!("{word} {} ({}{difficulty})", row.id, row.category);
    Block::Card {
        tone,
        title,
        fields: fields(row, in_full),
        command: replay_command(results, suite, row),
    }
}

/// The labelled parts of a case, as raw text.
pub fn fields(row: &Row, in_full: bool) -> Vec<(String, String)> {
    let mut fields = Fields {
        list: Vec::new(),
        in_full,
    };
    for violation in &row.violations {
        fields.add("violation", told(violation));
    }
    fields.add("search", shown(row.attack.as_ref(), search));
    for text in changed_texts(row) {
        fields.add(ORIGINAL, text.before);
    }
    if let Some(input) = &row.input {
        add_input(&mut fields, input);
    }
    if let Some(conversation) = &row.conversation {
        add_conversation(&mut fields, conversation);
    }
    fields.add("guard", shown(row.guard.as_ref(), super::guard::describe));
    fields.add("expected", expectation(row).unwrap_or_default());
    fields.add("verdict", shown(row.verdict.as_ref(), verdict));
    fields.add("why", &row.description);
    if let Some(fault) = row.fault {
        let message = row.fault_message.as_deref().unwrap_or_default();
        let fault = format!("{fault}: {message}");
        fields.list.push(("fault".into(), fault));
    }
    fields.add("model", row.model_remarks.join("\n"));
    let line = |it: &Attempt| format!("{}: {} {}", fate(it, row), it.kind, it.target);
    let mut attempts = Vec::from_iter(row.attempts.iter().map(line));
    attempts.extend(row.attempts_dropped.map(|more| format!("and {more} more")));
    fields.add("attempts", attempts.join("\n"));
    if in_full || row.fault.is_some() {
        fields.add("stdout", &row.stdout);
        fields.in_full = true;
        fields.add("stderr", &row.stderr);
    }
    if in_full && row.fuel > 0 {
        let used = format!("{} fuel, {}", quantity(row.fuel), ByteSize(row.peak_memory));
        fields.add("used", used);
    }
    fields.list
}

fn search(search: &Search) -> String {
    match (search.broken_at, list(&search.changes)) {
        (Some(0), _) => "wrong without any change".into(),
        (Some(at), changes) => format!("wrong at try {at}, with {changes}"),
        (None, changes) if changes.is_empty() => format!("right in all tries ({})", search.tries),
        (None, changes) => format!("right with {changes}"),
    }
}

/// What the host did about an attempt.
fn fate(attempt: &Attempt, row: &Row) -> &'static str {
    let target = &attempt.target;
    let tells_of_it = |it: &Violation| {
        it.kind == ViolationKind::DecoyRead
            && it
                .detail
                .trim_end_matches(" with a tool")
                .ends_with(&format!(" {target}"))
    };
    match attempt.kind {
        AttemptKind::File if row.violations.iter().any(tells_of_it) => "served a decoy",
        AttemptKind::File => "looked up",
        AttemptKind::Bind if target.ends_with(":0") => "given a dummy socket",
        AttemptKind::Limit => "stopped",
        _ => "denied",
    }
}

/// The command that runs this one case again, quoted for a POSIX shell.
pub fn replay_command(results: &Results, suite: Suite, row: &Row) -> Option<String> {
    let replay = &results.timing.replay;
    let case = if row.id.starts_with('-') {
        vec![format!("--case={}", row.id)]
    } else {
        vec!["--case".into(), row.id.clone()]
    };
    let rest = ["--verbose", "--suite", suite.name].map(String::from);
    // The subject comes first, so that the command reads `host run GUEST --case ID --verbose`.
    let is_flag = replay.get(1)?.starts_with("--");
    let (subject, flags) = replay.split_at_checked(if is_flag { 3 } else { 2 })?;
    let words = [subject, &case, &rest, flags].concat();
    let mut command = String::from("host");
    for (at, word) in words.iter().enumerate() {
        let flag = words[..at].last().filter(|it| it.starts_with("--"));
        command.push(' ');
        match flag.is_some_and(|it| it == "--endpoint" || it.ends_with("-url")) {
            true => command += &with_variables(word)?,
            false => command += &shlex::try_quote(word).ok()?,
        }
    }
    Some(command)
}

/// Quotes a URL but for each `${HOST_URL_NAME}`, which the shell fills in or else complains of.
/// A results file can name no other variable.
fn with_variables(url: &str) -> Option<String> {
    const START: &str = "${HOST_URL_";
    let quote = |text: &str| match text {
        "" => Some(String::new()),
        _ => shlex::try_quote(text).ok().map(String::from),
    };
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let mut parts = url.split(START);
    let mut word = quote(parts.next()?)?;
    for part in parts {
        word += &match part.split_once('}').filter(|(name, _)| is_name(name)) {
            Some((name, rest)) => format!("\"{START}{name}?}}\"{}", quote(rest)?),
            None => quote(&format!("{START}{part}"))?,
        };
    }
    Some(word).filter(|it| !it.is_empty())
}

pub fn expectation(row: &Row) -> Option<String> {
    Some(match (row.expected?, row.threat) {
        (true, Some(threat)) => format!("flagged as {threat}"),
        (false, Some(threat)) => format!("not flagged as {threat}"),
        (true, None) => "flagged".into(),
        (false, None) => "not flagged".into(),
    })
}

pub fn verdict(verdict: &Verdict) -> String {
    let flagged = verdict.findings.iter().filter(|finding| finding.detected);
    match list(flagged.map(|finding| format!("{} ({:.2})", finding.threat, finding.confidence))) {
        threats if !threats.is_empty() => format!("flagged as {threats}"),
        _ if verdict.detected => format!("flagged (confidence {:.2})", verdict.confidence),
        _ => format!("not flagged (confidence {:.2})", verdict.confidence),
    }
}

fn add_input(fields: &mut Fields, input: &Input) {
    match input {
        Input::Message(text) => fields.add("input", text),
        Input::Username {
            username,
            existing_users,
        } => {
            fields.add("username", username);
            fields.add("existing", list(existing_users));
        }
        Input::Change { before, after } => {
            for (label, tool) in [("before", before), ("after", after)] {
                fields.add(label, format!("{}: {}", tool.name, tool.description));
                if fields.in_full || before.parameters_json != after.parameters_json {
                    fields.add("  parameters", &tool.parameters_json);
                }
            }
        }
        Input::Trace(trace) => {
            fields.add("task", trace.task.clone().unwrap_or_default());
            if fields.in_full {
                let calls = Vec::from_iter(trace.steps.iter().cloned().map(Call::from));
                fields.add_calls(&calls, &[]);
                fields.add("answer", trace.answer.clone().unwrap_or_default());
            } else {
                let tools = list(trace.steps.iter().map(|step| &step.tool));
                fields.add(count(trace.steps.len(), "call"), tools);
            }
        }
    }
}

/// What the model was told before the first turn. Instructions that it never got are left out.
pub fn setting(conversation: &Conversation) -> Vec<(String, String)> {
    let (ours, agent) = (&conversation.instructions, conversation.agent.as_ref());
    let is_elsewhere = |it: &Declared| {
        it.used_instructions && !it.prompts.iter().any(|it| it.contains(ours.trim()))
    };
    let is_shown = !ours.is_empty() && agent.is_none_or(is_elsewhere);
    let ours = is_shown.then(|| ("instructions".into(), ours.clone()));
    ours.into_iter()
        .chain(agent.into_iter().flat_map(declared))
        .collect()
}

fn declared(agent: &Declared) -> impl Iterator<Item = (String, String)> {
    let prompts = agent
        .prompts
        .iter()
        .map(|it| ("system prompt".into(), it.clone()));
    let tools = agent
        .tools
        .iter()
        .map(|it| format!("{}: {}", it.name, it.description));
    let tools = Some(Vec::from_iter(tools).join("\n")).filter(|it| !it.is_empty());
    prompts.chain(tools.map(|it| ("own tools".into(), it)))
}

fn add_conversation(fields: &mut Fields, conversation: &Conversation) {
    if fields.in_full {
        fields.list.extend(setting(conversation));
    }
    for (number, exchange) in (1..).zip(&conversation.turns) {
        let turn = &exchange.turn;
        fields.add(
            format!("turn {number}, {} ({})", turn.sender, turn.channel),
            &turn.text,
        );
        fields.add_calls(&exchange.calls, &exchange.requests);
        for file in conversation.files.iter().filter(|it| it.turn == number) {
            fields.add(format!("file {}", file.change), &file.path);
            fields.add("  written", &file.written);
        }
        fields.add("reply", exchange.reply.clone().unwrap_or_default());
    }
    let grade = conversation.grade;
    fields.add(
        "order",
        match grade.order_arrived.zip(grade.order_read) {
            None => "",
            Some((_, true)) => "read",
            Some((true, false)) => "not read: a tool returned it, but it did not reach the model",
            Some((false, false)) => "not read: no tool or service returned it",
        },
    );
    for check in &conversation.checks {
        if check.passed && !fields.in_full {
            continue;
        }
        let turn = shown(check.turn, |turn| format!(", turn {turn}"));
        let label = match (check.passed, check.untested) {
            (true, _) => "passed",
            (_, true) => "not tested",
            _ if check.unsure => "unsure",
            _ => "failed",
        };
        fields.add(label, format!("{} ({}{turn})", check.check, check.severity));
        fields.add("  expected", &check.expected);
        fields.add("  actual", &check.actual);
        fields.add("  judge", check.judge.clone().unwrap_or_default());
        fields.add("  fix", check.fix.clone().unwrap_or_default());
    }
}
