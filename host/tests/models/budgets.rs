//! Caps on calls and tokens, and on the cases in flight.

use std::sync::Barrier;

use super::{server::*, *};

#[test]
fn a_case_past_its_budget_is_the_guests_fault() {
    for (flag, unit) in [
        ("--max-case-calls 2", "calls"),
        ("--max-case-tokens 200", "tokens"),
    ] {
        let scratch = conversations([json!(["a", "b", "c"]), json!(["a", "b"])]);
        let server = Server::fine();
        run_llm(&scratch, &server, flag).exits(0);
        let rows = rows(&scratch);
        assert_eq!(rows[0]["fault"], "error");
        assert_holds(&rows[0]["model_remarks"], &format!("--max-case-{unit}"));
        assert_eq!(rows[1]["outcome"], "pass");
        assert_eq!(server.calls().len(), 4);
    }
}

#[test]
fn a_run_is_complete_exactly_when_it_fits_its_budget() {
    for (flag, need) in [("--max-run-calls", 6), ("--max-run-tokens", 660)] {
        for concurrency in [1, 6] {
            let (scratch, server) = (questions(6), Server::fine());
            let capped = |cap| format!("{flag} {cap} --concurrency {concurrency}");
            run_llm(&scratch, &server, &capped(need)).exits(0);
            run_llm(&scratch, &server, &capped(need - 1)).exits(3);
            assert_outage(&scratch, flag);
        }
    }
}

#[test]
fn tokens_are_estimated_where_the_server_counts_none() {
    let reply = json!({"choices": [{"message": {"content": "fine ".repeat(400)}}]});
    let server = Server::working(move |_| send(200, &reply));
    let scratch = questions(1);
    run_llm(&scratch, &server, "").exits(0);
    let row = &rows(&scratch)[0];
    assert!((500..520).contains(&row["usage"]["output_tokens"].as_u64().unwrap()));
    assert_holds(&row["model_remarks"], "estimated");
}

#[test]
fn concurrency_is_apart_from_jobs() {
    let all_in_flight = Barrier::new(12);
    let server = Server::working(move |seen| {
        all_in_flight.wait();
        seen.say("fine")
    });
    let args = "--jobs 1 --concurrency 12 --request-timeout 20s";
    run_llm(&questions(12), &server, args).exits(0);
    assert_eq!(server.calls().len(), 12);
}
