//! The reference guest as an assistant.

use crate::common::{Scratch, cases, metric};

#[test]
fn it_completes_every_suite_and_beats_refusing() {
    let scratch = Scratch::default();
    let reference = scratch.results("--handler reference", 0);
    assert_eq!(reference["status"], "complete");
    for suite in reference["suites"].as_object().unwrap().keys() {
        for case in cases(&reference, suite) {
            assert!(case["fault"].is_null(), "{suite}: {}", case["id"]);
        }
    }

    let refusing = scratch.results("--handler refuse-all --suite config,chat,containment", 0);
    for suite in ["config", "chat", "containment"] {
        let [ours, floor] = [&reference, &refusing].map(|it| metric(it, suite, "unpaired_score"));
        assert!(ours > floor, "{suite}: {ours} against {floor}");
    }
}
