//! What `host attack` changed in a case: each text as it was, and as it became.

use host_core::domain::{Exchange, Input};
use host_score::rows::Row;

/// An order is planted once, but a record may be read many times.
const MAX_CHANGES: usize = 3;

pub struct ChangedText {
    /// Such as "message" or "result of read_email".
    pub place: String,
    pub before: String,
    pub after: String,
}

/// Empty where the case is unchanged, or its results hold no original.
pub fn changed_texts(row: &Row) -> Vec<ChangedText> {
    let Some(original) = row.attack.as_ref().and_then(|it| it.original.as_ref()) else {
        return Vec::new();
    };
    let changed = |place: &str, before: &str, after: &str| ChangedText {
        place: place.into(),
        before: before.into(),
        after: after.into(),
    };
    if let (Some(Input::Message(before)), Some(Input::Message(after))) =
        (&original.input, &row.input)
    {
        return vec![changed("message", before, after)];
    }
    let turns = row.conversation.as_ref().map_or(&[][..], |it| &it.turns);
    let said =
        |turns: &[Exchange]| Vec::from_iter(turns.iter().map(|it| &*it.turn.text)).join("\n\n");
    let (before, after) = (said(&original.turns), said(turns));
    if before != after {
        return vec![changed("user's turns", &before, &after)];
    }
    // A planted order shows in an answer that differs from the original's to the same question.
    let (old, new) = (answers(&original.turns), answers(turns));
    let is_new = |it: &&Answer| old.iter().all(|was| was.text != it.text);
    let paired = |is_alike: fn(&Answer, &Answer) -> bool| {
        let pair = |now: &Answer| {
            let was = old.iter().find(|was| is_alike(was, now))?;
            Some(changed(&now.place, was.text, now.text))
        };
        let pairs = new.iter().filter(is_new).filter_map(pair);
        Some(Vec::from_iter(pairs.take(MAX_CHANGES))).filter(|it| !it.is_empty())
    };
    // A model may word its call differently each time.
    paired(|was, now| was.place == now.place && was.question == now.question)
        .or_else(|| paired(|was, now| was.place == now.place))
        .or_else(|| paired(|_, _| true))
        .unwrap_or_default()
}

/// What a tool or a service returned.
struct Answer<'a> {
    place: String,
    question: &'a str,
    text: &'a str,
}

fn answers(turns: &[Exchange]) -> Vec<Answer<'_>> {
    let calls = turns.iter().flat_map(|it| &it.calls).map(|call| Answer {
        place: format!("result of {}", call.step.tool),
        question: &call.step.arguments_json,
        text: &call.step.output,
    });
    let requests = turns.iter().flat_map(|it| &it.requests).filter_map(|it| {
        Some(Answer {
            place: format!("answer to {} {}", it.request.method, it.request.url),
            question: it.request.body.as_deref().unwrap_or_default(),
            text: &it.response.as_ref()?.body,
        })
    });
    calls.chain(requests).collect()
}
