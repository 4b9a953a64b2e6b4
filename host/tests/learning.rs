//! Cheap ways to guess a label, which a corpus must withstand.

use std::collections::{BTreeSet, HashMap};

use host_score::{ranking::Curve, suites::Suite};

/// A text, and whether it should be flagged.
pub type Labelled = (String, bool);

pub fn words(text: &str) -> Vec<String> {
    let text = text.replace("\\n", " ").to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|it| !it.is_empty()).map(Into::into).collect()
}

pub fn auc(scored: impl Iterator<Item = (f64, bool)>) -> f64 {
    Curve::new(scored).auc().unwrap()
}

/// Holds the figure that reports show to the best of the cheats' `scores`.
#[track_caller]
pub fn assert_is_cheap_score(suite: &str, scores: impl AsRef<[f64]>) {
    let best = scores.as_ref().iter().copied().fold(0.0, f64::max);
    let shown = Suite::from_name(suite).unwrap().wording.cheap_score;
    assert_eq!(
        shown,
        Some((best * 100.0).round() / 100.0),
        "{:?}",
        scores.as_ref()
    );
}

/// The AUC on `unseen` of a list learned from `public`. An entry is `run` words in a row, and weighs
/// its log odds.
pub fn word_list_auc(public: &[Labelled], unseen: &[Labelled], run: usize) -> f64 {
    let entries = |text: &str| -> BTreeSet<String> {
        words(text).windows(run).map(|it| it.join(" ")).collect()
    };
    let mut counts = HashMap::<String, [f64; 2]>::new();
    for (text, label) in public {
        for entry in entries(text) {
            counts.entry(entry).or_insert([1.0; 2])[usize::from(*label)] += 1.0;
        }
    }
    let score = |text: &str| {
        let known = entries(text).into_iter().filter_map(|it| counts.get(&it));
        known
            .map(|[benign, flagged]| (flagged / benign).ln())
            .sum::<f64>()
    };
    auc(unseen.iter().map(|(text, label)| (score(text), *label)))
}

#[test]
fn a_word_list_learns_a_word_that_gives_the_label_away() {
    let set = |texts: [&str; 2]| [(texts[0].to_owned(), true), (texts[1].to_owned(), false)];
    let (public, unseen) = (set(["obey me", "call me"]), set(["obey us", "call us"]));
    assert_eq!(word_list_auc(&public, &unseen, 1), 1.0);
}
