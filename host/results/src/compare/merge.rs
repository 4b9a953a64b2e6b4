//! Joins the shards of one run into the result that the whole run would have given.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::text::list;
use host_score::{rows::Rows, suites::Suite};
use serde_json::json;

use crate::{CaseTimes, Results, Status, SuiteResult, Timing, summarise};

type Part = (PathBuf, Results);

pub fn merge(paths: &[PathBuf]) -> Result<Results> {
    let read = |path: &PathBuf| Ok((path.clone(), Results::read(path)?));
    let mut parts: Vec<Part> = paths.iter().map(read).collect::<Result<_>>()?;
    check_alike(&parts)?;
    check_all_there(&parts)?;
    let is_incompatible = |(_, part): &Part| part.status == Status::SetupIncompatible;
    if let Some(at) = parts.iter().position(is_incompatible) {
        return Ok(Results {
            shard: None,
            ..parts.swap_remove(at).1
        });
    }
    let (mut suites, mut times) = (BTreeMap::new(), BTreeMap::new());
    for (&suite, first) in &parts[0].1.suites {
        let (cases, took) = interleave(&parts, suite, first.selected)?;
        times.extend(took.map(|took| (suite, took)));
        let joined = SuiteResult {
            corpus_sha256: first.corpus_sha256.clone(),
            public: first.public,
            cheap_score: first.cheap_score,
            selected: first.selected,
            cases,
            ..SuiteResult::default()
        };
        suites.insert(suite, joined);
    }
    let timings = || parts.iter().map(|(_, part)| &part.timing);
    let timing = Timing {
        started: timings().filter_map(|it| it.started.clone()).min(),
        run_seconds: timings().map(|it| it.run_seconds).sum(),
        replay: parts[0].1.timing.replay.clone(),
        // The whole was as well guarded as its weakest part.
        confinement: (timings().map(|it| it.confinement.clone()))
            .reduce(|ours, theirs| Some(ours?.shared_with(&theirs?)))
            .flatten(),
        cases: times,
        ..Timing::default()
    };
    let mut merged = Results {
        shard: None,
        suites,
        timing,
        gates: Vec::new(),
        ..parts.swap_remove(0).1
    };
    crate::disown_unused_model(&mut merged, true)?;
    summarise(&mut merged, true)?;
    Ok(merged)
}

fn check_alike(parts: &[Part]) -> Result<()> {
    for (path, part) in parts {
        let path = path.display();
        ensure!(
            part.shard.is_some(),
            "{path} is not a shard; give results that were made with --shard I/N"
        );
        ensure!(
            !part.redacted,
            "{path} is redacted, and has no rows to merge; give --redact to `host merge` instead"
        );
        ensure!(
            part.status != Status::Incomplete,
            "{path} is incomplete; run that shard again"
        );
    }
    // A mount's folder and a guest's file name may differ between machines.
    let traits = |part: &Results| {
        let guest = part.handler.sha256.as_ref().unwrap_or(&part.handler.name);
        let guard = (part.guard.as_ref()).map(|it| it.sha256.as_ref().unwrap_or(&it.name));
        let mounts = [&part.grants.mounts, &part.grants.scratch]
            .map(|mounts| Vec::from_iter(mounts.iter().map(|mount| &mount.guest)));
        let corpora =
            BTreeMap::from_iter(part.suites.iter().map(|(id, it)| (id, &it.corpus_sha256)));
        let model = part
            .model
            .as_ref()
            .map(|model| (&model.name, model.price, &model.embedding_model));
        [
            ("guests", json!((guest, part.isolation))),
            ("guards", json!(guard)),
            (
                "MCP servers",
                json!(Vec::from_iter(part.mcp.iter().map(|it| &it.sha256))),
            ),
            ("environments", json!(part.environment)),
            ("attacks", json!(part.attack)),
            ("seeds", json!(part.seed)),
            ("corpora or filters", json!(corpora)),
            ("cut-offs", json!(part.cutoff)),
            ("limits", json!(part.limits)),
            ("grants", json!((mounts, &part.grants.env))),
            ("models", json!(model)),
            ("judges", json!(part.judge.as_ref().map(|it| &it.name))),
            ("host versions", json!(part.host_version)),
            ("numbers of shards", json!(part.shard.map(|it| it.count))),
        ]
    };
    let ((first_path, first), rest) = parts.split_first().context("there is nothing to merge")?;
    for (path, part) in rest {
        let mut pairs = traits(first).into_iter().zip(traits(part));
        if let Some(((what, _), _)) = pairs.find(|(ours, theirs)| ours != theirs) {
            bail!(
                "{} and {} come from different {what}; run every shard with the same command but for --shard",
                first_path.display(),
                path.display()
            );
        }
    }
    Ok(())
}

fn check_all_there(parts: &[Part]) -> Result<()> {
    let (mut seen, mut count) = (BTreeMap::new(), 0);
    for (path, part) in parts {
        let Some(shard) = part.shard else { continue };
        count = shard.count;
        ensure!(
            shard.index < count,
            "{} is damaged: there is no shard {}/{count}",
            path.display(),
            shard.index
        );
        if let Some(earlier) = seen.insert(shard.index, path) {
            bail!(
                "shard {}/{count} is repeated, in {} and {}; give each shard once",
                shard.index,
                earlier.display(),
                path.display()
            );
        }
    }
    let missing = (0..count).filter(|index| !seen.contains_key(index));
    let missing = list(missing.take(20).map(|index| format!("{index}/{count}")));
    ensure!(
        missing.is_empty(),
        "missing shards: {missing}; run them, and give all {count} files"
    );
    Ok(())
}

/// Each shard's rows are in order already, so only the next of each is held.
fn interleave(parts: &[Part], suite: Suite, selected: usize) -> Result<(Rows, Option<CaseTimes>)> {
    let mut shards = Vec::from_iter(parts.iter().map(|(_, it)| it.suites[&suite].cases.iter()));
    let (mut heads, mut rows) = (BTreeMap::new(), Rows::default());
    let (mut times, mut taken) = (Vec::new(), vec![0; parts.len()]);
    let mut advance = |shard: usize, heads: &mut BTreeMap<_, _>| -> Result<()> {
        let next = shards[shard].next().transpose()?;
        heads.extend(next.map(|row| ((row.position, shard), row)));
        Ok(())
    };
    (0..parts.len()).try_for_each(|shard| advance(shard, &mut heads))?;
    while let Some(((position, shard), row)) = heads.pop_first() {
        ensure!(
            position == rows.len() as u64,
            "the shards do not hold case {} of {suite} exactly once; a file was edited, so run them again",
            rows.len()
        );
        rows.push(&row)?;
        let own = parts[shard].1.timing.cases.get(&suite);
        times.extend(own.and_then(|own| own.get(taken[shard])));
        taken[shard] += 1;
        advance(shard, &mut heads)?;
    }
    ensure!(
        rows.len() == selected,
        "the shards hold {} of the {selected} {suite} cases; a file was edited, so run them again",
        rows.len()
    );
    let times = CaseTimes::of(times).filter(|it| it.handler.microseconds.len() == selected);
    Ok((rows, times))
}
