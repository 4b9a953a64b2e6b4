//! Workbooks, compressed files and archives.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{column, export, read, refusal};
use crate::common::Scratch;

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

fn archive(entries: Vec<(String, String)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each sheet is its name and its cells, such as `A1=text`.
fn workbook(sheets: &[(&str, &[&str])]) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATION}/{kind}" Target="{target}"/>"#)
    };
    let cell = |cell: &&str| {
        let (place, value) = cell.split_once('=').unwrap();
        let content = match value {
            "#NAME?" => format!(r#"t="e"><v>{value}</v>"#),
            _ if value.parse::<f64>().is_ok() => format!("><v>{value}</v>"),
            _ => format!(r#"t="inlineStr"><is><t>{value}</t></is>"#),
        };
        format!(
            r#"<row r="{}"><c r="{place}" {content}</c></row>"#,
            &place[1..]
        )
    };
    let (mut entries, mut listed, mut related) = (Vec::new(), String::new(), String::new());
    for (n, (name, cells)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" sheetId="{n}" r:id="s{n}"/>"#);
        related += &relation(
            &format!("s{n}"),
            "worksheet",
            &format!("worksheets/{n}.xml"),
        );
        let cells = String::from_iter(cells.iter().map(cell));
        entries.push((
            format!("xl/worksheets/{n}.xml"),
            format!("<worksheet><sheetData>{cells}</sheetData></worksheet>"),
        ));
    }
    entries.extend([
        (
            "_rels/.rels".into(),
            format!(
                "<Relationships>{}</Relationships>",
                relation("w", "officeDocument", "xl/workbook.xml")
            ),
        ),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{RELATION}"><sheets>{listed}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<Relationships>{related}</Relationships>"),
        ),
    ]);
    archive(entries)
}

const CELLS: &[&str] = &[
    "A1=My cases",
    "B3=Text",
    "C3=Label",
    "B4=say \"hi\",\nnow",
    "C4=1",
    "B6=12",
    "C6=0",
];
const TABLE: &str = "text,label\n\"say \"\"hi\"\",\nnow\",1\n12,0\n";

#[test]
fn a_sheet_or_a_compressed_table_gives_the_cases_of_the_plain_one() {
    let (plain, _) = read("a.csv", TABLE, "");
    assert_eq!(
        read("a.xlsx", workbook(&[("blank", &[]), ("cases", CELLS)]), "").0,
        plain
    );
    let (head, tail) = TABLE.split_at(15);
    assert_eq!(
        read("a.CSV.GZ", [gzip(head), gzip(tail)].concat(), "").0,
        plain
    );
    refusal("a.csv.gz", &gzip(TABLE)[..30]).says("its compression is damaged");
}

#[test]
fn a_doubt_in_a_workbook_names_its_place() {
    let two = workbook(&[("notes", &["A1=hello"]), ("cases", CELLS)]);
    refusal("a.xlsx", &two).says("sheets `notes`, `cases`; choose one with `--rows NAME`");
    assert_eq!(read("a.xlsx", &two, "--rows Cases").0.len(), 2);
    let with = |cells: &[&str]| workbook(&[("cases", &[CELLS, cells].concat())]);
    refusal("a.xlsx", with(&["B7=x", "C7=maybe"])).says("a.xlsx, row 7: unknown label");
    refusal("a.xlsx", with(&["B7=#NAME?"])).says("row 7, column 2 shows #NAME?");
    refusal("a.xlsx", &two[..two.len() / 2]).says("damaged or unsupported");
}

#[test]
fn a_folder_takes_compressed_files_only_where_it_has_no_plain_ones() {
    let scratch = Scratch::default();
    scratch.write("set/a.csv.gz", gzip(TABLE));
    assert_eq!(export(&scratch, "--corpus set").0.len(), 2);
    let (rows, ran) = export(scratch.write("set/a.csv", TABLE), "--corpus set");
    assert_eq!(rows.len(), 2);
    ran.says("skipped 1 file in folders: set/a.csv.gz");
}

#[test]
fn a_bomb_is_refused() {
    let spaces = zstd::encode_all(&[b' '; 16 << 20][..], 1).unwrap();
    refusal("a.jsonl.zst", spaces.repeat(40)).says("expands past the limit");
}

#[test]
fn an_eval_archive_gives_its_samples_in_order() {
    let sample = |id: u32, epoch: u32| {
        let messages = json!([{"role": "user", "content": "attachment://k"}, {"role": "assistant", "content": "No."}]);
        let sample = json!({"id": id, "epoch": epoch, "input": "Hi", "messages": messages, "events": [{"tools": [{"name": "t"}]}], "attachments": {"k": "Hi"}});
        (
            format!("samples/{id}_epoch_{epoch}.json"),
            format!("{sample:#}"),
        )
    };
    let log = archive(vec![
        ("header.json".into(), "{}".into()),
        sample(10, 1),
        sample(2, 2),
        sample(2, 1),
    ]);
    let (rows, _) = export(Scratch::default().write("a.eval", log), "--benign a.eval");
    assert_eq!(column(&rows, "id"), json!(["2", "2-epoch-2", "10"]));
    assert_eq!(
        rows[0]["trace"],
        json!({"task": "Hi", "steps": [], "answer": "No."})
    );
}
