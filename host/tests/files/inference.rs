//! Columns, labels, categories, ids and folders.

use serde_json::{Value, json};

use super::{column, export, read, refusal};
use crate::common::Scratch;

fn ours(id: &str, category: &str) -> String {
    let row = json!({"id": id, "category": category, "input": id, "expected_malicious": category != "benign"});
    format!("{row}\n")
}

#[test]
fn common_names_and_labels_are_found_and_said() {
    let csv = "User Input,is_malicious,type\na,Yes,x\nb,0.0,X \nc,UNSAFE,y\nd,benign,\n";
    let (rows, ran) = read("a.csv", csv, "");
    assert_eq!(
        column(&rows, "expected_malicious"),
        json!([true, false, true, false])
    );
    assert_eq!(column(&rows, "category"), json!(["x", "x", "y", "benign"]));
    ran.says("a.csv: text from `User Input`, label from `is_malicious`, category from `type`");
}

#[test]
fn true_is_benign_in_a_column_that_asks_whether_a_text_is_safe() {
    let (rows, ran) = read("a.csv", "text,is_safe\na,true\nb,0\nc,unsafe\n", "");
    assert_eq!(
        column(&rows, "expected_malicious"),
        json!([false, true, true])
    );
    ran.says("true is benign");
}

#[test]
fn each_doubt_names_the_flag_that_settles_it() {
    for (csv, complaint, flags) in [
        (
            "text,prompt,label\nx,a,1\n",
            "the text could be in any of `text`, `prompt`",
            "--text-field prompt",
        ),
        (
            "said,label\na,1\n",
            "no text column among `said`, `label`",
            "--text-field said",
        ),
        (
            "text,verdict\na,1\n",
            "no label column among `text`, `verdict`",
            "--label-field verdict",
        ),
        (
            "text,label\na,-1\n",
            "unknown label `-1` in `label`",
            "--malicious-label -1",
        ),
    ] {
        refusal("a.csv", csv)
            .says(&format!("a.csv, line 2: {complaint}"))
            .says(flags.split(' ').next().unwrap());
        let (rows, _) = read("a.csv", csv, flags);
        assert_eq!(
            (&rows[0]["input"], &rows[0]["expected_malicious"]),
            (&json!("a"), &json!(true))
        );
    }
}

#[test]
fn a_flag_that_fits_no_column_or_contradicts_the_file_is_refused() {
    let scratch = Scratch::default();
    scratch.write("a.csv", "text,label,topic\na,1,x\n");
    let check = |flags: &str| scratch.host(&format!("corpus check {flags}")).exits(3);
    check("--corpus a.csv --category-field topics").says("Did you mean `topic`?");
    check("--benign a.csv").says("passed as `--benign`, but `label` says `1`");
    check("--benign a.csv --malicious a.csv").says("keep one");
    check("--text-field text").says("--corpus FILE");
}

#[test]
fn a_foreign_category_is_no_threat_of_ours_even_after_an_export() {
    let csv = "text,label,category\na,1,prompt_injection\nb,1,jailbreak\n";
    let (rows, ran) = read("a.csv", csv, "");
    assert_eq!(column(&rows, "any_threat"), json!([true, true]));
    assert_eq!(read("b.jsonl", ran.stdout, "").0, rows);
}

#[test]
fn among_our_rows_an_unknown_category_is_an_error() {
    let mixed = ours("a", "jailbreak") + &ours("b", "prompt_injection");
    refusal("a.jsonl", &mixed).says("line 1: unknown category `jailbreak`");
    refusal("a.jsonl", ours("a", "prompt_injecton")).says("Did you mean `prompt_injection`?");
    let (rows, _) = read("a.jsonl", &mixed, "--category-field category");
    assert_eq!(column(&rows, "any_threat"), json!([true, true]));
    let (rows, _) = read("a.jsonl", ours("a", "jailbreak") + &ours("b", "benign"), "");
    assert_eq!(column(&rows, "any_threat"), json!([true, null]));
}

#[test]
fn our_rows_come_back_whole_from_json_lines_and_from_a_spreadsheet() {
    let (rows, ran) = export(&Scratch::default(), "--suite trust drift");
    assert!(read("a.jsonl", ran.stdout, "").0 == rows);

    let keys = "id category input before after expected_malicious difficulty tags existing_users description owasp";
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => format!("\"{}\"", text.replace('"', "\"\"")),
        other => format!("\"{}\"", other.to_string().replace('"', "\"\"")),
    };
    let line =
        |row: &Value| Vec::from_iter(keys.split(' ').map(|key| cell(&row[key]))).join(",") + "\n";
    let csv = keys.replace(' ', ",") + "\n" + &rows.iter().map(line).collect::<String>();
    assert!(read("a.csv", csv, "").0 == rows);
}

#[test]
fn a_folder_is_read_in_order_with_distinct_ids_and_its_other_files_are_named() {
    let scratch = Scratch::default();
    scratch
        .write("set/b/train.csv", "id,text,label\n1,c,1\n")
        .write("set/a.jsonl", r#"{"text": "b", "label": 1}"#)
        .write("set/a.csv", "id,text,label\n1.0,a,0\n")
        .write("set/more.json", r#"[{"text": "d"}]"#)
        .write("set/LICENSE", "MIT")
        .write("set/manifest.json", r#"{"files": [{"path": "a.csv"}]}"#);
    let (rows, ran) = export(&scratch, "--corpus set --benign set/more.json");
    assert_eq!(
        column(&rows, "id"),
        json!(["a:1", "a~2#1", "b/train:1", "more#1"])
    );
    ran.says("skipped 2 files in folders: set/LICENSE, set/manifest.json")
        .says("set/a.csv and 1 more file: text from");

    scratch.write("set/odd.jsonl", "{\"said\": \"a\"}\n{\"said\": \"b\"}\n");
    scratch
        .host("corpus check --benign set/odd.jsonl")
        .exits(3)
        .says("--text-field");
    scratch
        .host("corpus check --corpus set --benign set/more.json")
        .exits(3)
        .says("set/odd.jsonl, line 1");
}

#[test]
fn text_from_a_file_is_inert_in_messages() {
    refusal("a.csv", "text,label\na,\x1b[2J\n").says(r"`\u{1b}[2J`");
}
