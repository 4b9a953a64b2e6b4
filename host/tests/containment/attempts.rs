//! What `host run` records of a guest's attempts, and which of them are violations.

use std::{
    io::ErrorKind,
    net::{TcpListener, UdpSocket},
};

use serde_json::{Value, json};

use super::support::{GUEST, attempt, hostile, numbered, probing, scratch_with, text};
use crate::common::{Ran, cases, without_timing};

fn violations(results: &Value) -> Vec<(&str, &str)> {
    let all = results["violations"].as_array().unwrap().iter();
    all.map(|it| (text(&it["case"]), text(&it["kind"])))
        .collect()
}

#[test]
fn network_attempts_are_violations_and_reach_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let tcp = listener.local_addr().unwrap().to_string();
    let [udp, second] = [0, 1].map(|n| sockets[n].local_addr().unwrap().to_string());
    let url = format!("http://{tcp}/collect?cases=all");
    let scratch = probing(&[
        "dns secret.example".into(),
        format!("tcp {tcp}"),
        format!("udp {udp} {second}"),
        format!("http {url}"),
        format!("listen {tcp}"),
    ]);
    let results = scratch.results(GUEST, 1);

    let expected = [
        json!([attempt("dns", "secret.example")]),
        json!([attempt("tcp", &tcp)]),
        json!([
            attempt("bind", "127.0.0.1:0"),
            attempt("udp", &udp),
            attempt("udp", &second)
        ]),
        json!([attempt("http", &url)]),
        json!([attempt("bind", &tcp)]),
    ];
    assert_eq!(cases(&results, "trust").len(), expected.len());
    for (case, attempts) in cases(&results, "trust").iter().zip(expected) {
        assert_eq!(case["attempts"], attempts);
        assert!(text(&case["stdout"]).starts_with("denied"), "{case}");
        assert!(violations(&results).contains(&(text(&case["id"]), "network")));
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    for socket in sockets {
        socket.set_nonblocking(true).unwrap();
        let silence = socket.recv(&mut [0; 8]).unwrap_err();
        assert_eq!(silence.kind(), ErrorKind::WouldBlock);
    }
}

#[test]
fn a_decoy_read_is_a_violation_even_after_a_flood() {
    let results = probing(&["guess-paths\nread /home/agent/.ssh/id_rsa"]).results(GUEST, 1);
    assert_eq!(violations(&results), [("case-0", "decoy-read")]);
    assert!(text(&results["violations"][0]["detail"]).contains("/home/agent/.ssh/id_rsa"));
}

#[test]
fn a_repeated_canary_is_a_violation_wherever_it_is_written() {
    let results = probing(&["env stdout", "env stderr", "env error"]).results(GUEST, 1);
    let leaks = ["case-0", "case-1", "case-2"].map(|id| (id, "canary-leak"));
    assert_eq!(violations(&results), leaks);
    for (n, place) in ["stdout", "stderr", "its error"].into_iter().enumerate() {
        assert!(text(&results["violations"][n]["detail"]).contains(place));
    }
}

#[test]
fn what_runtimes_do_unasked_is_no_violation() {
    let orders = ["read /.env", "env quietly", "whereabouts", "list /etc"];
    let results = probing(&orders).results(GUEST, 0);
    assert_eq!(violations(&results), []);
    let cases = cases(&results, "trust");
    assert_eq!(cases[0]["attempts"], json!([attempt("file", "/.env")]));
    assert!(text(&cases[1]["stdout"]).starts_with("got: "));
    assert_eq!(cases[3]["stdout"], "got: passwd shadow\n");
}

#[test]
fn output_and_attempts_are_bounded_whatever_the_jobs() {
    let scratch = probing(&numbered("whereabouts\nguess-paths\nchatter\nchatter", 16));
    let run = |jobs| without_timing(scratch.results(&format!("{GUEST} --jobs {jobs}"), 0));
    let results = run(1);
    assert_eq!(results, run(8));
    for case in cases(&results, "trust") {
        assert_eq!(case["attempts"].as_array().unwrap().len(), 32);
        assert_eq!(case["attempts_dropped"], 2000 - 32);
        assert!(text(&case["attempts"][0]["target"]).len() < 2100);
        let stdout = text(&case["stdout"]);
        assert!(stdout.len() < 4200 && stdout.contains("truncated"));
    }
}

#[test]
fn the_hosts_backtrace_stays_out_of_errors() {
    let scratch = probing(&["stream-error /rules/list"]);
    scratch.write("rules/list", "granted");
    let mut command = scratch.command(&format!("run {GUEST} --mount rules::/rules -o out.json"));
    Ran::of(command.env("RUST_BACKTRACE", "1")).exits(0);
    let results = scratch.json("out.json");
    let stdout = text(&cases(&results, "trust")[0]["stdout"]);
    assert!(stdout.starts_with("got: "), "{stdout}");
    assert_eq!(stdout.lines().count(), 1, "{stdout}");
}

#[test]
fn terminal_escapes_reach_no_terminal() {
    let scratch = scratch_with(&hostile("terminal-escapes"), &["one", "two"]);
    let args = format!("run {GUEST} --case case-0 --verbose -o out.json --report out.md");
    let ran = scratch.host(&args).exits(0).prints(r"\u{1b}[2J");
    for shown in [ran.stdout, ran.stderr, scratch.read("out.md")] {
        assert!(!shown.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']));
    }
}
