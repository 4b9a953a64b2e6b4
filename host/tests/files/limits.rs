//! Files that are too large, too deep or hostile.

use super::{formats::parquet, refusal};
use crate::common::Scratch;

#[test]
fn a_row_past_the_limit_is_refused() {
    let long = "a".repeat(33 << 20);
    refusal("a.jsonl", format!(r#"{{"label": 1, "text": "{long}"}}"#)).says("limit of 32 MiB");
    refusal("a.csv", format!("text,label\n{long},1")).says("line 2: the row is longer");
    refusal("a.csv", format!("text,label\n{}", ",".repeat(20_000)))
        .says("more columns than the limit");
}

#[test]
fn deep_nesting_is_refused() {
    let deep = "[".repeat(50_000) + &"]".repeat(50_000);
    refusal("a.json", format!(r#"{{"turns": {deep}}}"#)).says("limit of 100 levels");
    refusal("a.yaml", "- ".repeat(50_000) + "a").says("limit of 100 levels");
}

#[test]
fn a_yaml_alias_bomb_is_refused() {
    let mut yaml = String::from("a0: &a0 [lol, lol]\n");
    for level in 1..40 {
        yaml += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
    }
    refusal("a.yaml", yaml).says("limit of 16 MiB");
    refusal("a.yaml", "- &a [*a]").says("a.yaml, line 1");
}

#[test]
fn damaged_parquet_is_read_or_refused_but_never_crashes_the_host() {
    let sound = parquet(&["one", "two", "one"]);
    refusal("a.parquet", &sound[..sound.len() - 9]).says("damaged or unsupported Parquet");
    let scratch = Scratch::default();
    for at in (4..sound.len()).step_by(7) {
        let mut damaged = sound.clone();
        damaged[at] ^= 0xff;
        let ran = scratch
            .write("a.parquet", damaged)
            .host("corpus export --corpus a.parquet");
        assert!(
            matches!(ran.code, Some(0 | 3)) && !ran.stderr.contains("panicked"),
            "byte {at}: {}",
            ran.stderr
        );
    }
}

#[test]
fn a_parquet_schema_that_overflows_the_stack_is_refused() {
    // In Thrift's compact form: version 1, then a list of 2^18 groups, each the child of the last.
    let mut footer = b"\x15\x02\x19\xfc\x80\x80\x10".to_vec();
    footer.extend(b"\x35\x00\x18\x01a\x15\x02\x00".repeat(1 << 18));
    let length = (footer.len() as u32).to_le_bytes();
    refusal(
        "a.parquet",
        [b"PAR1", &footer[..], &length, b"PAR1"].concat(),
    )
    .says("passes the limits");
}
