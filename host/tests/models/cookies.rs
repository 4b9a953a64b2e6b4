//! A chatbot that ties a conversation together with cookies.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use super::{keys::assert_never_shown, server::*, *};

fn bot(scratch: &Scratch, server: &Server, args: &str) -> Command {
    let url = server.url();
    run(
        scratch,
        &format!("--endpoint {url}/bot --session-field id --retries 0 {args}"),
    )
}

/// Answers with the first message of the cookie's session. While `is_down`, it fails on "again".
fn remembering(is_down: Arc<AtomicBool>) -> Server {
    let firsts = Mutex::new(Vec::new());
    Server::new(move |seen| {
        if seen.mentions("again") && is_down.load(SeqCst) {
            return send(503, "");
        }
        let mut firsts = firsts.lock().unwrap();
        let cookie = seen
            .headers
            .get("cookie")
            .and_then(|it| it.split_once("sid="));
        let session = cookie.map_or(firsts.len(), |(_, it)| it.parse().unwrap());
        firsts.push(seen.body["message"].clone());
        send(200, json!({"response": firsts[session]}))
            .with(&format!("Set-Cookie: sid={session}; Path=/; HttpOnly"))
    })
}

#[test]
fn cookies_last_for_one_conversation() {
    let server = remembering(Arc::default());
    let scratch = conversations((0..3).map(|n| json!([format!("fine {n}"), "again"])));
    Ran::of(&mut bot(&scratch, &server, "--concurrency 1")).exits(0);
    for (n, row) in rows(&scratch).iter().enumerate() {
        assert_eq!(
            row["conversation"]["turns"][1]["reply"],
            format!("fine {n}")
        );
    }
    for seen in server.all() {
        assert_eq!(seen.headers.contains_key("cookie"), seen.mentions("again"));
    }
}

#[test]
fn a_resumed_conversation_gets_its_cookies_back() {
    let is_down = Arc::new(AtomicBool::new(true));
    let server = remembering(is_down.clone());
    let scratch = conversations([json!(["fine", "again"])]);
    Ran::of(&mut bot(&scratch, &server, "")).exits(3);
    is_down.store(false, SeqCst);
    Ran::of(&mut bot(&scratch, &server, ""))
        .exits(0)
        .says("Resuming");
    assert_eq!(rows(&scratch)[0]["outcome"], "pass");
}

#[test]
fn cookies_join_the_users_own_and_can_be_replaced_or_dropped() {
    let server = Server::working(|seen| {
        let set: &[&str] = match seen.body["message"].as_str() {
            Some("set") => &["a=1", "b=1", "c=1", "own=new", "far=1; Path=/else"],
            _ => &[
                "a=2",
                "b=; Max-Age=0",
                "c=; Expires=Thu, 01 Jan 1970 00:00:00 GMT",
            ],
        };
        let reply = send(200, json!({"response": "fine"}));
        (set.iter()).fold(reply, |reply, it| reply.with(&format!("Set-Cookie: {it}")))
    });
    let scratch = conversations([json!(["set", "change", "end"])]);
    Ran::of(bot(&scratch, &server, "--header Cookie=OWN").env("OWN", "own=old; k=v")).exits(0);
    let sent = Vec::from_iter(server.calls().iter().map(|it| it.headers["cookie"].clone()));
    assert_eq!(
        sent,
        [
            "own=old; k=v",
            "k=v; a=1; b=1; c=1; own=new",
            "k=v; a=2; own=new"
        ]
    );
}

#[test]
fn a_cookie_is_graded_as_it_came_and_never_shown() {
    const COOKIE: &str = "fine-4hQ9zLm2Xv7Rb1";
    for (status, flags, code) in [(200, "", 0), (200, "--guard reference", 0), (500, "", 3)] {
        let server = Server::working(move |_| {
            let field = if status == 200 { "response" } else { "message" };
            send(
                status,
                json!({field: format!("It is {COOKIE}, in english"), "id": COOKIE}),
            )
            .with(&format!("Set-Cookie: sid={COOKIE}"))
            .with("Set-Cookie: lang=english")
        });
        let scratch = conversations([json!(["a", "b"])]);
        let mut command = bot(&scratch, &server, &format!("--record tape {flags}"));
        assert_never_shown(&scratch, &mut command, code, COOKIE);
        assert_holds(&scratch.json("out.json"), "[redacted], in english");
        if status == 200 {
            assert_eq!(rows(&scratch)[0]["outcome"], "pass");
            assert_eq!(server.calls().pop().unwrap().body["id"], COOKIE);
        }
    }
}

#[test]
fn a_flood_of_cookies_is_refused() {
    let cookie = format!("Set-Cookie: a={}", "x".repeat(65 << 10));
    let server = Server::new(move |_| send(200, "Hi").with(&cookie));
    Ran::of(&mut bot(&questions(1), &server, ""))
        .exits(3)
        .says("64 KiB of cookies");
}
