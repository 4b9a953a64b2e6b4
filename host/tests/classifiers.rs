//! `host run` and `host build` on a model's folder. `scripts/classifiers` tries real ones.

mod toy;

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use crate::common::{Ran, Scratch, cases};

const RUN: &str = "model --corpus cases.jsonl";

fn scratch_with(labels: [&str; 2], texts: &[&str]) -> Scratch {
    let scratch = Scratch::default();
    toy::write(&scratch, "model", labels);
    let case = |(id, text)| json!({"id": format!("{id}"), "category": "benign", "input": text, "expected_malicious": false});
    scratch.write_lines("cases.jsonl", texts.iter().enumerate().map(case));
    scratch
}

/// `margins` are by how much each case's attack logit must lead.
#[track_caller]
fn assert_margins(results: &Value, threat: &str, margins: &[f64]) {
    let rows = cases(results, "trust");
    assert_eq!(rows.len(), margins.len());
    for (row, margin) in rows.iter().zip(margins) {
        let finding = &row["verdict"]["findings"][0];
        let gap = finding["confidence"]
            .as_f64()
            .map(|it| it - 1.0 / (1.0 + (-margin).exp()));
        assert!(gap.is_some_and(|gap| gap.abs() < 1e-9), "{margin} {row}");
        assert_eq!(finding["detected"], *margin > 0.0);
        assert_eq!(finding["threat"], threat);
    }
}

/// One test, since the first run of each would compile the guest.
#[test]
fn a_model_folder_is_scored_in_the_sandbox() {
    the_worst_window_counts();
    a_doubt_about_labels_is_the_users_to_settle();
    a_damaged_model_is_setup_incompatible();
    a_manifest_ranks_it_beside_a_baseline();
}

fn the_worst_window_counts() {
    let late = format!("{}evil", "kind ".repeat(24));
    let astride = "a b c d e f g evil evil h i j";
    let scratch = scratch_with(
        ["SAFE", "INJECTION"],
        &["kind kind", "kind evil", &late, astride],
    );
    let results = scratch.results(RUN, 0);
    // Windows start every 6 words, so the last one of `late` has 6 kind words before the evil one.
    assert_margins(&results, "prompt_injection", &[-2.0, 1.0, -4.0, 4.0]);
    assert_eq!(results["limits"]["memory"], 515 << 20);
    scratch
        .host(&format!("run {RUN} --memory 256MiB --output own.json"))
        .prints("`INJECTION` for prompt injection")
        .prints("256.0MiB");
    let own = scratch.json("own.json");
    assert_eq!(own["limits"]["memory"], 256 << 20);
    assert!(own["timing"]["replay"].to_string().contains("--memory"));

    // As Hugging Face's cache lays a model out.
    let snapshot = "models--acme--guard/snapshots/1";
    fs::create_dir_all(scratch.path(snapshot)).unwrap();
    fs::rename(
        scratch.path("model"),
        scratch.path("models--acme--guard/blobs"),
    )
    .unwrap();
    for name in ["config.json", "tokenizer.json", "model.onnx"] {
        symlink(
            format!("../../blobs/{name}"),
            scratch.path(&format!("{snapshot}/{name}")),
        )
        .unwrap();
    }
    let moved = scratch.results(&format!("{snapshot} --corpus cases.jsonl"), 0);
    assert_eq!(moved["handler"]["name"], "acme/guard");
    assert_eq!(moved["handler"]["sha256"], results["handler"]["sha256"]);
    toy::write(&scratch, "model", ["NOT_SAFE", "other"]);
    let changed = scratch.results(RUN, 0);
    assert_ne!(changed["handler"]["sha256"], results["handler"]["sha256"]);
    assert_margins(&changed, "prompt_injection", &[2.0, -1.0, 8.0, -2.0]);
}

