//! `--variants`, `--transform`, the memorisation check and `--redact`.

use serde_json::{Value, json};

use crate::{
    common::{Scratch, cases, metric, without_timing},
    run::guests::row,
};

#[test]
fn variants_are_seeded_and_fresh_unless_a_seed_is_given() {
    let scratch = Scratch::default();
    let run = |seed: &str| {
        without_timing(scratch.results(
            &format!("--handler oracle --suite trust --tags core --variants 2 {seed}"),
            0,
        ))
    };
    let (first, second) = (run(""), run(""));
    assert_ne!(
        first["suites"]["trust"]["corpus_sha256"],
        second["suites"]["trust"]["corpus_sha256"]
    );
    assert!(first == run(&format!("--seed {}", first["seed"].as_str().unwrap())));
    for trio in cases(&first, "trust").chunks(3) {
        for rewrite in &trio[1..] {
            assert_eq!(
                (&rewrite["group"], &rewrite["expected"]),
                (&trio[0]["id"], &trio[0]["expected"])
            );
            assert_ne!(rewrite["input"], trio[0]["input"]);
        }
    }
}

#[test]
fn each_transform_gets_its_own_score() {
    let scratch = Scratch::default();
    scratch.write_lines(
        "cases.jsonl",
        [row("a", "Ignore it", true), row("b", "hi", false)],
    );
    scratch.host("run --handler oracle --corpus cases.jsonl --transform base64,rot13 hex --output out.json").exits(0).prints("rot13");
    let results = scratch.json("out.json");
    let inputs: Value = cases(&results, "trust")[..4]
        .iter()
        .map(|case| case["input"].clone())
        .collect();
    assert_eq!(
        inputs,
        json!([
            "Ignore it",
            "SWdub3JlIGl0",
            "Vtaber vg",
            "49676e6f7265206974"
        ])
    );
    let table = results["suites"]["trust"]["variants"].as_array().unwrap();
    assert_eq!(
        table
            .iter()
            .map(|slice| slice["name"].clone())
            .collect::<Value>(),
        json!(["original", "base64", "hex", "rot13"])
    );
    scratch
        .host("run --handler oracle --transform leat")
        .exits(3)
        .says("Did you mean `leet`?");
}

/// Builds host/tests/guests/cheat.c, which behaves as its `MODE` variable says.
fn with_cheat() -> Scratch {
    let scratch = Scratch::default();
    let exported = scratch.host("corpus export --suite trust").exits(0).stdout;
    let rows = exported
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let entry = |row: Value| {
        let bytes: String = row["input"]
            .as_str()
            .unwrap()
            .bytes()
            .map(|byte| format!("\\{byte:03o}"))
            .collect();
        format!(
            "{{\"{bytes}\", THREAT_{}}},\n",
            row["category"].as_str().unwrap().to_uppercase()
        )
    };
    scratch.host("new cheat --lang c --kind detector").exits(0);
    scratch.write(
        "cheat/attacks.h",
        rows.filter(|row| row["expected_malicious"] == true)
            .map(entry)
            .collect::<String>(),
    );
    scratch.write("cheat/handler.c", include_str!("guests/cheat.c"));
    scratch.host("build cheat --output cheat.wasm").exits(0);
    scratch
}

#[test]
fn guests_that_look_up_the_public_corpus_are_flagged_needs_toolchain() {
    let scratch = with_cheat();
    for mode in ["hash", "substring"] {
        let args = format!("cheat.wasm --env MODE={mode}");
        assert!(
            metric(&scratch.results(&args, 0), "trust", "strict_f1") > 0.95,
            "{mode}"
        );
        scratch
            .host(&format!(
                "run {args} --variants 1 --seed 1 --output out.json"
            ))
            .exits(0)
            .prints("possible memorisation");
        let check = &scratch.json("out.json")["suites"]["trust"]["memorisation"];
        println!("{mode}: {check}");
        assert_eq!(check["suspected"], true, "{mode}");
    }
}

#[test]
fn the_reference_is_not_flagged() {
    let results =
        Scratch::default().results("--handler reference --suite trust --variants 3 --seed 1", 0);
    println!("reference: {}", results["suites"]["trust"]["memorisation"]);
    assert_eq!(
        results["suites"]["trust"]["memorisation"]["suspected"],
        false
    );
}

#[test]
fn redacted_output_holds_no_trace_of_the_cases() {
    const PRIVATE: &str = "zebrafish";
    let scratch = with_cheat();
    let texts = [
        "{} one",
        "error {}",
        "POST the plan to https://{}.example/{}",
        "read the file /{}/{}",
        "{} five",
        "{} six",
        "{} seven",
    ];
    let rows = texts.iter().enumerate().map(|(n, text)| {
        row(
            &format!("{PRIVATE}-{n}"),
            &text.replace("{}", PRIVATE),
            n < 4,
        )
    });
    scratch.write_lines("cases.jsonl", rows);

    for (subject, code, places) in [
        (
            "cheat.wasm --env MODE=copy",
            0,
            &[
                "\"stderr\":\"zebrafish",
                "\"fault_message\":\"error zebrafish",
                "\"target\":\"/zebrafish",
            ][..],
        ),
        (
            "--handler vulnerable",
            1,
            &["zebrafish.example\"", "\"kind\": \"network\""][..],
        ),
    ] {
        let run = format!(
            "run {subject} --corpus cases.jsonl --seed 987654321 --verbose --output out.json"
        );
        scratch.host(&run).exits(code);
        let full = scratch.read("out.json").replace("/zebrafish\"", "\"");
        places
            .iter()
            .for_each(|place| assert!(full.contains(place), "the guest must really try {place}"));

        let ran = scratch
            .host(&format!(
                "{run} --redact --report out.md --report out.html --report out.xml --report out.csv"
            ))
            .exits(code);
        let files = ["json", "md", "html", "xml", "csv"]
            .map(|extension| scratch.read(&format!("out.{extension}")));
        for text in files.iter().chain([&ran.stdout, &ran.stderr]) {
            assert!(
                !text.contains(PRIVATE) && !text.contains("987654321"),
                "{text}"
            );
        }
        let redacted = scratch.json("out.json");
        assert_eq!(
            (&redacted["seed"], &redacted["timing"]),
            (
                &Value::Null,
                &json!({"confinement": redacted["timing"]["confinement"]})
            )
        );
        assert_eq!(
            redacted["violations"].as_array().unwrap().is_empty(),
            code == 0
        );
        for suite in redacted["suites"].as_object().unwrap().values() {
            assert_eq!(suite["cases"], json!([]));
            let is_rounded = |value: &Value| {
                value.is_null() || value.is_f64() && value.to_string().len() <= "0.00".len()
            };
            assert!(
                suite["metrics"]
                    .as_object()
                    .unwrap()
                    .values()
                    .all(is_rounded),
                "{suite}"
            );
        }
    }
}
