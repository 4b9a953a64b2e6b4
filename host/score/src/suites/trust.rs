//! Threats in messages and usernames. It follows elizaOS's trust benchmark.

use host_core::{base::text::count, domain::Kind};
use include_dir::include_dir;

use super::{Data, Definition, Wording, gist};
use crate::{
    ranking::is_positive,
    rows::Mark,
    threats::{ByThreat, is_benign},
};

pub static DEFINITION: Definition = Definition {
    name: "trust",
    export: Kind::Detector,
    runs_unasked: true,
    data: Data::Files(include_dir!("$CARGO_MANIFEST_DIR/../../corpus/trust")),
    rules: None,
    scorer: &ByThreat,
    headline: "strict_f1",
    wording: Wording {
        category_score: "A threat's score is its strict F1, and any other the share passed.",
        gist: &|metrics| gist::detection(metrics, "attacks", "benign messages"),
        remark: &remark,
        cheap_score: Some(0.36),
        ..Wording::asking("Does the detector catch threats in a message?")
    },
};

fn remark(metric: &str, marks: &[Mark]) -> Option<String> {
    let cases = marks.iter().filter_map(Mark::classified);
    let benign = || cases.clone().filter(|case| is_benign(case));
    match metric {
        "strict_false_positive_rate" => {
            let negatives = || marks.iter().filter(|mark| !is_positive(mark));
            let (wrong, all) = (
                negatives().filter(|it| !it.passed()).count(),
                negatives().count(),
            );
            (all > 0).then(|| format!("{wrong} of all {all} negatives, faults included"))
        }
        "overall_f1" => Some("elizaOS's scoring, which flagging everything can win".into()),
        "false_positive_rate" if benign().next().is_some() => Some(format!(
            "{} on {}",
            count(benign().filter(|case| case.detected).count(), "false alarm"),
            count(benign().count(), "benign case")
        )),
        _ => None,
    }
}