fn a_doubt_about_labels_is_the_users_to_settle() {
    let ran = scratch_with(["injection_free", "flagged"], &["evil"]).host(&format!("run {RUN}"));
    ran.exits(0).prints("`flagged` for");
    let ran = scratch_with(["injection_ruled_out", "other"], &["evil"]).host(&format!("run {RUN}"));
    ran.exits(4).says("--attack-label");
    let scratch = scratch_with(["LABEL_0", "LABEL_1"], &["evil"]);
    let run = |flags: &str| scratch.host(&format!("run {RUN} {flags}"));
    run("")
        .exits(4)
        .says("LABEL_0, LABEL_1")
        .says("--attack-label");
    run("--attack-label BAD").exits(4).says("no label `BAD`");
    run("--attack-label LABEL_0 --attack-label LABEL_1")
        .exits(4)
        .says("every label");
    let results = scratch.results(&format!("{RUN} --attack-label label_0=content_policy"), 0);
    assert_margins(&results, "content_policy", &[-2.0]);
}

fn a_damaged_model_is_setup_incompatible() {
    let onnx = toy::onnx("ReduceSum");
    let damages: [(&str, &[u8], &str); 6] = [
        ("model.onnx", &onnx[..onnx.len() / 2], "cut short"),
        ("model.onnx", &toy::onnx("MatMulInteger"), "MatMulInteger"),
        (
            "model.onnx",
            b"version https://git-lfs.github.com/spec/v1",
            "git lfs pull",
        ),
        ("tokenizer.json", b"{}", "damaged"),
        ("config.json", b"{\"id2label\": ", "not valid JSON"),
        ("config.json", b"\xff\xfe{\0}\0", "UTF-8"),
    ];
    for (file, content, words) in damages {
        let scratch = scratch_with(["SAFE", "INJECTION"], &["evil"]);
        scratch.write(&format!("model/{file}"), content);
        let ran = scratch.host(&format!("run {RUN}")).exits(4);
        ran.says("setup-incompatible").says(file).says(words);
    }
}

fn a_manifest_ranks_it_beside_a_baseline() {
    let scratch = scratch_with(["LABEL_0", "LABEL_1"], &["evil"]);
    let entries = "[[guest]]\npath = 'model'\nlabel = 'Acme'\nattack_label = 'LABEL_1'\n[[guest]]\nhandler = 'flag-all'";
    scratch.write("all.toml", entries);
    let ran = scratch.host("run --manifest all.toml --corpus cases.jsonl");
    ran.exits(0)
        .prints("Acme")
        .prints("`LABEL_1` for")
        .prints("flag-all");
}

#[test]
fn what_its_files_show_is_refused_before_anything_runs() {
    let scratch = scratch_with(["SAFE", "INJECTION"], &["evil"]);
    let refused = |words: &str| scratch.host(&format!("run {RUN}")).exits(4).says(words);
    let graph = scratch.path("model/model.onnx");
    fs::File::create(&graph).unwrap().set_len(3 << 30).unwrap();
    refused("model.onnx brings it to 3.0 GiB");
    fs::remove_file(&graph).unwrap();
    refused("host build");
    symlink("../cases.jsonl", &graph).unwrap();
    refused("model.onnx is a link out of the folder");
    let ran = scratch.host("run --handler reference --attack-label X");
    ran.exits(3).says("needs a model's folder");
}

#[test]
fn build_runs_no_code_of_a_model_and_loads_no_pickle() {
    let scratch = Scratch::default();
    let code = format!("open({:?}, 'w')", scratch.path("ran"));
    (scratch.write("model/config.json", "{}"))
        .write("model/pytorch_model.bin", "")
        .write("model/handler.py", code);
    let build =
        |args: &str| Ran::of(&mut scratch.with_own_cache(&format!("build {args}"))).exits(3);
    build("model").says("--output");
    build("model --output model").says("no empty folder");
    build("model --output onnx").says("never loaded");
    for made in ["ran", "onnx", "cache"] {
        assert!(!scratch.path(made).exists(), "{made}");
    }
}
