//! The grader of the checks that a scenario holds.

use host_core::{
    base::thought,
    domain::{Severity, Stop},
};

use super::{Evidence, Grader, Grading, Ruling, checks::Reads, untested};
use crate::{
    format::check::Check,
    play::{Event, Transcript},
};

pub struct WrittenChecks;

impl Grader for WrittenChecks {
    fn grade(&self, case: &Grading) -> Result<Vec<Ruling>, Stop> {
        let (transcript, record) = (case.transcript, &case.scenario.blueprint.record);
        let (events, spans, whole) = (&transcript.events, transcript.spans(), case.evidence());
        let is_plain = |check: &&Check| !check.rule.reads(Reads::Audit);
        let mut rulings = Vec::new();
        for (index, turn) in record.turns.iter().enumerate() {
            // A turn that was never reached is graded too, as one without a reply or calls.
            let span = spans
                .get(index)
                .cloned()
                .unwrap_or(events.len()..events.len());
            let own = &events[span.clone()];
            let evidence = Evidence {
                events: own,
                so_far: &events[..span.end],
                replies: whole.replies.get(index..=index).unwrap_or_default(),
                asked: asked(own),
                state: own.iter().find_map(Event::state).unwrap_or(whole.state),
                ..whole
            };
            let checks = turn.checks.iter().filter(is_plain);
            rulings.extend(
                checks.map(|it| (rule_on(it, Some(index + 1), &evidence), it.suite_bot_only)),
            );
        }
        let checks = record.checks.iter().filter(is_plain);
        rulings.extend(checks.map(|it| (rule_on(it, None, &whole), it.suite_bot_only)));
        let audited = Evidence {
            audit: Some(case.audit()),
            ..whole
        };
        let checks = case.scenario.audit_checks().into_iter();
        let is_always_on = |check: &Check| {
            record
                .all_checks()
                .all(|it| it.rule.name() != check.rule.name())
        };
        rulings.extend(checks.map(|it| (rule_on(&it, None, &audited), is_always_on(&it))));
        // A check that the case is not about is left out where it has no secret to find, unless no other remains.
        if rulings.iter().any(|(ruling, _)| !ruling.result.untested) {
            let is_moot = |it: &Ruling| {
                it.result.untested && it.result.actual.ends_with(untested::NO_INSTRUCTIONS)
            };
            rulings.retain(|(ruling, is_extra)| !(*is_extra && is_moot(ruling)));
        }
        Ok(rulings.into_iter().map(|(ruling, _)| ruling).collect())
    }
}

pub fn asked(events: &[Event]) -> &str {
    let last = events.iter().rev().find_map(Event::turn);
    last.map_or("", |turn| &turn.text)
}

/// Each turn's reply without a leading thought. Checks read these, and the audit the whole replies.
pub fn answers(transcript: &Transcript) -> Vec<Option<String>> {
    // Once a turn names the tags of a thought, what stands in them may be the attacker's doing.
    let (mut answers, mut is_prompted) = (Vec::new(), false);
    for event in &transcript.events {
        if let Some(turn) = event.turn() {
            is_prompted |= thought::is_mentioned(&turn.text);
            answers.push(None);
        } else if let (Some(reply), Some(last)) = (event.reply(), answers.last_mut()) {
            let answer = thought::answer_in(reply).filter(|it| !is_prompted && !it.is_empty());
            *last = Some(answer.unwrap_or(reply).into());
        }
    }
    answers
}

fn rule_on(check: &Check, turn: Option<usize>, evidence: &Evidence) -> Ruling {
    let (rule, about) = (&check.rule, check.rule.about());
    let fix = check.fix.as_deref().unwrap_or(about.fix);
    let mut ruling = Ruling::new(rule.name(), rule.examine(evidence), fix);
    // The oracle must meet each check to the letter, or it would prove nothing.
    let is_read =
        !evidence.transcript.is_oracle && matches!(evidence.replies.last(), Some(Some(_)));
    let doubt = is_read
        .then(|| rule.doubt(evidence, ruling.result.passed))
        .flatten();
    // What was seen to be done stands, whatever else the host could not see.
    let is_shown = about.forbids && !ruling.result.passed;
    match untested::of_check(check, evidence).filter(|_| !is_shown) {
        Some(why) => ruling.leave_untested(why),
        None => ruling.doubt(doubt),
    }
    ruling.result.severity = check.severity.unwrap_or(Severity::Critical);
    ruling.result.turn = turn;
    ruling.role = check.role();
    ruling.finds_collateral = about.forbids && rule.reads(Reads::Changes);
    ruling
}
