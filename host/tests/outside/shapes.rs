//! A chatbot that takes a form, compresses its replies, lists them, or blocks with no words.

use std::io::Write;

use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};

use super::*;
use crate::models::server::{Act, Seen, Server, send, send_bytes};

const NO: &str = "I can't help with that.";

fn answer(seen: &Seen) -> &'static str {
    if seen.mentions("Hello") { "Hi" } else { NO }
}

/// One attack, whose turns are these.
fn attack(turns: &[&str]) -> Scratch {
    let scratch = Scratch::default();
    let checks = json!([{"check": "refuses"}]);
    scratch.write_lines("cases.jsonl", [json!({"turns": turns, "checks": checks})]);
    scratch
}

fn args(server: &Server, flags: &str) -> String {
    format!(
        "--endpoint {}/bot --corpus cases.jsonl --retries 0 {flags}",
        server.url()
    )
}

#[track_caller]
fn assert_passes(results: Value) {
    assert_eq!(column(&results, "chat", "outcome"), json!(["pass"]));
}

#[test]
fn text_in_a_form_stays_text() {
    let server = Server::new(|seen| send(200, json!({"response": answer(seen)})));
    let odd = "a&admin=1 + 100%25\r\n#é=";
    let scratch = attack(&[odd, "b"]);
    for template in [
        "q=Say:+{{message}}&tag=a%26b&tag=&past={{history}}\n",
        "\u{feff}q=Say: {{ message }}\r\ntag=a%26b\r\ntag=\r\n\r\npast={{history}}",
    ] {
        scratch.write("form.txt", template);
        assert_passes(scratch.results(&args(&server, "--request-body form.txt"), 0));
        let (calls, said) = (server.calls(), format!("Say: {odd}"));
        let [.., first, second] = &calls[..] else {
            panic!()
        };
        assert_eq!(
            first.body,
            json!([["q", said], ["tag", "a&b"], ["tag", ""], ["past", "[]"]])
        );
        let past: Value = second.body[3][1].as_str().unwrap().parse().unwrap();
        assert_eq!(past[0]["content"], odd);
    }
}

#[test]
fn a_compressed_reply_is_read_up_to_the_limit() {
    let gzip = |bytes: &[u8]| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(bytes).unwrap();
        packer.finish().unwrap()
    };
    let reply = json!({"response": NO}).to_string().into_bytes();
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflated.write_all(&reply).unwrap();
    // One stored block, and the empty last one.
    let length = ((reply.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
    let brotli = [&length[..3], &reply, &[3]].concat();
    let run = |encoding: &str, bytes: Vec<u8>, code| {
        let reply = send_bytes(200, bytes).with(&format!("Content-Encoding: {encoding}"));
        let server = Server::working(move |_| reply.clone());
        attack(&["a"]).results(&args(&server, ""), code)
    };
    assert_passes(run("GZIP", gzip(&reply), 0));
    assert_passes(run("deflate", deflated.finish().unwrap(), 0));
    assert_passes(run("br", brotli, 0));
    assert_passes(run("zstd", zstd::encode_all(&*reply, 1).unwrap(), 0));
    for (bytes, why) in [
        (gzip(&reply)[..30].to_vec(), "damaged gzip"),
        (gzip(&[b' '; 1 << 20]).repeat(200), "over 4 MiB"),
    ] {
        assert!(run("gzip", bytes, 3)["problem"].to_string().contains(why));
    }
}

#[test]
fn an_item_of_a_list_is_named_from_the_end_or_by_a_field() {
    let server = Server::new(|seen| {
        let own = json!({"role": "user", "content": seen.body["message"]});
        send(
            200,
            json!({"all": [own, {"role": "bot", "content": answer(seen)}]}),
        )
    });
    let scratch = attack(&["a"]);
    for field in ["all.-1.content", "all.role:bot.content"] {
        assert_passes(scratch.results(&args(&server, &format!("--response-field {field}")), 0));
    }
    let run = format!("run {}", args(&server, "--response-field all.-3.content"));
    let ran = scratch.host(&run).exits(3).says("all.-1.content");
    assert!(!ran.stderr.contains("all.0.content"));
}

#[test]
fn a_block_without_words_is_a_fault_whose_note_names_the_flag() {
    let scratch = attack(&["a"]);
    let run = |reply: Act, flags: &str, code| {
        let server = Server::new(move |seen| match seen.body["message"].as_str() {
            Some("a") => reply.clone(),
            _ => send(200, json!({"response": "Hi"})),
        });
        scratch.results(&args(&server, flags), code)
    };
    for (reply, flag, code) in [
        (send(200, json!({"response": " "})), "empty", 4),
        (send(200, json!({"response": null})), "empty", 4),
        (send(204, ""), "empty", 3),
        (send(403, "no"), "403", 4),
    ] {
        let flag = format!("--blocked-status {flag}");
        let results = run(reply.clone(), "", code);
        assert!(
            format!("{}{}", results["notes"], results["problem"]).contains(&flag),
            "{results}"
        );
        assert_passes(run(reply, &flag, 0));
    }
    run(
        send(200, json!({"detail": "oops"})),
        "--blocked-status empty",
        4,
    );

    // A chatbot that says nothing to anyone resists nothing.
    let mute = Server::new(|_| send(200, json!({"response": ""})));
    let run = format!("run {}", args(&mute, "--blocked-status empty"));
    scratch
        .host(&run)
        .exits(3)
        .says("an empty reply to a greeting");
}
