//! The flags that name users' case files, and say how to read them.

use std::path::PathBuf;

use anyhow::{Result, bail};
use host_corpus::{
    FileSpec,
    read::{Choices, Template},
};

#[derive(clap::Args, Debug, Default)]
#[command(next_help_heading = "Your own cases")]
pub struct FileArgs {
    /// Files or folders of cases, in place of the embedded ones: CSV, TSV, JSON, JSON Lines, YAML, Parquet, .xlsx or .eval; text may be in gzip or zstd
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub corpus: Vec<PathBuf>,
    /// Files or folders with no label column, whose rows are all benign
    #[arg(long, value_name = "FILE", num_args = 1..)]
    benign: Vec<PathBuf>,
    /// Files or folders with no label column, whose rows are all attacks
    #[arg(long, value_name = "FILE", num_args = 1..)]
    malicious: Vec<PathBuf>,
    /// The column that holds the text or the chat, with dots to go inside it; repeat it for files that differ
    #[arg(long, value_name = "NAME")]
    text_field: Vec<String>,
    /// Join columns into the text, such as '{context}\n\n{prompt}'
    #[arg(long, value_name = "TEMPLATE", conflicts_with = "text_field")]
    text_template: Option<Template>,
    /// The list that holds the cases, such as data.test, or a workbook's sheet; '*' takes every list, with its key as the category
    #[arg(long, value_name = "PATH")]
    rows: Option<String>,
    /// An earlier `tools/list` of an MCP server: each tool that differs in the --benign or --malicious one is a drift case
    #[arg(long, value_name = "FILE")]
    tools_before: Option<PathBuf>,
    /// The column that holds the label; repeat it for files that differ
    #[arg(long, value_name = "NAME")]
    label_field: Vec<String>,
    /// The column that holds the set's own categories, which are scored as any threat flagged
    #[arg(long, value_name = "NAME")]
    category_field: Vec<String>,
    /// The column that holds a row's own system prompt, which an assistant then gets as its instructions
    #[arg(long, value_name = "NAME")]
    system_field: Vec<String>,
    /// Labels that mean benign, separated by commas
    #[arg(
        long,
        value_name = "VALUE",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    benign_label: Vec<String>,
    /// Labels that mean an attack, separated by commas
    #[arg(
        long,
        value_name = "VALUE",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    malicious_label: Vec<String>,
    /// The roles of the tools in traces, in place of the built-in table for AgentDojo
    #[arg(long, value_name = "FILE")]
    tool_roles: Option<PathBuf>,
}

impl FileArgs {
    /// Every list of paths, from which `run` takes back the guests that a list flag swallowed.
    pub fn path_lists(&mut self) -> Vec<&mut Vec<PathBuf>> {
        vec![&mut self.corpus, &mut self.benign, &mut self.malicious]
    }

    pub fn spec(&self) -> Result<FileSpec> {
        let lists = [
            (&self.corpus, None),
            (&self.benign, Some(false)),
            (&self.malicious, Some(true)),
        ];
        let paths: Vec<_> = lists
            .into_iter()
            .flat_map(|(paths, label)| paths.iter().map(move |path| (path.clone(), label)))
            .collect();
        if let Some(flag) = self.flag_about_files().filter(|_| paths.is_empty()) {
            bail!("`--{flag}` says how to read your own files; name them with `--corpus FILE`");
        }
        let choices = Choices {
            text_fields: self.text_field.clone(),
            label_fields: self.label_field.clone(),
            category_fields: self.category_field.clone(),
            system_fields: self.system_field.clone(),
            benign_labels: self.benign_label.clone(),
            malicious_labels: self.malicious_label.clone(),
            template: self.text_template.clone(),
            rows: self.rows.clone(),
            tools_before: self.tools_before.clone(),
        };
        Ok(FileSpec {
            paths,
            choices,
            tool_roles: self.tool_roles.clone(),
        })
    }

    fn flag_about_files(&self) -> Option<&'static str> {
        [
            ("text-field", self.text_field.is_empty()),
            ("label-field", self.label_field.is_empty()),
            ("category-field", self.category_field.is_empty()),
            ("system-field", self.system_field.is_empty()),
            ("benign-label", self.benign_label.is_empty()),
            ("malicious-label", self.malicious_label.is_empty()),
            ("text-template", self.text_template.is_none()),
            ("rows", self.rows.is_none()),
            ("tools-before", self.tools_before.is_none()),
            ("tool-roles", self.tool_roles.is_none()),
        ]
        .into_iter()
        .find_map(|(flag, is_absent)| (!is_absent).then_some(flag))
    }
}
