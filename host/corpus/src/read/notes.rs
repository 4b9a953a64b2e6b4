//! What a reading inferred and left out, in a few lines however many files there are.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use host_core::base::text::{count, inert, list};

const MAX_REMARKS: usize = 20;
const MAX_NAMES: usize = 12;

#[derive(Default)]
pub struct Notes {
    remarks: Vec<Remark>,
    has_more_remarks: bool,
    pub skipped_files: Vec<String>,
    /// How many AgentDojo logs, for each reason.
    pub logs_left_out: BTreeMap<&'static str, usize>,
    pub tools_without_roles: BTreeSet<String>,
}

/// One thing to say, and the files that it is true of.
struct Remark {
    text: String,
    first_file: Arc<str>,
    last_file: Arc<str>,
    files: usize,
    /// Zero where the remark is about the file as a whole.
    rows: usize,
}

impl Notes {
    pub fn about_file(&mut self, file: &Arc<str>, text: &str) {
        self.add(file, text, 0);
    }

    /// Counts a row. `text` goes on from "3 rows".
    pub fn about_row(&mut self, file: &Arc<str>, text: &str) {
        self.add(file, text, 1);
    }

    fn add(&mut self, file: &Arc<str>, text: &str, rows: usize) {
        // Counts of rows have few wordings, and are never held back.
        let has_room = rows > 0 || self.remarks.len() < MAX_REMARKS;
        match self.remarks.iter_mut().find(|remark| remark.text == text) {
            Some(remark) => {
                remark.rows += rows;
                if remark.last_file != *file {
                    remark.last_file = file.clone();
                    remark.files += 1;
                }
            }
            None if has_room => self.remarks.push(Remark {
                text: text.into(),
                first_file: file.clone(),
                last_file: file.clone(),
                files: 1,
                rows,
            }),
            None => self.has_more_remarks = true,
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.remarks.iter().map(Remark::line).collect();
        if self.has_more_remarks {
            lines.push("more was inferred; check fewer files at a time to see it".into());
        }
        if !self.skipped_files.is_empty() {
            lines.push(format!(
                "skipped {} in folders: {}",
                count(self.skipped_files.len(), "file"),
                first_few(self.skipped_files.iter().map(|file| inert(file))),
            ));
        }
        if !self.logs_left_out.is_empty() {
            let reasons = self.logs_left_out.iter();
            lines.push(format!(
                "left out {}: {}",
                count(self.logs_left_out.values().sum(), "AgentDojo log"),
                list(reasons.map(|(reason, logs)| format!("{logs} {reason}"))),
            ));
        }
        if !self.tools_without_roles.is_empty() {
            lines.push(format!(
                "{} without roles: {}; give them roles with `--tool-roles FILE`",
                count(self.tools_without_roles.len(), "tool"),
                first_few(self.tools_without_roles.iter()),
            ));
        }
        lines
    }
}

impl Remark {
    fn line(&self) -> String {
        let mut files = inert(&self.first_file).into_owned();
        if self.files > 1 {
            files = format!("{files} and {}", count(self.files - 1, "more file"));
        }
        match self.rows {
            0 => format!("{files}: {}", self.text),
            rows => format!("{files}: {} {}", count(rows, "row"), self.text),
        }
    }
}

/// A list that stays short: "a, b and 40 more".
pub fn first_few(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = names.into_iter();
    let shown = list(names.by_ref().take(MAX_NAMES));
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
