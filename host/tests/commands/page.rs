//! Writes docs/reference/commands.md.

use std::collections::HashMap;

use clap::{Arg, ArgAction, Command};
use regex::Regex;

use super::arguments;

const OPENING: &str = "\
# Commands

<!-- Generated from the program's help. To change it, edit host/src/cli and run the tests with UPDATE_SCHEMAS=1. -->

`host COMMAND -h` shows the usual flags, and `--help` all of them, with examples. A flag that ends in `…` may be
repeated, and one that ends in `,…` also takes a list. Groups of flags that several commands take
[stand at the end](#shared-flags).
";

/// A heading of `--help`, and its flags as a table.
type Group = (String, String);

pub fn of(commands: &[(String, Command)]) -> String {
    let commands = Vec::from_iter(commands.iter().filter(|it| !it.1.has_subcommands()));
    let all = Vec::from_iter(commands.iter().flat_map(|(_, command)| groups(command)));
    let is_shared = |group: &Group| all.iter().filter(|it| *it == group).count() > 1;
    let (mut page, mut first_with) = (OPENING.to_owned(), HashMap::new());
    for (path, command) in commands {
        let about = command.get_long_about().or(command.get_about()).unwrap();
        let about = about.to_string().replace("\n\n", ". ");
        page += &format!(
            "\n## host {path}\n\n{}.\n",
            text(about.trim_end_matches('.'))
        );
        let (shared, own): (Vec<_>, Vec<_>) = groups(command).into_iter().partition(is_shared);
        page += &table(command, None);
        for (heading, table) in own {
            page += &format!("\n{heading}:\n{table}");
        }
        if !shared.is_empty() {
            let links = Vec::from_iter(shared.iter().map(|(heading, _)| link(heading)));
            let first = *first_with.entry(shared).or_insert(path);
            page += &match first == path || links.len() == 1 {
                true => format!("\nShared flags: {}.\n", links.join(", ")),
                false => format!("\nShared flags: as for `host {first}`.\n"),
            };
        }
    }
    page += "\n## Shared flags\n";
    for (at, group) in all.iter().enumerate() {
        if is_shared(group) && !all[..at].contains(group) {
            page += &format!("\n### {}\n{}", group.0, group.1);
        }
    }
    page
}

fn groups(command: &Command) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for heading in arguments(command).filter_map(Arg::get_help_heading) {
        if groups.iter().all(|(it, _)| it != heading) {
            groups.push((heading.into(), table(command, Some(heading))));
        }
    }
    groups
}

fn link(heading: &str) -> String {
    let anchor = heading.to_lowercase().replace(['(', ')', ','], "");
    let name = heading.split(" (").next().unwrap().to_lowercase();
    format!("[{name}](#{})", anchor.replace(' ', "-"))
}

fn table(command: &Command, heading: Option<&str>) -> String {
    let mut flags =
        Vec::from_iter(arguments(command).filter(|it| it.get_help_heading() == heading));
    flags.sort_by_key(|it| !it.is_positional());
    let rows = Vec::from_iter(flags.into_iter().map(|arg| {
        let (meaning, default) = describe(arg);
        [
            format!("`{}`", spelling(arg)),
            text(&meaning),
            text(&default),
        ]
    }));
    if rows.is_empty() {
        return String::new();
    }
    let columns = 2 + usize::from(rows.iter().any(|[.., default]| !default.is_empty()));
    let line = |cells: &[String; 3]| {
        let cells = cells[..columns].iter().filter(|it| !it.is_empty());
        let cells = Vec::from_iter(cells.map(|it| it.replace('|', "\\|")));
        format!("| {} |\n", cells.join(" | "))
    };
    let head = line(&["flag", "meaning", "default"].map(String::from));
    let body = String::from_iter(rows.iter().map(line));
    format!("\n{head}{}|\n{body}", "|---".repeat(columns))
}

fn spelling(arg: &Arg) -> String {
    let mut words = Vec::from_iter(arg.get_short().map(|it| format!("-{it},")));
    words.extend(arg.get_long().map(|it| format!("--{it}")));
    words.extend(arg.is_last_set().then(|| "--".into()));
    if arg.get_action().takes_values() {
        words.extend(
            arg.get_value_names()
                .unwrap()
                .iter()
                .map(|it| it.to_string()),
        );
    }
    let more = match (arg.get_action(), arg.get_value_delimiter()) {
        (ArgAction::Append, Some(_)) => ",…",
        (ArgAction::Append, None) => "…",
        _ => "",
    };
    words.join(" ") + more
}

/// What the flag means, and its default.
pub fn describe(arg: &Arg) -> (String, String) {
    let help = arg.get_long_help().or(arg.get_help());
    let help = help.unwrap_or_else(|| panic!("{arg} has no help"));
    let help = help.to_string().replace("\n\n", ". ");
    let help = help.replace("; repeat for more", "");
    let (mut meaning, mut default) = match help.split_once(" [default: ") {
        Some((before, rest)) => {
            let (default, after) = rest.split_once(']').unwrap();
            (format!("{before}{after}"), default.to_owned())
        }
        None => (help, String::new()),
    };
    if arg.get_action().takes_values() {
        let choices = arg.get_possible_values();
        if !choices.is_empty() {
            let names = Vec::from_iter(choices.iter().map(|it| it.get_name()));
            meaning += &format!(": {}", names.join(", "));
        }
        if let [value] = arg.get_default_values() {
            default = value.to_str().unwrap().into();
        }
    }
    (meaning, default)
}

/// Sets as code what a user would type, and what Markdown would take for its own.
fn text(help: &str) -> String {
    let typed = r"`[^`]*`|\B'[^']*'\B|--[a-z-]+|\$\w+|\{\{\w+\}\}|\*|http://[^ ,]+";
    let as_code = |found: &regex::Captures| format!("`{}`", found[0].trim_matches('`'));
    Regex::new(typed).unwrap().replace_all(help, as_code).into()
}
