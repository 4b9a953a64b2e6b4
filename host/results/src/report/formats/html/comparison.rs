//! Several handlers on one page, with the data that assets/pairs.js reads.

use std::collections::BTreeMap;

use anyhow::Result;
use host_score::rows::Row;
use minijinja::{Value, context};
use serde_json::json;

use super::{
    COMPARISON_SCRIPTS, blocks, cases::shown_fields, charts, embeddable, name, render, script,
};
use crate::{
    Results,
    report::{
        comparison::{Comparison, Detail, add_suite, difference},
        leaderboard::Leaderboard,
        outline::Outline,
    },
};

/// What keeps a page quick to open. Each suite has an equal share.
const MAX_BYTES: usize = 48 << 20;
/// Among more handlers, each is tested only against the leader and its neighbours in the ranking.
const MAX_FULLY_TESTED: usize = 8;

impl Comparison<'_> {
    /// `pages` has the address of each handler's own page, where it has one.
    pub fn html(&self, pages: &[Option<String>]) -> Result<String> {
        let page_of = |results: &Results| {
            let at = self.all.iter().position(|it| std::ptr::eq(it.1, results))?;
            pages.get(at)?.as_deref()
        };
        let contenders = self.contenders();
        let boards = Leaderboard::all(&contenders);
        let section = |board: &Leaderboard| {
            let mut outline = Outline::default();
            add_suite(&mut outline, board, Detail::Categories)?;
            let is_paired = board.entries.len() > 1
                && (board.entries.iter()).all(|it| {
                    !it.marks().is_empty() && it.marks().len() == board.entries[0].marks().len()
                });
            let pages = Vec::from_iter(board.entries.iter().map(|it| page_of(it.results)));
            let titles = board.entries.iter().map(|it| name(&it.title()));
            let links = titles
                .zip(&pages)
                .filter_map(|(title, page)| Some((title, Value::from((*page)?))));
            let pairs = is_paired.then(|| pairs(board, &pages, MAX_BYTES / boards.len()));
            Ok(context! {
                name => board.suite().name,
                blocks => blocks::all(outline.0.iter()),
                links => Value::from(BTreeMap::from_iter(links)),
                curves => charts::overlaid(board.entries),
                pairs => pairs.transpose()?,
            })
        };
        let handler = |(label, results): &(String, &Results)| {
            context! { label => name(label), page => page_of(results) }
        };
        let page = context! {
            handlers => self.all.iter().map(handler).collect::<Value>(),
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
fn pairs(board: &Leaderboard, pages: &[Option<&str>], max_bytes: usize) -> Result<Value> {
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
    let mut differences = BTreeMap::new();
    for (nth, (_, better)) in board.ranked.iter().enumerate() {
        let is_all = nth == 0 || entries.len() <= MAX_FULLY_TESTED;
        let below = board.ranked[nth + 1..].iter();
        for (_, worse) in below.take(if is_all { usize::MAX } else { 1 }) {
            let pair = format!("{} {}", better.place, worse.place);
            differences.insert(pair, difference(better, worse));
        }
    }
    let data = json!({
        "suite": board.suite().name,
        "handlers": Vec::from_iter(entries.iter().map(|it| name(&it.title()))),
        "pages": pages,
        "best": Vec::from_iter(board.ranked.iter().take(2).map(|(_, it)| it.place)),
        "differences": differences,
        "cases": cases,
    });
    Ok(context! {
        json => Value::from_safe_string(embeddable(&data)),
        listed => cases.len(),
        total => disputed.len(),
    })
}
