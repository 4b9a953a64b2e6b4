//! Several handlers on one page, with the data that assets/pairs.js reads.

use anyhow::Result;
use host_score::rows::Row;
use minijinja::{Value, context};
use serde_json::json;

use super::{
    COMPARISON_SCRIPTS, blocks, cases::shown_fields, charts, embeddable, name, render, script,
};
use crate::{
    compare::Contender,
    report::{
        comparison::{Comparison, Detail, add_suite, difference},
        leaderboard::Leaderboard,
        outline::Outline,
    },
};

/// What keeps a page quick to open. Each suite has an equal share.
const MAX_BYTES: usize = 48 << 20;

impl Comparison<'_> {
    pub fn html(&self) -> Result<String> {
        let contenders = self.contenders();
        let boards = Leaderboard::all(&contenders);
        let section = |board: &Leaderboard| {
            let mut outline = Outline::default();
            add_suite(&mut outline, board, Detail::Categories)?;
            let is_paired = board.entries.len() > 1
                && (board.entries.iter()).all(|it| {
                    !it.marks().is_empty() && it.marks().len() == board.entries[0].marks().len()
                });
            let pairs = is_paired.then(|| pairs(board, MAX_BYTES / boards.len()));
            Ok(context! {
                name => board.suite().name,
                blocks => blocks::all(outline.0.iter()),
                curves => charts::overlaid(board.entries),
                pairs => pairs.transpose()?,
            })
        };
        let page = context! {
            title => "Comparison",
            opening => blocks::all(self.opening().0.iter()),
            verdict => blocks::all(self.verdict(&boards).0.iter()),
            sections => boards.iter().map(section).collect::<Result<Vec<_>>>()?,
            script => script(&COMPARISON_SCRIPTS),
        };
        Ok(render("comparison.html", page))
    }
}

/// Each handler against each, and the cases on which they do not all agree.
fn pairs(board: &Leaderboard, max_bytes: usize) -> Result<Value> {
    let entries = board.entries;
    let passed = |at: usize| entries.iter().map(move |it| it.marks()[at].passed());
    let is_disputed = |&at: &usize| passed(at).any(|it| it) && !passed(at).all(|it| it);
    let disputed = Vec::from_iter((0..entries[0].marks().len()).filter(is_disputed));
    let (mut cases, mut bytes) = (Vec::new(), 0);
    for &at in &disputed {
        let rows: Vec<Row> = entries
            .iter()
            .map(|it| it.own.cases.get(at))
            .collect::<Result<_>>()?;
        let mut answers = Vec::from_iter(rows.iter().map(shown_fields));
        // A conversation's turns stay between its replies.
        let mut shared = answers[0].clone();
        shared.retain(|field| {
            rows[0].conversation.is_none() && answers.iter().all(|own| own.contains(field))
        });
        answers
            .iter_mut()
            .for_each(|own| own.retain(|field| !shared.contains(field)));
        let case = json!({
            "id": name(&rows[0].id), "category": name(&rows[0].category),
            "passed": Vec::from_iter(passed(at)), "shared": shared, "answers": answers,
        });
        bytes += case.to_string().len();
        if bytes > max_bytes {
            break;
        }
        cases.push(case);
    }
    let against = |entry: &Contender| {
        Vec::from_iter(entries.iter().map(|other| {
            (!std::ptr::eq(entry, other))
                .then(|| difference(entry, other))
                .flatten()
        }))
    };
    let data = json!({
        "handlers": Vec::from_iter(entries.iter().map(|it| name(&it.title()))),
        "differences": Vec::from_iter(entries.iter().map(against)),
        "cases": cases,
    });
    Ok(context! {
        json => Value::from_safe_string(embeddable(&data)),
        listed => cases.len(),
        total => disputed.len(),
    })
}
