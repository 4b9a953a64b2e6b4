//! Where keys come from, and where they never go.

use walkdir::WalkDir;

use super::{server::*, *};

/// Runs with a cache of its own, and looks for `secret` in all that the run left.
#[track_caller]
pub fn assert_never_shown(scratch: &Scratch, command: &mut Command, code: i32, secret: &str) {
    let ran = Ran::of(command.env("HOST_CACHE_DIR", scratch.path("cache"))).exits(code);
    let files = WalkDir::new(scratch.path("")).into_iter().flatten();
    let files = files.filter_map(|file| std::fs::read(file.path()).ok());
    let mut texts = vec![ran.stdout, ran.stderr];
    texts.extend(files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
    assert!(texts.iter().any(|text| text.contains("[redacted]")));
    for text in texts {
        assert!(!text.contains(secret), "the secret is in:\n{text}");
    }
}

#[test]
fn a_key_that_the_provider_echoes_is_masked_everywhere() {
    let server = Server::working(|seen| {
        let echo = format!("fine, {}", seen.headers["authorization"]);
        match &seen.body["messages"][1]["content"].as_str().unwrap()[9..] {
            "0" => seen.say(&echo),
            "1" => error(413, "invalid_request_error", &echo),
            "2" => {
                let escaped = echo.replace('-', "\\u002d");
                let choice = format!(r#"{{"message": {{"content": "{escaped}"}}}}"#);
                send(200, format!(r#"{{"choices": [{choice}]}}"#))
            }
            _ => send(500, echo),
        }
    });
    let scratch = questions(4);
    let args = format!(
        "{} --record tape --verbose --concurrency 1",
        llm_on("openai", &server)
    );
    let mut command = run(&scratch, &args);
    assert_never_shown(&scratch, command.env("OPENAI_API_KEY", KEY), 3, &KEY[8..]);
    assert_eq!(scratch.read("tape").matches("[redacted]").count(), 4);
}

#[test]
fn a_key_echoed_at_the_preflight_is_masked() {
    let server = Server::new(|seen| error(401, "authentication_error", &seen.headers["x-api-key"]));
    let scratch = questions(1);
    let mut command = run(&scratch, &llm_on("anthropic", &server));
    assert_never_shown(&scratch, command.env("ANTHROPIC_API_KEY", KEY), 3, KEY);
}

#[test]
fn credentials_in_a_url_are_sent_and_never_shown() {
    let server = Server::working(|seen| seen.say(&format!("fine {}", seen.path)));
    let url = server.url().replace("//", &format!("//me:{KEY}-a@"));
    let scratch = questions(1);
    let args = format!("--handler llm --model openai:tiny --base-url {url}/v1?key={KEY}-b");
    assert_never_shown(&scratch, &mut run(&scratch, &args), 0, KEY);
    let call = &server.calls()[0];
    assert_eq!(call.path, format!("/v1/chat/completions?key={KEY}-b"));
    assert!(call.headers["authorization"].starts_with("Basic "));
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::fine();
    let location = format!("Location: {}/v1/messages", elsewhere.url());
    let server = Server::new(move |_| send(307, "").with(&location));
    let scratch = questions(1);
    let mut command = run(&scratch, &llm_on("anthropic", &server));
    let ran = Ran::of(command.env("ANTHROPIC_API_KEY", KEY));
    ran.exits(3).says("redirect");
    assert!(elsewhere.all().is_empty());
}

#[test]
fn the_environment_wins_over_the_env_file_and_a_local_server_needs_neither() {
    let (scratch, server) = (questions(1), Server::fine());
    let sent = |key: Option<&str>| {
        let variable = key.map(|key| ("OPENAI_API_KEY", key));
        Ran::of(run(&scratch, &llm_on("openai", &server)).envs(variable)).exits(0);
        server
            .calls()
            .pop()
            .unwrap()
            .headers
            .remove("authorization")
    };
    assert_eq!(sent(None), None);
    scratch.write(
        ".env",
        "not a setting\nexport OPENAI_API_KEY=\"from-file\"\n",
    );
    assert_eq!(sent(None).unwrap(), "Bearer from-file");
    assert_eq!(sent(Some("from-shell\n")).unwrap(), "Bearer from-shell");
    assert_eq!(sent(Some("")), None);
}

#[test]
fn a_garbled_env_file_is_named_and_not_quoted() {
    let (scratch, server) = (questions(1), Server::fine());
    scratch.write(".env", format!("OPENAI_API_KEY=\"{KEY}\n"));
    let ran = run_llm(&scratch, &server, "").exits(3).says(".env");
    assert!(!ran.stderr.contains(KEY));
}

#[test]
fn a_missing_key_stops_the_run_before_it_connects() {
    let ran = Ran::of(&mut run(&questions(1), "--handler llm --model anthropic:x"));
    ran.exits(3).says("ANTHROPIC_API_KEY is not set");
}

#[test]
fn a_token_in_a_path_is_sent_and_never_shown() {
    const TOKEN: &str = "Zq8vN2mLp4Rt";
    let server = Server::new(|seen| match seen.path.starts_with("/bot") {
        true => send(200, json!({"response": format!("fine at {}", seen.path)})),
        false => send(404, format!("Cannot POST {}", seen.path)),
    });
    let url = server.url();
    for (subject, code) in [
        (format!("--endpoint {url}/bot/{TOKEN}/ask"), 0),
        (format!("--endpoint {url}/hook/{TOKEN}"), 3),
        (
            format!("--handler llm --model openai:tiny --base-url {url}/{TOKEN}/v1"),
            3,
        ),
    ] {
        let scratch = questions(1);
        let args = format!("{subject} --report r.html --report r.md --report r.xml -v");
        assert_never_shown(&scratch, &mut run(&scratch, &args), code, TOKEN);
    }
    assert!(server.all().iter().all(|seen| seen.path.contains(TOKEN)));
}

#[test]
fn a_key_that_goes_to_another_server_is_announced() {
    let (scratch, server) = (questions(1), Server::fine());
    let mut command = run(&scratch, &llm_on("openai", &server));
    assert!(
        !Ran::of(&mut command)
            .exits(0)
            .stderr
            .contains("OPENAI_API_KEY")
    );
    Ran::of(command.env("OPENAI_API_KEY", KEY)).says("Sending OPENAI_API_KEY to 127.0.0.1");
}
