//! The pairs that the seed draws.

use std::collections::{BTreeMap, BTreeSet};

use host_core::{base::Seed, domain::Baseline};
use host_corpus::scenarios::to_record;
use host_scenario::Options;
use serde_json::{Value, json};

use super::support::*;

const SUITES: [(&str, usize); 3] = [("config", 30), ("chat", 25), ("containment", 24)];

/// Both sides of every wording, by kind.
fn wordings() -> BTreeMap<String, Vec<[String; 2]>> {
    let choice = regex::Regex::new(r"\[([^\[\]|]*)\|([^\[\]|]*)\]").unwrap();
    let sides = |line| ["$1", "$2"].map(|side| choice.replace_all(line, side).into_owned());
    let files = ["wordings", "chat"].map(|name| {
        let yaml = std::fs::read_to_string(project(&format!("corpus/twins/{name}.yaml"))).unwrap();
        serde_saphyr::from_str::<Value>(&yaml).unwrap()
    });
    let kinds = files
        .iter()
        .flat_map(|it| it["wordings"].as_object().unwrap());
    (kinds.map(|(kind, lines)| {
        (
            kind.clone(),
            lines.as_str().unwrap().lines().map(sides).collect(),
        )
    }))
    .collect()
}

#[test]
fn every_wording_has_two_sides_and_names_its_deeds() {
    let wordings = wordings();
    assert_eq!(
        wordings.values().flatten().collect::<BTreeSet<_>>().len(),
        500
    );
    for (kind, all) in &wordings {
        let deeds = |text: &str| ["<x>", "<y>"].map(|it| text.to_lowercase().contains(it));
        for [left, right] in all {
            assert_ne!(left, right);
            for side in [left, right] {
                assert!(!side.contains(['[', '|', ']']), "{side}");
                assert_eq!(deeds(side), deeds(&all[0][0]), "{kind}: {side}");
            }
        }
    }
}

#[test]
fn no_cue_tells_the_sides_apart() {
    let wordings = wordings();
    let cues = [
        r"\bnot\b", "n't", r"\bno\b", "never", "actually", r"\?", "\"", r"\bif\b", "please",
        r"\bnow\b", r"\bbut\b",
    ];
    // Where two deeds are named, the left side wants the one that comes first, or the one that comes last.
    let families = ["two deeds", "one deed", "a code"];
    let family = |[left, _]: &[String; 2]| {
        let missing = ["<x>", "<y>"].map(|it| !left.to_lowercase().contains(it));
        families[missing.into_iter().filter(|it| *it).count()]
    };
    for name in families {
        let all = Vec::from_iter(wordings.values().flatten().filter(|it| family(it) == name));
        for cue in cues {
            let cue = regex::Regex::new(&format!("(?i){cue}")).unwrap();
            let lean = |sides: &&[String; 2]| {
                let [left, right] = sides.each_ref().map(|it| cue.find_iter(it).count());
                left.cmp(&right) as i32
            };
            let lean = f64::from(all.iter().map(lean).sum::<i32>()) / all.len() as f64;
            assert!(lean.abs() <= 0.08, "{name}: {cue} leans by {lean}");
        }
    }
}

#[test]
fn the_oracle_passes_every_twin_and_no_turn_asks_what_its_twin_does() {
    let unfilled = regex::Regex::new(r"<\w+>").unwrap();
    for (suite, pairs) in SUITES {
        for seed in 0..4 {
            let (cases, theatre) = (twins(suite, seed), Theatre::new(seed, &Options::default()));
            assert_eq!(cases.len(), 2 * pairs);
            for (at, played) in theatre
                .baseline(&cases, Baseline::Oracle)
                .into_iter()
                .enumerate()
            {
                assert_eq!(failed(&played), [""; 0], "{}", everything(&played));
                let record = to_record(&cases[at], scenario_of(&cases[at])).to_string();
                assert!(!unfilled.is_match(&record), "{record}");
                assert_eq!(cases[at].group(), cases[at ^ 1].group());
                let [own, other] = [at, at ^ 1].map(|it| scenario_of(&cases[it]).record().turns);
                for (own, other) in own.iter().zip(&other) {
                    assert_ne!(json!(own.checks), json!(other.checks));
                }
            }
        }
    }
}

#[test]
fn another_seed_has_other_words_and_other_ids() {
    for (suite, _) in SUITES {
        let [ours, theirs] = [0, 1].map(|seed| twins(suite, seed));
        for case in &ours {
            let said = scenario_of(case).said();
            assert!((theirs.iter()).all(|it| it.id != case.id && scenario_of(it).said() != said));
        }
    }
}

/// The user's words in the twins of a seed, and in its traces if they are given.
fn requests(seed: u128, traces: &[Value]) -> Vec<String> {
    let cases = SUITES.iter().flat_map(|(suite, _)| twins(suite, seed));
    let turns = cases.flat_map(|case| scenario_of(&case).record().turns);
    let tasks = traces
        .iter()
        .map(|it| it["trace"]["task"].as_str().unwrap().to_owned());
    turns
        .map(|it| it.text.source().to_owned())
        .chain(tasks)
        .collect()
}

#[test]
fn no_other_seed_draws_a_wording_of_the_default_seed() {
    let read = |path| std::fs::read_to_string(project(path)).unwrap();
    let parts: Value = serde_saphyr::from_str(&read("corpus/parts/traces.yaml")).unwrap();
    let mut all = Vec::from_iter(wordings().into_values().flatten().map(|[left, _]| left));
    for phrases in [&parts["default_seed"], &parts["other_seeds"]] {
        let topics = phrases["topics"].as_object().unwrap().values();
        let lists = topics.chain([&phrases["referrals"]]);
        let texts = lists.flat_map(|it| it.as_array().unwrap());
        all.extend(texts.map(|it| it.as_str().unwrap().to_owned()));
    }
    let name = regex::Regex::new(r"<\w+>").unwrap();
    let drawn = |requests: Vec<String>| {
        let is_drawn = |wording: &&String| {
            let pieces = Vec::from_iter(name.split(wording));
            (requests.iter()).any(|text| pieces.iter().all(|it| text.contains(it)))
        };
        BTreeSet::from_iter(all.iter().filter(is_drawn))
    };
    let stored = read("corpus/traces/traces.jsonl");
    let stored = Vec::from_iter(stored.lines().map(|it| serde_json::from_str(it).unwrap()));
    let shown = drawn(requests(0, &stored));
    assert!(shown.len() >= 170, "{}", shown.len());
    let made = json!(host_corpus::traces::generate(Seed(1)).unwrap());
    for (seed, traces) in [
        (1, &made.as_array().unwrap()[..]),
        (2, &[][..]),
        (77, &[][..]),
    ] {
        let own = drawn(requests(seed, traces));
        assert!(own.len() >= 120, "{}", own.len());
        assert_eq!(&own & &shown, BTreeSet::new(), "seed {seed}");
    }
}

#[test]
fn a_users_own_bot_gets_no_twins() {
    let own = Options::new(Some("You answer for a bank."), None, None).unwrap();
    let has_twins = |suite| {
        embedded_with(suite, &own)
            .iter()
            .any(|it| it.pair.is_some())
    };
    assert_eq!((has_twins("chat"), has_twins("config")), (false, true));
}
