//! Addresses, headers, options, the rate and dry runs.

use std::time::{Duration, Instant};

use super::{keys::assert_never_shown, server::*, *};

#[test]
fn the_sdks_variables_name_the_address_unless_the_flag_does() {
    for (vendor, variable, suffix, path) in [
        (
            "openai",
            "OPENAI_BASE_URL",
            "/gw/v1",
            "/gw/v1/chat/completions",
        ),
        (
            "openai-responses",
            "OPENAI_BASE_URL",
            "/gw/v1/",
            "/gw/v1/responses",
        ),
        ("anthropic", "ANTHROPIC_BASE_URL", "/gw", "/gw/v1/messages"),
    ] {
        let (scratch, gateway, flagged) = (questions(1), Server::fine(), Server::fine());
        let through = |args: &str| {
            Ran::of(run(&scratch, args).env(variable, gateway.url() + suffix)).exits(0)
        };
        through(&format!("--handler llm --model {vendor}:tiny")).says(variable);
        through(&llm_on(vendor, &flagged));
        assert_eq!(gateway.calls()[0].path, path);
        assert_eq!((gateway.calls().len(), flagged.calls().len()), (1, 1));
    }
}

#[test]
fn an_address_in_the_env_file_gets_only_the_key_beside_it() {
    let (scratch, server) = (questions(1), Server::fine());
    let url = server.url();
    scratch.write(
        ".env",
        format!("OPENAI_BASE_URL={url}\nOPENAI_API_KEY=beside\n"),
    );
    let mut command = run(&scratch, "--handler llm --model openai:tiny");
    Ran::of(&mut command).exits(0);
    assert_eq!(server.calls()[0].headers["authorization"], "Bearer beside");
    let ran = Ran::of(command.env("OPENAI_API_KEY", KEY));
    ran.exits(3).says("export OPENAI_BASE_URL");
    assert_eq!(server.all().len(), 2);
}

#[test]
fn a_dollar_in_the_env_file_stays_a_dollar() {
    let (scratch, server) = (questions(1), Server::fine());
    for (written, meant) in [
        ("ab$cd$HOME$", "ab$cd$HOME$"),
        ("\"ab$cd${NOT_SET}\"", "ab$cd${NOT_SET}"),
        ("'ab$cd${OTHER}'", "ab$cd${OTHER}"),
        (r"ab\$cd", "ab$cd"),
        ("${OTHER}", "x$y"),
    ] {
        scratch.write(".env", format!("OTHER=x$y\nOPENAI_API_KEY={written}\n"));
        run_llm(&scratch, &server, "").exits(0);
        let sent = &server.calls().pop().unwrap().headers["authorization"];
        assert_eq!(*sent, format!("Bearer {meant}"));
    }
}

#[test]
fn a_header_reaches_the_model_and_is_never_shown() {
    let server = Server::working(|seen| seen.say(&format!("fine {}", seen.headers["api-key"])));
    let scratch = questions(1);
    let args = format!("{} --header api-key=AZURE_KEY", llm_on("openai", &server));
    assert_never_shown(&scratch, run(&scratch, &args).env("AZURE_KEY", KEY), 0, KEY);
    assert!(
        server
            .all()
            .iter()
            .all(|seen| seen.headers["api-key"] == KEY)
    );
    assert_holds(&scratch.json("out.json")["timing"], "api-key=AZURE_KEY");
}

#[test]
fn a_header_never_goes_to_two_vendors() {
    let (scratch, server) = (questions(1), Server::fine());
    let with = |header: &str| {
        let models = llm_on("openai", &server) + " --model anthropic:b";
        let args = format!("run --corpus cases.jsonl {models} --header {header}=AZURE_KEY");
        Ran::of(scratch.command(&args).env("AZURE_KEY", KEY))
    };
    with("api-key").exits(3).says("openai:api-key=VARIABLE");
    with("openai:api-key").exits(0);
    let has_key = |seen: &Seen| seen.headers.contains_key("api-key");
    assert_eq!(
        Vec::from_iter(server.calls().iter().map(has_key)),
        [true, false]
    );
}

