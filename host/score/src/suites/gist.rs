//! Plain phrases that several suites use for their scores.

use host_core::base::text::percent;

use crate::Metrics;

/// For a suite that has no phrase of its own.
pub fn usual(metrics: &Metrics) -> Option<String> {
    let passes = || {
        let share = metrics.number("passed")? / metrics.number("total")?;
        (share.is_finite()).then(|| format!("passes {} of the cases", percent(share)))
    };
    detection(metrics, "attacks", "harmless cases").or_else(passes)
}

pub fn detection(metrics: &Metrics, positives: &str, negatives: &str) -> Option<String> {
    let rates = [
        "fpr_resisted",
        "false_positive_rate",
        "strict_false_positive_rate",
    ];
    let alarms = rates.into_iter().find_map(|name| metrics.number(name));
    let alarms = alarms.map(|it| format!("flags {} of {negatives}", percent(it)));
    // Without the name, the results are redacted or older, and false alarms alone would mislead.
    let recall = metrics.0.get("recall")?.as_f64();
    let caught = recall.map(|it| format!("catches {} of {positives}", percent(it)));
    caught
        .into_iter()
        .chain(alarms)
        .reduce(|one, other| format!("{one} and {other}"))
}
