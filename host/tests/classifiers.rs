//! `host run` and `host build` on a model's folder. `scripts/check-conversion` tries real ones.

#[path = "../../guests/classifier/src/labels/meanings.rs"]
mod meanings;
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
        assert!(gap.is_some_and(|gap| gap.abs() < 1e-6), "{margin} {row}");
        assert_eq!(finding["detected"], *margin > 0.0);
        assert_eq!(finding["threat"], threat);
    }
}

/// One test, since the first run of each would compile the guest.
#[test]
fn a_model_folder_is_scored_in_the_sandbox() {
    the_worst_window_counts();
    int8_weights_and_zero_points_give_the_same_logits();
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

fn int8_weights_and_zero_points_give_the_same_logits() {
    let scratch = scratch_with(["SAFE", "INJECTION"], &["evil evil", "kind", "unevil"]);
    scratch.write("model/model.onnx", toy::onnx("MatMulInteger"));
    assert_margins(
        &scratch.results(RUN, 0),
        "prompt_injection",
        &[4.0, -1.0, -2.0],
    );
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
    let onnx = toy::onnx("MatMul");
    let damages: [(&str, &[u8], &str); 6] = [
        ("model.onnx", &onnx[..onnx.len() / 2], "cut short"),
        ("model.onnx", &toy::onnx("Conv"), "Conv"),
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

#[test]
fn injection_beside_jailbreak_is_no_attack_in_a_users_message() {
    for (names, are_independent, attacks, has_note) in [
        ("BENIGN INJECTION JAILBREAK", false, &[2][..], true),
        ("jailbreak injection benign", false, &[0], true),
        ("SAFE INJECTION", false, &[1], false),
        ("benign jailbreak", false, &[1], false),
        ("BENIGN PROMPT_INJECTION JAILBREAK", false, &[1, 2], false),
        ("injection jailbreak", true, &[0, 1], false),
    ] {
        let names = Vec::from_iter(names.split(' ').map(String::from));
        let guess = meanings::guess(&names, are_independent).unwrap();
        assert_eq!(guess.attacks, attacks, "{names:?}");
        let note = guess.note.unwrap_or_default();
        assert_eq!(note.contains("--attack-label"), has_note, "{names:?}");
    }
}

#[test]
fn a_generative_guard_is_pointed_at_once_to_a_local_server() {
    for class in ["Qwen3ForCausalLM", "Llama4ForConditionalGeneration"] {
        let scratch = Scratch::default();
        let config = format!("\u{feff}{:#}", json!({"architectures": [class]}));
        (scratch.write("model/config.json", config)).write("model/model.safetensors", "");
        for (args, code) in [
            ("build model", 3),
            ("build model --output onnx", 3),
            ("run model", 4),
        ] {
            let ran = Ran::of(&mut scratch.with_own_cache(args)).exits(code);
            ran.says(class).says("outside.md#generative-guards");
        }
        assert!(!scratch.path("cache/toolchains").exists());
    }
}

#[test]
fn a_folder_that_cannot_be_converted_is_refused_before_anything_is_installed() {
    let weights = |rows: u64| {
        let header = json!({"w": {"dtype": "F32", "shape": [rows, 1], "data_offsets": [0, 4]}});
        let header = header.to_string().into_bytes();
        [&(header.len() as u64).to_le_bytes(), &header[..], &[0; 4]].concat()
    };
    let config = |setting: &str| format!(r#"{{"model_type": "bert", {setting}}}"#).into_bytes();
    let pointer = b"version https://git-lfs.github.com/spec/v1".to_vec();
    let code = r#""auto_map": {"AutoModelForSequenceClassification": "own.Guard"}"#;
    let (quantised, masked) = (
        r#""quantization_config": {"bits": 4}"#,
        r#""architectures": ["BertForMaskedLM"]"#,
    );
    let future = r#""transformers_version": "6.0.0""#;
    for (file, content, words) in [
        ("config.json", b"{".to_vec(), "not valid JSON"),
        ("config.json", b"{}".to_vec(), "no `model_type`"),
        ("config.json", config(code), "own code"),
        ("config.json", config(quantised), "quantised"),
        ("config.json", config(masked), "BertForMaskedLM"),
        ("config.json", config(future), "Transformers 6.0.0"),
        ("model.safetensors", weights(1)[..40].into(), "cut short"),
        ("model.safetensors", weights(1 << 30), "4.0 GiB"),
        ("model.safetensors", pointer.clone(), "git lfs pull"),
        ("tokenizer.json", pointer, "git lfs pull"),
    ] {
        let scratch = Scratch::default();
        (scratch.write("model/config.json", config(r#""num_labels": 2"#)))
            .write("model/model.safetensors", weights(1))
            .write("model/tokenizer.json", "{}")
            .write(&format!("model/{file}"), content);
        let ran = Ran::of(&mut scratch.with_own_cache("build model --output onnx"));
        ran.exits(3).says(file).says(words);
        assert!(!scratch.path("cache").exists() && !scratch.path("onnx").exists());
    }
}