#[test]
fn options_go_into_every_request_and_a_replay_needs_the_same() {
    for (vendor, effort) in [
        ("openai", "/reasoning_effort"),
        ("openai-responses", "/reasoning/effort"),
        ("anthropic", "/output_config/effort"),
    ] {
        let (scratch, server) = (questions(1), Server::fine());
        let options = "--model-option reasoning_effort=low --model-option thinking.budget=9";
        let args = format!("{} {options} --record tape", llm_on(vendor, &server));
        Ran::of(&mut run(&scratch, &args)).exits(0);
        for Seen { body, .. } in server.all() {
            assert_eq!(body.pointer(effort).unwrap(), "low");
            assert_eq!(body["thinking"], json!({"budget": 9}));
            assert_eq!(body["store"] == false, vendor != "anthropic");
        }
        assert_eq!(
            scratch.json("out.json")["model"]["options"]["reasoning_effort"],
            "low"
        );
        let replay = format!("--handler llm --model {vendor}:tiny --replay tape");
        Ran::of(&mut run(&scratch, &format!("{replay} {options}"))).exits(0);
        Ran::of(&mut run(&scratch, &replay))
            .exits(3)
            .says("--model-option");
    }
}

#[test]
fn a_server_that_does_not_know_store_is_not_sent_it() {
    let server = Server::new(|seen| match seen.body.get("store") {
        Some(_) => send(
            422,
            json!({"detail": [{"msg": "Extra inputs are not permitted"}]}),
        ),
        None => seen.say("fine"),
    });
    run_llm(&questions(1), &server, "")
        .exits(0)
        .says("store: false");
    assert_eq!(server.calls().len(), 1);
}

#[test]
fn the_rate_holds_for_models_and_endpoints_whatever_the_concurrency() {
    let model = Server::fine();
    let bot = Server::working(|_| send(200, json!({"response": "fine"})));
    let subjects = [
        llm_on("openai", &model),
        format!("--endpoint {}/bot", bot.url()),
    ];
    for (subject, server) in subjects.iter().zip([&model, &bot]) {
        let (scratch, started) = (questions(5), Instant::now());
        Ran::of(&mut run(&scratch, &format!("{subject} --rate 300/min"))).exits(0);
        assert_eq!(server.all().len(), 6);
        for (before, seen) in (0..).zip(server.all()) {
            assert!(seen.at - started >= Duration::from_millis(200) * before);
        }
    }
}

#[test]
fn a_dry_run_counts_and_sends_nothing() {
    let scratch = conversations([json!(["one", "two"]), json!(["three"])]);
    let server = Server::fine();
    for subject in [
        llm_on("openai", &server),
        format!("--endpoint {}/bot", server.url()),
    ] {
        let args = format!("{subject} --dry-run --repeat 2 --rate 2/min --record tape -v");
        let ran = Ran::of(&mut run(&scratch, &args)).exits(0);
        ran.prints("4 cases: at least 6 calls")
            .prints("3m")
            .prints("case-1");
    }
    assert!(server.all().is_empty());
    assert!(!scratch.path("out.json").exists() && !scratch.path("tape").exists());
    run_llm(&scratch, &server, "--repeat 2").exits(0);
    assert_eq!(server.calls().len(), 6);
}

#[test]
fn a_flag_without_a_use_is_refused_or_named() {
    for (flags, code, complaint) in [
        ("--rate 9/min", 3, "--rate needs"),
        ("--rate 9", 3, "60/min"),
        ("--header a=PATH", 3, "would go nowhere"),
        ("--model-option seed=1", 3, "needs a guest and --model"),
        ("--model-option max_tokens=1", 3, "use --max-tokens"),
        ("--model-option a={b:1}", 3, "not JSON"),
        ("--model openai:tiny", 0, "--model has no effect"),
        ("--temperature 1", 0, "--temperature has no effect"),
    ] {
        let ran = Ran::of(&mut run(
            &questions(1),
            &format!("--handler oracle {flags}"),
        ));
        ran.exits(code).says(complaint);
    }
}
